"""The estimator protocol that scikit-learn expects, without importing it; and saving."""

import copy
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from perceptron._common import archive
from perceptron._common.errors import NotFittedError
from perceptron._data.labels import Labels, as_weights, distinct, encode_among
from perceptron._model.state import Arrays
from perceptron._training.stream import Turn

Method = TypeVar("Method", bound=Callable[..., Any])


def _defaults(cls: type) -> dict[str, Any]:
    return {name: given.default for name, given in inspect.signature(cls).parameters.items()}


class Estimator:
    """Settings are the arguments of `__init__`, which stores them unchecked under their names."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def set_params(self, **params: Any) -> Self:
        """Change settings."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(
                f"Invalid parameter {name!r} for {type(self).__name__}: "
                f"the settings are {', '.join(known)}"
            )
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        defaults = _defaults(type(self))
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))


class Saveable(Estimator):
    """An estimator that `perceptron.load` can open. Subclasses give `_pack` and `_unpack`.

    Attributes
    ----------
    metadata : dict
        Anything that JSON can hold. It is saved with the model, and is otherwise yours.
    """

    _kind: ClassVar[str]
    _learned: ClassVar[tuple[str, ...]] = ("_model",)  # the attributes that `_pack` stands for
    _metadata: dict[str, Any]
    _turn: Turn

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._turn, self._metadata = Turn(), {}
        return self

    @property
    def metadata(self) -> dict[str, Any]:
        return self._metadata

    @metadata.setter
    def metadata(self, metadata: dict[str, Any]) -> None:
        if not isinstance(metadata, dict):
            raise ValueError(f"metadata must be a dict, not a {type(metadata).__name__}")
        self._metadata = metadata

    def save(self, path: archive.PathLike) -> None:
        """Write the model to exactly this path, atomically. `perceptron.load` opens it."""
        with self._turn:
            state, arrays = self._pack()
        settings = {name: _to_json(value) for name, value in self.get_params().items()}
        meta = {"kind": self._kind, "settings": settings, "metadata": self.metadata, "state": state}
        archive.write(path, meta, arrays)

    @classmethod
    def _from_archive(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        model = cls(**{name: _from_json(value) for name, value in meta["settings"].items()})
        model.metadata = meta["metadata"]
        model._unpack(meta["state"], arrays)
        return model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        """What has been learned, as JSON and arrays."""
        raise NotImplementedError

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        """Undo `_pack`. The file may come from a stranger."""
        raise NotImplementedError

    def __getstate__(self) -> tuple[dict[str, Any], tuple[dict[str, Any], Arrays] | None]:
        packed = None
        with self._turn, suppress(NotFittedError):
            packed = self._pack()
        return {k: v for k, v in vars(self).items() if k not in ("_turn", *self._learned)}, packed

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        vars(self).update(state[0], _turn=Turn())  # pickle's first protocols do not call __new__
        if state[1] is not None:
            self._unpack(*state[1])


class Classifier(Saveable):
    """Scoring, and scikit-learn's tags and metadata routing, for a model with `predict`."""

    _requests: Mapping[str, Mapping[str, bool | str | None]] = {}  # replaced, never changed
    predict: Callable[..., Labels]

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows predicted right. A label that the model lacks counts as an error."""
        predicted = self.predict(X)
        n_rows = len(predicted)
        weights = as_weights(sample_weight, n_rows)
        if not (n_rows if weights is None else weights.any()):
            raise ValueError("there are no rows to score, or their weights are all zero")
        values, codes = distinct(predicted, n_rows)
        return float(np.average(encode_among(values, y, n_rows) == codes, weights=weights))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags

    def __sklearn_clone__(self) -> Self:
        twin = type(self)(**copy.deepcopy(self.get_params()))
        twin._requests = self._requests
        return twin

    def get_metadata_routing(self) -> Any:
        """Which extra arguments scikit-learn's meta-estimators should pass on."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "partial_fit", "score"):
            asked = self._requests.get(method, {})
            for name in self._extra_arguments(method):
                getattr(request, method).add_request(param=name, alias=asked.get(name))
        return request

    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Ask for arguments of `fit` under metadata routing, as in `sample_weight=True`."""
        return self._request("fit", aliases)

    def set_partial_fit_request(self, **aliases: bool | str | None) -> Self:
        """As `set_fit_request`, for `partial_fit`."""
        return self._request("partial_fit", aliases)

    def set_score_request(self, **aliases: bool | str | None) -> Self:
        """As `set_fit_request`, for `score`."""
        return self._request("score", aliases)

    def _extra_arguments(self, method: str) -> list[str]:
        function = getattr(self, method, None)
        return list(inspect.signature(function).parameters)[2:] if function else []

    def _request(self, method: str, aliases: dict[str, bool | str | None]) -> Self:
        for name in aliases.keys() - self._extra_arguments(method):
            raise TypeError(f"{method} takes no argument {name!r}")
        self._requests = {**self._requests, method: {**self._requests.get(method, {}), **aliases}}
        return self


class with_probability(Generic[Method]):
    """Marks a method that exists only under `probability=True`, as `hasattr` should tell."""

    def __init__(self, method: Method) -> None:
        self.method = method

    def __get__(self, model: Any, owner: type | None = None) -> Method:
        if model is not None and not model.probability:
            raise AttributeError(
                f"{self.method.__name__} needs {type(model).__name__}(probability=True)"
            )
        return self.method.__get__(model, owner)  # type: ignore[no-any-return]


def _to_json(setting: Any) -> Any:
    if isinstance(setting, Mapping):  # JSON would turn its keys into strings
        return {"pairs": list(setting.items())}
    if type(setting).__module__.startswith("numpy.random"):  # it has done its work
        return None
    return setting


def _from_json(setting: Any) -> Any:
    if isinstance(setting, dict):
        return dict(setting["pairs"])
    return tuple(setting) if isinstance(setting, list) else setting
