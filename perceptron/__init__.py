"""Fast linear classifiers on Cython kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

from perceptron import _built  # noqa: F401  (first, so that an unbuilt checkout explains itself)
from perceptron._common.errors import ConvergenceWarning, NotFittedError
from perceptron._loading import load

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

# Each name's module, which is imported at first use: a program pays only for what it needs.
_MODULES = {
    "AveragedPerceptron": "averaged",
    "CsrPerceptron": "averaged",
    "DictPerceptron": "online",
    "LightPerceptron": "light",
    "LightPreprocessor": "light",
    "Perceptron": "estimator",
    "TableClassifier": "table",
    "Tagger": "tagger",
    "TextClassifier": "text",
    "TextVectorizer": "text",
    "load_svmlight": "_io.svmlight",
}

if TYPE_CHECKING:
    from perceptron import averaged, light, plain
    from perceptron._io.svmlight import load_svmlight
    from perceptron.averaged import AveragedPerceptron, CsrPerceptron
    from perceptron.estimator import Perceptron
    from perceptron.light import LightPerceptron, LightPreprocessor
    from perceptron.online import DictPerceptron
    from perceptron.table import TableClassifier
    from perceptron.tagger import Tagger
    from perceptron.text import TextClassifier, TextVectorizer
else:

    def __getattr__(name):
        if name in _MODULES:
            globals()[name] = getattr(import_module(f"perceptron.{_MODULES[name]}"), name)
            return globals()[name]
        if name == "plain" or name in _MODULES.values():
            return import_module(f"perceptron.{name}")
        raise AttributeError(f"module 'perceptron' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
