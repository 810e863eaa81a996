"""`DictPerceptron`: learns from a stream of events with named features."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from numpy.typing import NDArray

from perceptron._api.streaming import LinearModel
from perceptron._common.errors import check_count
from perceptron._data.labels import ClassWeight
from perceptron._features.events import Names
from perceptron._model.model import Model
from perceptron._model.state import Arrays, copied

Event: TypeAlias = Mapping[Any, Any]


class DictPerceptron(LinearModel):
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
    _learned = (*LinearModel._learned, "_names")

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
        self._names = Names()

    def learn_one(self, x: Event, y: Any, weight: float = 1.0) -> None:
        """Learn one event, and any new names in it."""
        if self._turn.learn(x, y, weight):
            return
        with self._turn:
            names, known = self._names, len(self._names)
            model = self._with_room(len(x) if isinstance(x, Mapping) else 0)
            try:
                self._learn(model, names.row(x, self.max_features if weight else 0), y, weight)
            except Exception:
                names.truncate(known)
                raise
            if self._ready and self.class_weight is None:
                room = min(model.engine.n_features, self.max_features)
                self._turn.open(self._ready.engine, self._ready.codes, names, room)
            if known < len(names) == self.max_features:
                warnings.warn(
                    f"max_features={self.max_features} is reached: new names are now ignored",
                    stacklevel=2,
                )

    def predict_one(self, x: Event) -> Any:
        """An event's label, or None before any learning. Unknown names are ignored."""
        row = self._names.row(x)
        model = self._model  # read second, so that it is wide enough while another thread learns
        return None if model is None else model.labels[model.engine.best_one(row)]

    def decision_one(self, x: Event) -> Any:
        """An event's score: a float for two classes, an array for more, None before learning."""
        row = self._names.row(x)
        return None if self._model is None else self._model.engine.score_one(row)

    @property
    def feature_names_(self) -> list[str | int]:
        """The names that have been learned, in the order of the columns of `coef_`."""
        return list(self._names.names)

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights, read-only: a row for each class, or one for two."""
        return super().coef_[:, : len(self._names)]

    @property
    def weights(self) -> Mapping[str | int, Any]:
        """A live view of each name's weight: a float for two classes, a dict by label for more."""
        return _WeightsByName(self)

    def _with_room(self, n_new: int) -> Model:
        """The model to train on, with columns for so many more names. They double when full."""
        most, known = check_count("max_features", self.max_features), len(self._names)
        needed = min(known + n_new + 1, most)
        model = self._ready or self._current() or self._blank(needed, float)
        if needed > model.engine.n_features:
            model = replace(model, engine=copied(model.engine, n_features=min(2 * needed, most)))
            self._keep(model)
        return model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        if self._model is None:
            return {}, {}
        state, arrays = self._model.pack()
        return {**state, "names": self.feature_names_}, arrays

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._names = Names(state["names"] if state else ())
        if state:
            self._model = Model.unpack(state, arrays)
            if len(self._names) > self._model.engine.n_features:
                raise ValueError("its feature names outnumber its weights")


class _WeightsByName(Mapping[str | int, Any]):
    def __init__(self, owner: DictPerceptron) -> None:
        self._owner = owner

    def __getitem__(self, name: str | int) -> Any:
        column = self._owner._names.column(name)
        found = self._owner.coef_[:, column].tolist()
        if len(found) == 1:
            return found[0]
        return dict(zip(self._owner.classes_.tolist(), found, strict=True))

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._owner._names.names)

    def __len__(self) -> int:
        return len(self._owner._names)

    def __repr__(self) -> str:
        return repr(dict(self))
