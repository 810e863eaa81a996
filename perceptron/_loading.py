"""`load`: from a file to the model of its kind."""

import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, overload

from perceptron._api.saving import Saveable
from perceptron._common import archive
from perceptron._common.errors import TooLargeError
from perceptron._model.migrations import PICKLED_IN_VERSION_1
from perceptron.light import LightPreprocessor
from perceptron.text import TextClassifier, TextVectorizer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    class AnyModel(Any):  # type: ignore[misc]
        """A model of a kind that only its file knows. Type checkers take it for a classifier."""

        metadata: dict[str, Any]

        def predict(self, X: Any, /) -> NDArray[Any]: ...
        def predict_proba(self, X: Any, /) -> NDArray[Any]: ...
        def decision_function(self, X: Any, /) -> NDArray[Any]: ...
        def score(self, X: Any, y: Any, /, sample_weight: ArrayLike | None = None) -> float: ...
        def save(self, path: archive.PathLike) -> None: ...


Kind = TypeVar("Kind", bound=Saveable)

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


@overload
def load(path: archive.PathLike) -> "AnyModel": ...
@overload
def load(path: archive.PathLike, kind: type[Kind]) -> Kind: ...
def load(path: archive.PathLike, kind: type[Saveable] = Saveable) -> Any:
    """Open a model that `save` wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path
        The file.
    kind : class, optional
        What the file must hold, such as `Tagger`. Any other model is refused, and type checkers
        know the methods of the result.

    Examples
    --------
    >>> from perceptron import Perceptron
    >>> Perceptron().fit([[0], [1]], ["no", "yes"]).save("gate.model")
    >>> load("gate.model", Perceptron).predict([[1]]).tolist()
    ['yes']
    """
    meta, arrays = archive.read(path)
    name, found = os.fspath(path), meta.get("kind")
    if not isinstance(found, str) or found not in KINDS:
        raise ValueError(f"{name} holds a model of the unknown kind {found!r}: is it newer?")
    saved_class = getattr(sys.modules["perceptron"], found)
    if not issubclass(saved_class, kind):
        raise ValueError(f"{name} holds a {found}, not a {kind.__name__}")
    try:
        return saved_class._from_archive(meta, arrays)
    except TooLargeError as error:
        raise TooLargeError(f"{name} cannot be loaded: {error}") from None
    except KeyError as error:
        raise ValueError(f"{name} is inconsistent: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError(f"{name} is inconsistent: {error}") from error
