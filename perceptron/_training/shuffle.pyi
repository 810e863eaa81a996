from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Shuffler:
    def __init__(
        self, labels: NDArray[np.int32], n_classes: int, seed: int, runs: bool = True
    ) -> None: ...
    @property
    def run(self) -> int: ...
    def draw(self) -> NDArray[np.int64]: ...
