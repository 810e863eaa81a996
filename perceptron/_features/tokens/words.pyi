from typing import Self, final

import numpy as np
from numpy.typing import NDArray

AFFIX: int
MAX_LENGTH: int
MAX_RUN: int
WIDTH: int

@final
class Words:
    keys: NDArray[np.uint64]
    n_word_keys: int
    def __new__(cls, tokens: tuple[str, ...], starts: NDArray[np.int64]) -> Self: ...
    def columns(self, numbers: NDArray[np.int32], out: NDArray[np.int32]) -> None: ...

def describe(token: str) -> tuple[str, str]: ...
