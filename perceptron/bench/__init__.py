"""The benchmark: `python -m perceptron.bench`."""
