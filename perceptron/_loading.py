"""`load`: from a file to the model of its kind."""

import os
import sys
from typing import Any

from perceptron._common import archive
from perceptron._common.errors import TooLargeError

KINDS = ("Perceptron", "DictPerceptron", "TextClassifier", "TableClassifier", "Tagger")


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
