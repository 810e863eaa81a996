from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]

WEEKDAY: int
MINUTE: int
MONTH: int

def count_values(ordered: _Floats) -> tuple[_Floats, _Floats, bool]: ...
def choose_bins(
    values: _Floats, counts: _Floats, whole: bool, n_bins: int
) -> tuple[_Floats, _Floats]: ...
def find_codes(
    cells: _Floats, edges: _Floats, exact: bool, out: NDArray[np.unsignedinteger[Any]]
) -> None: ...
def merge_bins(ranks: _Floats, n_levels: int, shift: float) -> NDArray[np.uint32]: ...
def date_part(seconds: float, part: int) -> float: ...
def date_parts(seconds: _Floats, part: int) -> _Floats: ...
