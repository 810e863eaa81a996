"""Fast linear classifiers on Cython kernels."""

from perceptron import (
    _built,  # noqa: F401  (first, so that an unbuilt checkout explains itself)
    averaged,
    light,
    plain,
)
from perceptron._errors import ConvergenceWarning, NotFittedError
from perceptron._loading import load
from perceptron.averaged import AveragedPerceptron, CsrPerceptron
from perceptron.estimator import Perceptron
from perceptron.io.svmlight import load_svmlight
from perceptron.light import LightPerceptron, LightPreprocessor
from perceptron.online import DictPerceptron
from perceptron.text import TextClassifier, TextVectorizer

__version__ = "0.1.0"

__all__ = [
    "AveragedPerceptron",
    "ConvergenceWarning",
    "CsrPerceptron",
    "DictPerceptron",
    "LightPerceptron",
    "LightPreprocessor",
    "NotFittedError",
    "Perceptron",
    "TextClassifier",
    "TextVectorizer",
    "averaged",
    "light",
    "load",
    "load_svmlight",
    "plain",
]
