import numpy as np
from numpy.typing import NDArray

MAX_ID: int

class BadToken(Exception): ...

def scan_svmlight(
    block: bytes,
) -> tuple[
    NDArray[np.float64],
    NDArray[np.int32],
    NDArray[np.int32],
    NDArray[np.float64],
    NDArray[np.int32],
]: ...
