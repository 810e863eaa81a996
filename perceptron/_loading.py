"""`load`: from a file to the model of its kind."""

import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, overload

from perceptron._api.saving import Saveable
from perceptron._common import archive
from perceptron._common.errors import TooLargeError
from perceptron._model.migrations import MODULES_OF_VERSION_1, PICKLED_IN_VERSION_1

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


def _moved(name: str) -> Any:
    """A class that a pickle of 0.1.0 looks for in a module that is gone."""
    if name in KINDS:
        return getattr(sys.modules["perceptron"], name)
    if name not in PICKLED_IN_VERSION_1:
        raise AttributeError(name)
    return PICKLED_IN_VERSION_1[name]


for _name in MODULES_OF_VERSION_1:
    sys.modules[f"perceptron.{_name}"] = _module = ModuleType(f"perceptron.{_name}")
    vars(_module)["__getattr__"] = _moved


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
