from typing import Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

@final
class HashTable:
    def __new__(cls, keys: ArrayLike = ...) -> Self: ...
    def __len__(self) -> int: ...
    def keys(self) -> NDArray[np.uint64]: ...
