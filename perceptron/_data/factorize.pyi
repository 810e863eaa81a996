from typing import Any

import numpy as np
from numpy.typing import NDArray

def factorize(items: list[Any] | NDArray[Any]) -> tuple[NDArray[np.int32], list[int]]: ...
