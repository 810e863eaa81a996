from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def flatten(sentences: Iterable[Any], items: str) -> tuple[list[Any], NDArray[np.int64]]: ...
def nest(
    labels: tuple[Any, ...], codes: NDArray[np.int32], starts: NDArray[np.int64]
) -> list[list[Any]]: ...
