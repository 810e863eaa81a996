"""`load`: from a file to the model of its kind."""

import os
import sys
from types import ModuleType
from typing import Any

from perceptron._common import archive
from perceptron._common.errors import TooLargeError
from perceptron._model.migrations import PICKLED_IN_VERSION_1
from perceptron.light import LightPreprocessor
from perceptron.text import TextClassifier, TextVectorizer

KINDS: tuple[str, ...] = ("Perceptron", "DictPerceptron", "TableClassifier", "Tagger")
KINDS += ("TextClassifier", "TextVectorizer", "LightPreprocessor")

# The pickles of 0.1.0 look for their classes in these modules.
for _name, _class in {
    **PICKLED_IN_VERSION_1,
    "_preprocessor": LightPreprocessor,
    "text._classifier": TextClassifier,
    "text._vectorizer": TextVectorizer,
}.items():
    sys.modules[f"perceptron.{_name}"] = _module = ModuleType(f"perceptron.{_name}")
    setattr(_module, _class.__name__, _class)


def load(path: archive.PathLike) -> Any:
    """Open a model that `save` wrote. No code from the file is run."""
    meta, arrays = archive.read(path)
    name, kind = os.fspath(path), meta.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(f"{name} holds a model of the unknown kind {kind!r}: is it newer?")
    try:
        return getattr(sys.modules["perceptron"], kind)._from_archive(meta, arrays)
    except TooLargeError as error:
        raise TooLargeError(f"{name} cannot be loaded: {error}") from None
    except KeyError as error:
        raise ValueError(f"{name} is inconsistent: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError(f"{name} is inconsistent: {error}") from error
