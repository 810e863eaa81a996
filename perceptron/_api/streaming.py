"""What `Perceptron` and `DictPerceptron` share: a stream, and learning one row from it."""

from collections.abc import Hashable
from typing import Any, ClassVar, NoReturn, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._api.fitted import Fitted
from perceptron._api.saving import Saveable
from perceptron._common.checks import check_number
from perceptron._common.errors import not_fitted
from perceptron._data.labels import MAX_WEIGHT, ClassWeight, distinct, weight_of
from perceptron._model.model import Model
from perceptron._model.state import new_weights
from perceptron._model.weights import Weights
from perceptron._training.plan import make_rule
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
            self._stream.ready = False

    @property
    def coef_(self) -> NDArray[Any]:
        """The weights in the data's units, read-only: a row for each class, or one for two."""
        return self._settled()["w"].T

    def __sklearn_is_fitted__(self) -> bool:
        return self._stream.model is not None

    def _linear(self) -> Model:
        return self._stream.model or self._refuse_unfitted()

    def _settled(self) -> Weights:
        with self._stream:
            return super()._settled()

    def _refuse_unfitted(self) -> NoReturn:
        raise not_fitted(f"this {type(self).__name__} is not fitted yet: train it first")

    def _blank(self, n_features: int, dtype: DTypeLike) -> Model:
        """A model without classes, to start a stream from."""
        return Model(new_weights(n_features, make_rule(vars(self), dtype), 0, dtype), np.empty(0))

    def _current(self) -> Model | None:
        """The model to train on, under the settings as they are now."""
        model = self._stream.model
        if model is not None and not self._stream.ready:
            model.weights.rule = make_rule(vars(self), model.weights.dtype)
        return model

    def _keep(self, model: Model) -> None:
        """Adopt a model that has just learned under the current settings."""
        if model.labels:
            self._stream.keep(model)
            self._stream.ready = self.class_weight is None

    def _learn(self, model: Model, x: Any, y: Any, weight: float) -> None:
        """Learn one row with any label and weight. If this raises, nothing has changed."""
        weight = check_number("weight", weight, zero=True, maximum=MAX_WEIGHT)
        if not isinstance(y, Hashable) or y not in model.codes:
            values = distinct([y], 1)[0]
            y = values.tolist()[0]
            if weight:
                model = model.with_labels(values)
        if self.class_weight is not None:
            weight *= weight_of(y, self.class_weight)
        model.weights.learn_one(x, model.codes.get(y, 0), weight)
        self._keep(model)


def adopt(estimator: AnyStreaming, model: Model) -> AnyStreaming:
    """Give an estimator a model that was trained for it elsewhere."""
    estimator._stream.keep(model)
    return estimator
