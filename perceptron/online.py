"""`DictPerceptron`: learns from a stream of events with named features."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from numpy.typing import NDArray

from perceptron._errors import check_count
from perceptron._events import event_row
from perceptron._labels import ClassWeight
from perceptron._linear import LinearModel
from perceptron._model import Model
from perceptron._weights import Arrays, copied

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
        self._columns: dict[str | int, int] = {}

    def learn_one(self, x: Event, y: Any, weight: float = 1.0) -> None:
        """Learn one event, and any new names in it."""
        with self._turn:
            model = self._current() or self._blank(16, float)
            columns = self._columns
            new: dict[str | int, int] = {}
            row = event_row(x, columns, new, self._room())
            if new and len(columns) + len(new) > model.engine.n_features:
                width = 2 * (len(columns) + len(new))
                model = replace(model, engine=copied(model.engine, n_features=width))
            model = self._learn(model, row, y, weight)
            if weight:
                self._model = model
                if new:
                    self._add_names(new)

    def predict_one(self, x: Event) -> Any:
        """An event's label, or None before any learning. Unknown names are ignored."""
        row = event_row(x, self._columns)
        model = self._model
        return None if model is None else model.labels[model.engine.best_one(row)]

    def decision_one(self, x: Event) -> Any:
        """An event's score: a float for two classes, an array for more, None before learning."""
        row = event_row(x, self._columns)
        return None if self._model is None else self._model.engine.score_one(row)

    @property
    def feature_names_(self) -> list[str | int]:
        """The names that have been learned, in the order of the columns of `coef_`."""
        return list(self._columns)

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights, read-only: a row for each class, or one for two."""
        return super().coef_[:, : len(self._columns)]

    @property
    def weights(self) -> Mapping[str | int, Any]:
        """A live view of each name's weight: a float for two classes, a dict by label for more."""
        return _WeightsByName(self)

    def _room(self) -> int:
        return check_count("max_features", self.max_features) - len(self._columns)

    def _add_names(self, new: dict[str | int, int]) -> None:
        self._columns.update(new)
        if self._room() == 0:
            warnings.warn(
                f"max_features={self.max_features} is reached: new names are ignored from now on",
                stacklevel=3,
            )

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        if self._model is None:
            return {}, {}
        state, arrays = self._model.pack()
        return {**state, "names": self.feature_names_}, arrays

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        if state:
            self._model, names = Model.unpack(state, arrays), state["names"]
            self._columns = dict(zip(names, range(len(names)), strict=True))
            if not len(names) == len(self._columns) <= self._model.engine.n_features:
                raise ValueError("its feature names repeat, or outnumber its weights")


class _WeightsByName(Mapping[str | int, Any]):
    def __init__(self, owner: DictPerceptron) -> None:
        self._owner = owner

    def __getitem__(self, name: str | int) -> Any:
        column = self._owner._columns[name]
        found = self._owner.coef_[:, column].tolist()
        if len(found) == 1:
            return found[0]
        return dict(zip(self._owner.classes_.tolist(), found, strict=True))

    def __iter__(self) -> Iterator[str | int]:
        return iter(self._owner._columns)

    def __len__(self) -> int:
        return len(self._owner._columns)

    def __repr__(self) -> str:
        return repr(dict(self))
