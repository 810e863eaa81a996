import numpy as np
from numpy.typing import NDArray

def weigh(
    counts: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: NDArray[np.int64],
    scale: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None: ...
def frequencies(columns: NDArray[np.int32], n_columns: int) -> NDArray[np.int32]: ...
def renumber(
    counts: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: NDArray[np.int64],
    new: NDArray[np.int32],
) -> None: ...
def class_ratios(
    columns: NDArray[np.int32],
    starts: NDArray[np.int64],
    rows: NDArray[np.int64],
    labels: NDArray[np.int32],
    n_columns: int,
) -> NDArray[np.float32]: ...
