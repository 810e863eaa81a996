"""`python -m perceptron`."""

from perceptron._cli import main

if __name__ == "__main__":
    main()
