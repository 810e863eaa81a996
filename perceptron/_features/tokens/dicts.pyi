from typing import Self, final

import numpy as np
from numpy.typing import NDArray

@final
class Dicts:
    token: int
    def __new__(cls, names: list[str] | None = None) -> Self: ...
    def read(
        self, tokens: tuple[object, ...]
    ) -> tuple[NDArray[np.int64], NDArray[np.uint64], NDArray[np.float32]]: ...
