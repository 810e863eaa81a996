import numpy as np
from numpy.typing import NDArray

MAX_ID: int
STRING: int
UNUSED: int
EMPTY: int

class BadToken(Exception): ...

def count_lines(block: str) -> int: ...
def scan_number(cell: str, point: str) -> float: ...
def scan_svmlight(
    block: str, n_features: int, need_labels: bool
) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]: ...
def scan_table(
    block: str, roles: NDArray[np.int32], marks: bytes
) -> tuple[NDArray[np.float64], list[str]] | None: ...
