from typing import Any, final

import numpy as np
from numpy.typing import NDArray

MAX_PARTS: int

@final
class Terms:
    n_cells: int
    width: int
    def __init__(
        self,
        sizes: list[int],
        lookups: list[list[tuple[int, NDArray[np.uint32]]]],
        slopes: list[tuple[int, NDArray[np.float32]]],
        max_cells: int,
        first: int,
    ) -> None: ...
    def expand(
        self,
        codes: list[NDArray[np.unsignedinteger[Any]]],
        start: int,
        starts: NDArray[np.int64],
        cells: NDArray[np.int32],
        values: NDArray[np.float32],
    ) -> None: ...
    def expand_one(self, codes: list[int]) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...

def append_rows(
    chosen: NDArray[np.uint32],
    values: NDArray[np.float32],
    columns: NDArray[np.int32],
    starts: NDArray[np.int64],
    first: int,
    factor: float,
    ends: NDArray[np.int64],
    cells_out: NDArray[np.int32],
    values_out: NDArray[np.float32],
) -> None: ...
