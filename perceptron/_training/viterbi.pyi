from collections.abc import Sequence
from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._model.weights import Weights
from perceptron._training.sequences import TokenRows

@final
class Decoder:
    first_opening: int
    def __new__(cls, penalties: ArrayLike, n_long: int, outside: int) -> Self: ...
    def __len__(self) -> int: ...
    def best_paths(self, weights: Weights, rows: TokenRows) -> NDArray[np.int32]: ...
    def train(
        self,
        weights: Weights,
        rows: TokenRows,
        truth: NDArray[np.int32],
        bonus: float,
        order: NDArray[np.int64],
        wrong: NDArray[np.int32],
    ) -> None: ...
    def move(self, weights: Weights, previous: int, state: int) -> float: ...

def occurrences(
    arrays: Sequence[NDArray[np.int32] | None], n_columns: int
) -> NDArray[np.int64]: ...
