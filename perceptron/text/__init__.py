"""Raw text in, features or labels out."""

from perceptron.text._classifier import TextClassifier
from perceptron.text._vectorizer import TextVectorizer

__all__ = ["TextClassifier", "TextVectorizer"]
