"""`DictPerceptron`: learns from a stream of events with named features."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self, TypeAlias

from numpy.typing import NDArray

from perceptron._api.streaming import Streaming
from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count
from perceptron._data.labels import ClassWeight
from perceptron._features.events import Names
from perceptron._model.model import Model
from perceptron._model.state import copied

Event: TypeAlias = Mapping[Any, Any]


class DictPerceptron(Streaming):
    """`Perceptron` for events such as `{"clicks": 3, "country": "DE"}`.

    A name is a string or an integer. A string value stands for the feature `country=DE`.

    Parameters
    ----------
    max_features : int
        The most names to learn. Later ones are ignored, with one warning.
    average, margin, window, fit_intercept, intercept_scaling, class_weight
        As on `Perceptron`.

    Examples
    --------
    >>> model = DictPerceptron()
    >>> model.learn_one({"clicks": 1, "country": "DE"}, "stay")
    >>> model.learn_one({"clicks": 1, "country": "FR"}, "buy")
    >>> model.predict_one({"country": "FR", "never seen": 1})
    'buy'
    """

    _kind = "DictPerceptron"

    def __init__(
        self,
        *,
        average: bool = True,
        margin: float = 2.0,
        window: int | None = None,
        fit_intercept: bool = True,
        intercept_scaling: float | str = "auto",
        class_weight: ClassWeight = None,
        max_features: int = 2**22,
    ) -> None:
        self.average = average
        self.margin = margin
        self.window = window
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.max_features = max_features

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._stream.names = Names()
        return self

    def learn_one(self, x: Event, y: Any, weight: float = 1.0) -> None:
        """Learn one event, and any new names in it."""
        stream = self._stream
        if stream.learn(x, y, weight):
            return
        with stream:
            known = len(stream.names)
            model = self._with_room(len(x) if isinstance(x, Mapping) else 0)
            try:
                self._learn(model, stream.row(x, self.max_features if weight else 0), y, weight)
            except Exception:
                stream.names.truncate(known)
                raise
            stream.max_names = min(model.weights.n_features, self.max_features)
            if known < len(stream.names) == self.max_features:
                warnings.warn(
                    f"max_features={self.max_features} is reached: new names are now ignored",
                    stacklevel=2,
                )

    def predict_one(self, x: Event) -> Any:
        """An event's label, or None before any learning. Unknown names are ignored."""
        return self._stream.label(x)

    def decision_one(self, x: Event) -> Any:
        """An event's score: a float for two classes, an array for more, None before learning."""
        return self._stream.scores(x)

    @property
    def feature_names_(self) -> list[str | int]:
        """The names that have been learned, in the order of the columns of `coef_`."""
        return list(self._stream.names.names)

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights, read-only: a row for each class, or one for two."""
        return super().coef_[:, : len(self._stream.names)]

    @property
    def weights(self) -> Mapping[str | int, Any]:
        """A live view of each name's weight: a float for two classes, a dict by label for more."""
        return _WeightsByName(self)

    def _with_room(self, n_new: int) -> Model:
        """The model to train on, with columns for so many more names. They double when full."""
        limit, known = check_count("max_features", self.max_features), len(self._stream.names)
        needed = min(known + n_new + 1, limit)
        model = self._current() or self._blank(needed, float)
        if needed > model.weights.n_features:
            model = replace(model, weights=copied(model.weights, n_features=min(2 * needed, limit)))
            self._keep(model)
        return model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        with self._stream:
            if self._stream.model is None:
                return {}, {}
            state, arrays = self._stream.model.pack()
            return {**state, "names": self.feature_names_}, arrays

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        if state:
            self._stream.names = Names(state["names"])
            self._stream.keep(Model.unpack(state, arrays))
            if len(self._stream.names) > self._linear().weights.n_features:
                raise ValueError("its feature names outnumber its weights")


class _WeightsByName(Mapping[str | int, Any]):
    def __init__(self, owner: DictPerceptron) -> None:
        self._owner = owner

    def __getitem__(self, name: str | int) -> Any:
        column = self._owner._stream.names.column(name)
        found = self._owner.coef_[:, column].tolist()
        if len(found) == 1:
            return found[0]
        return dict(zip(self._owner.classes_.tolist(), found, strict=True))

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._owner.feature_names_)

    def __len__(self) -> int:
        return len(self._owner._stream.names)

    def __repr__(self) -> str:
        return repr(dict(self))
