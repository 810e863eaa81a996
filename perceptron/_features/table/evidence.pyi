from typing import Any, final

import numpy as np
from numpy.typing import NDArray

@final
class Residuals:
    def __init__(self, levels: NDArray[np.uint16], residuals: NDArray[Any], bits: int) -> None: ...
    def noise(self) -> float: ...
    def score(self, crosses: list[tuple[int, ...]]) -> list[tuple[float, float]]: ...
    def absorb(self, cross: tuple[int, ...], share: float) -> None: ...

def add_contributions(
    starts: NDArray[np.int64],
    cells: NDArray[np.int32],
    values: NDArray[np.float32],
    w: NDArray[np.float32],
    owners: NDArray[np.intp],
    first_words: NDArray[np.int64],
    sums: NDArray[np.float64],
    squares: NDArray[np.float64],
) -> None: ...
