from typing import Self, final

import numpy as np
from numpy.typing import NDArray

WIDTH: int

@final
class Words:
    keys: NDArray[np.uint64]
    n_word_keys: int
    def __new__(cls, tokens: tuple[str, ...], starts: NDArray[np.int64]) -> Self: ...
    def columns(self, numbers: NDArray[np.int32], out: NDArray[np.int32]) -> None: ...

def names(tokens: tuple[str, ...], position: int) -> list[str]: ...
