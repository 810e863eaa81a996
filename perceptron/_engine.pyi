from typing import Any, Self, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from perceptron._matrix import Rows
from perceptron._weights import Rule, Scaling

_Item = TypeVar("_Item")

@final
class Engine:
    n_features: int
    n_classes: int
    dtype: np.dtype[Any]
    rule: Rule
    scaling: Scaling | None
    w: NDArray[Any]
    u: NDArray[Any] | None
    biases: NDArray[np.float64]
    counters: tuple[float, ...]
    def __new__(
        cls,
        n_features: int,
        n_classes: int,
        dtype: DTypeLike,
        rule: Rule,
        scaling: Scaling | None = ...,
    ) -> Self: ...
    def shift_intercept(self, amount: float) -> None: ...
    def measure(self, rows: Rows) -> NDArray[np.float64]: ...
    def train(
        self,
        rows: Rows,
        norms: NDArray[np.float64],
        labels: NDArray[np.int32],
        weights: NDArray[np.float64] | None,
        order: NDArray[np.int64] | None,
        start: int,
        stop: int,
    ) -> int: ...
    def learn_one(self, x: Any, label: int, weight: float, forced: bool = ...) -> None: ...
    def settled_copy(self) -> NDArray[Any]: ...
    def settle(self) -> NDArray[Any]: ...
    def write_scores(
        self, rows: Rows, chosen: NDArray[np.int64] | None, out: NDArray[Any], start: int, stop: int
    ) -> None: ...
    def best_one(self, x: Any) -> int: ...
    def score_one(self, x: Any) -> Any: ...
    def score_last(self, x: Any) -> float: ...

def aligned(item: _Item) -> _Item: ...
def largest_norm(dtype: DTypeLike) -> float: ...
def squared_norms(
    rows: Rows, scaling: Scaling | None = ..., out: NDArray[np.float64] | None = ...
) -> NDArray[np.float64]: ...
def column_totals(
    rows: Rows, chosen: NDArray[np.int64], power: int, scaling: Scaling | None = ...
) -> NDArray[np.float64]: ...
def score_with(weights: ArrayLike, bias: float, x: Any) -> float: ...
