"""`python -m perceptron`."""

from perceptron.cli import main

if __name__ == "__main__":
    main()
