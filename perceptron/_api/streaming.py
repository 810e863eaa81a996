"""What `Perceptron` and `DictPerceptron` share: a stream, and learning one row from it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from numpy.typing import DTypeLike, NDArray

from perceptron._api.fitted import Fitted, read_only
from perceptron._api.saving import Saveable
from perceptron._common.checks import check_number
from perceptron._common.errors import not_fitted
from perceptron._data.labels import MAX_WEIGHT, ClassWeight, distinct
from perceptron._data.rows import one_row
from perceptron._model.model import Model
from perceptron._training import incremental
from perceptron._training.plan import Plan, make_plan
from perceptron._training.stream import Stream

AnyStreaming = TypeVar("AnyStreaming", bound="Streaming")


class Streaming(Fitted, Saveable):
    """A model that can learn on at any time, under the settings as they then are."""

    class_weight: ClassWeight
    _learned: ClassVar[tuple[str, ...]] = ("_stream",)
    _stream: Stream

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._stream = Stream()
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if not name.startswith("_"):
            self._stream.forget_plan()

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights in the data's units, read-only: a row for each class, or one for two."""
        with self._stream:
            return read_only(self._linear().in_order(self._settled()["w"]).T)

    @property
    def intercept_(self) -> NDArray[Any]:
        """The intercept for each row of `coef_`, read-only."""
        with self._stream:
            return read_only(self._linear().in_order(super().intercept_))

    def __sklearn_is_fitted__(self) -> bool:
        return self._stream.model is not None

    def _linear(self) -> Model:
        return self._stream.model or self._refuse_unfitted()

    def _refuse_unfitted(self) -> NoReturn:
        raise not_fitted(f"this {type(self).__name__} is not fitted yet: train it first")

    def _plan(self, dtype: DTypeLike) -> Plan:
        plan = make_plan(vars(self), dtype)
        if plan.probability:
            raise ValueError(incremental.CANNOT_LEARN_ON["calibrated"])
        incremental.weights_by_class(
            plan, [] if self._stream.model is None else self._linear().labels
        )
        return plan

    def _resume(self) -> tuple[Model, Plan] | None:
        """The model to train on, if there is one, and the settings as they are now."""
        stream = self._stream
        model, plan = stream.model, stream.plan
        if model is None:
            return None
        if plan is None:
            plan = self._plan(model.weights.dtype)
            model = incremental.resume(model, plan)
        return model, plan

    def _learn(self, model: Model, plan: Plan, x: Any, y: Any, weight: float) -> None:
        """Learn one row with any label and weight. If this raises, nothing has changed."""
        weight = check_number("weight", weight, zero=True, maximum=MAX_WEIGHT)
        row, values = one_row(x, model.weights.n_features), model.classes[:0]
        model.weights.measure(row)
        if not isinstance(y, Hashable) or y not in model.codes:
            values = distinct([y], 1)[0]
            y = values.tolist()[0]
        by_class = incremental.weights_by_class(plan, [y])
        model = incremental.adopt_classes(
            self._stream, model, plan, values if weight else values[:0]
        )
        if by_class is not None and plan.rule.margin is not None:
            weight *= float(by_class[0])
        model.weights.learn_one(row, model.codes.get(y, 0), weight)


def adopt(estimator: AnyStreaming, model: Model) -> AnyStreaming:
    """Give an estimator a model that was trained for it elsewhere."""
    estimator._stream.keep(model)
    return estimator
