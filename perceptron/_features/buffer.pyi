from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Vector:
    def __init__(self, array: NDArray[np.generic], size: int = 0) -> None: ...
