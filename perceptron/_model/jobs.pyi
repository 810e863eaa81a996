from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._data.rows import Rows
from perceptron._model.rule import Scaling

_Item = TypeVar("_Item")

def aligned(item: _Item) -> _Item: ...
def largest_norm(dtype: DTypeLike) -> float: ...
def squared_norms(rows: Rows, scaling: Scaling | None = ...) -> NDArray[np.float64]: ...
def column_totals(
    rows: Rows,
    sample_weights: NDArray[np.float64] | None = ...,
    bounds: NDArray[np.float64] | None = ...,
) -> NDArray[np.float64]: ...
