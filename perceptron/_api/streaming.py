"""What `Perceptron` and `DictPerceptron` share: the rule, the state, and learning one row."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._api.protocol import Saveable
from perceptron._common.errors import check_count, check_flag, check_number, not_fitted
from perceptron._data.labels import HEAVIEST, ClassWeight, Labels, distinct, weight_of
from perceptron._model.model import Model
from perceptron._model.state import Rule, copied, new_engine
from perceptron._model.weights import largest_norm


class LinearModel(Saveable):
    """A `Model`, and the settings that say how it learns."""

    average: bool
    margin: float
    window: int | None
    fit_intercept: bool
    intercept_scaling: float | str
    class_weight: ClassWeight

    _learned: ClassVar[tuple[str, ...]] = ("_model", "_ready")
    _model: Model | None = None
    _ready: Model | None = None  # the same, if no setting has changed since it last learned

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__("_ready", None)
        super().__setattr__(name, value)
        self._turn.close()

    @property
    def classes_(self) -> Labels:
        """The labels, sorted."""
        return self._fitted().classes

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights in the data's units, read-only: a row for each class, or one for two."""
        return self._fitted().engine.settle()[:-1].T

    @property
    def intercept_(self) -> NDArray[Any]:
        """The intercept for each row of `coef_`, read-only."""
        return self._fitted().engine.settle()[-1]  # type: ignore[no-any-return]

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def _fitted(self) -> Model:
        return self._model or self._refuse_unfitted()

    def _refuse_unfitted(self) -> NoReturn:
        raise not_fitted(f"this {type(self).__name__} is not fitted yet: train it first")

    def _rule(self, dtype: DTypeLike) -> Rule:
        average = check_flag("average", self.average)
        window = 0 if self.window is None else check_count("window", self.window)
        if window and not average:
            raise ValueError("window sets how far back the average looks, so it needs average=True")
        check_number("window", window, zero=True, most=1e15)
        step, share = 0.0, 0.1
        if not (isinstance(self.intercept_scaling, str) and self.intercept_scaling == "auto"):
            name, most = "intercept_scaling, unless 'auto',", largest_norm(dtype) ** 0.5
            step, share = check_number(name, self.intercept_scaling, most=most) ** 2, 0.0
        if not check_flag("fit_intercept", self.fit_intercept):
            step = share = 0.0
        margin = check_number("margin", self.margin, zero=True, most=1e9)
        return Rule(margin, step, share, average, float(window))

    def _blank(self, n_features: int, dtype: DTypeLike) -> Model:
        """A model without classes, to start a stream from."""
        return Model(new_engine(n_features, self._rule(dtype), 0, dtype), np.empty(0))

    def _current(self) -> Model | None:
        """The model to train on, under the settings as they are now."""
        model = self._model
        if model is None:
            return None
        rule = self._rule(model.engine.dtype)
        if rule.average != model.engine.rule.average:
            raise ValueError("average cannot change once training has begun: start a new model")
        if rule == model.engine.rule:
            return model
        return replace(model, engine=copied(model.engine, rule=rule))

    def _keep(self, model: Model) -> None:
        """Adopt a model that has just learned under the current settings."""
        if model.labels and model is not self._ready:
            self._model = model
            self._ready = model

    def _learn(self, model: Model, x: Any, y: Any, weight: float) -> None:
        """Learn one row with any label and weight. If this raises, nothing has changed."""
        weight = check_number("weight", weight, zero=True, most=HEAVIEST)
        if not isinstance(y, Hashable) or y not in model.codes:
            values = distinct([y], 1)[0]
            y = values.tolist()[0]
            if weight:
                model = model.with_labels(values)
        if self.class_weight is not None:
            weight *= weight_of(y, self.class_weight)
        model.engine.learn_one(x, model.codes.get(y, 0), weight)
        self._keep(model)
