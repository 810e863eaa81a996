"""`DictPerceptron`: learns from a stream of events with named features."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._api.streaming import Streaming
from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count
from perceptron._data.labels import ClassWeight
from perceptron._features.events import Names
from perceptron._model.explanation import code_for, contributions, strongest
from perceptron._model.model import Model
from perceptron._model.state import copied
from perceptron._training import incremental
from perceptron._training.plan import Plan

Name: TypeAlias = str | int | tuple[Any, ...]
Event: TypeAlias = Mapping[Any, Any]


class DictPerceptron(Streaming):
    """`Perceptron` for events such as `{"clicks": 3, "country": "DE"}`.

    A name is a string, an integer or a tuple of those. A string value stands for the feature
    `country=DE`, and a list of strings for one such feature each. None and NaN are missing.

    Parameters
    ----------
    standardize : bool or "auto"
        Centre and scale the numbers as they come. `weights` stay in the events' units.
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
        margin: float | None = None,
        standardize: bool | str = "auto",
        window: int | None = None,
        fit_intercept: bool = True,
        intercept_scaling: float | str = "auto",
        class_weight: ClassWeight = None,
        max_features: int = 2**22,
    ) -> None:
        self.average = average
        self.margin = margin
        self.standardize = standardize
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
            try:
                row = stream.row(x, check_count("max_features", self.max_features) if weight else 0)
                model, plan = self._with_room()
                if isinstance(y, bool | np.bool_) and plan.rule.margin is None and not model.labels:
                    model = model.with_labels(np.array([False, True]))  # both have a probability
                self._learn(model, plan, row, y, weight)
            except Exception:
                stream.names.truncate(known)
                raise
            stream.max_names = self.max_features
            if stream.names.suspect is not stream.reported:
                stream.reported = stream.names.suspect
                warnings.warn(
                    f"{stream.reported!r:.60} came as a string, so each value of it is a "
                    "feature of its own: pass numbers as float, unless they are codes",
                    stacklevel=2,
                )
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

    def predict_proba_one(self, x: Event) -> dict[Any, float]:
        """A probability for each label seen so far. It needs `margin=None`."""
        if self.margin is not None:
            raise ValueError("a margin rule has no probabilities: use margin=None")
        return self._stream.probabilities(x, True) or {}

    def explain(self, x: Event, top: int = 10, label: Any = None) -> list[tuple[Name, float]]:
        """The features that moved an event's score most, with their contributions.

        A positive contribution speaks for `label`, by default the best one. A number that nearly
        every event has contributes by its distance from its mean.
        """
        with self._stream:
            model, row = self._linear(), self._stream.row(x)
            code = code_for(model, label, model.weights.best_one(row))
            columns, moves = contributions(model, row, code)
            chosen = strongest(np.abs(moves), top)
            return [(self._stream.names.names[columns[at]], float(moves[at])) for at in chosen]

    @property
    def feature_names_(self) -> list[Name]:
        """The names that have been learned, in the order of the columns of `coef_`."""
        return list(self._stream.names.names)

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights, read-only: a row for each class, or one for two."""
        with self._stream:
            return super().coef_[:, : len(self._stream.names)]

    @property
    def weights(self) -> Mapping[Name, Any]:
        """A live view of each name's weight: a float for two classes, a dict by label for more."""
        return _WeightsByName(self)

    def _with_room(self) -> tuple[Model, Plan]:
        """The model to train on, with a column for each name. They double when full."""
        known = len(self._stream.names)
        needed, limit = max(min(known + 1, self.max_features), known), max(self.max_features, known)
        resumed = self._resume()
        plan = resumed[1] if resumed else self._plan(float)
        model = resumed[0] if resumed else incremental.start(plan, needed, float, events=True)
        if needed > model.weights.n_features:
            model = replace(model, weights=copied(model.weights, min(2 * needed, limit)))
        return model, plan

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        with self._stream:
            if self._stream.model is None:
                return {}, {}
            state, arrays = self._stream.model.pack()
            return {**state, "names": self.feature_names_}, arrays

    def _restore(self, state: dict[str, Any], arrays: Arrays, version: int) -> None:
        if version == 1:
            self.standardize = False  # the setting did not exist
        super()._restore(state, arrays, version)

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        if state:
            self._stream.names = Names(state["names"])
            self._stream.keep(Model.unpack(state, arrays))
            if len(self._stream.names) > self._linear().weights.n_features:
                raise ValueError("its feature names outnumber its weights")


class _WeightsByName(Mapping[Name, Any]):
    def __init__(self, owner: DictPerceptron) -> None:
        self._owner = owner

    def __getitem__(self, name: Name) -> Any:
        stream = self._owner._stream
        with stream:
            column, model = stream.names.column(name), self._owner._linear()
            found = model.weights.settled_feature(column)
        if len(found) == 1:
            return found[0]
        return {label: found[model.codes[label]] for label in model.classes.tolist()}

    def __iter__(self) -> Iterator[Name]:
        return iter(self._owner.feature_names_)

    def __len__(self) -> int:
        return len(self._owner._stream.names)

    def __repr__(self) -> str:
        shown, left = {name: self[name] for name in islice(self, 20)}, len(self) - 20
        return f"{shown} and {left:,} more" if left > 0 else repr(shown)
