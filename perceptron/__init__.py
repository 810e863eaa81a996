"""Fast linear classifiers on Cython kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

from perceptron import (
    _built,  # noqa: F401  (first, so that an unbuilt checkout explains itself)
    averaged,
    light,
    plain,
)
from perceptron._common.errors import ConvergenceWarning, NotFittedError
from perceptron._loading import load
from perceptron.averaged import AveragedPerceptron, CsrPerceptron
from perceptron.estimator import Perceptron
from perceptron.light import LightPerceptron, LightPreprocessor
from perceptron.online import DictPerceptron
from perceptron.text import TextClassifier, TextVectorizer

__version__ = "0.2.0"

__all__ = [
    "AveragedPerceptron",
    "ConvergenceWarning",
    "CsrPerceptron",
    "DictPerceptron",
    "LightPerceptron",
    "LightPreprocessor",
    "NotFittedError",
    "Perceptron",
    "TableClassifier",
    "Tagger",
    "TextClassifier",
    "TextVectorizer",
    "averaged",
    "light",
    "load",
    "load_svmlight",
    "plain",
]

# Imported at first use, which keeps `import perceptron` quick.
_LAZY = {"TableClassifier": "table", "Tagger": "tagger", "load_svmlight": "_io.svmlight"}

if TYPE_CHECKING:
    from perceptron._io.svmlight import load_svmlight
    from perceptron.table import TableClassifier
    from perceptron.tagger import Tagger
else:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'perceptron' has no attribute {name!r}")
        return getattr(import_module(f"perceptron.{_LAZY[name]}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
