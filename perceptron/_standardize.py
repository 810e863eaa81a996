"""Decides whether columns need standardising, and measures them. No data is copied.

Columns that are never zero are centred, and each column is divided by the root mean square of its
non-zero values after that. So sparse data stays sparse, and both layouts give the same model.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._engine import column_totals, largest_norm, squared_norms
from perceptron._labels import Floats
from perceptron._matrix import Rows
from perceptron._training import Order
from perceptron._weights import Scaling

SAMPLE = 2000  # rows that the decision looks at
UNEQUAL = 10  # a ratio between columns' spreads that calls for standardising
OUTSIZED = 16  # times the mean squared norm


class Columns(NamedTuple):
    """Some rows, seen only through their columns' totals: they may lie on other machines."""

    n_rows: int
    first: Callable[[], Floats]  # one of the rows, dense
    totals: Callable[[int, Scaling | None], Floats]  # see `column_totals`


def columns_of(rows: Rows, chosen: Order) -> Columns:
    """The chosen rows of a matrix."""
    first = partial(column_totals, rows, chosen[:1], 1)
    return Columns(len(chosen), first, partial(column_totals, rows, chosen))


def used_rows(n_rows: int, weights: Floats | None, most: int | None = None) -> Order:
    """The rows of non-zero weight, or so many of them, evenly spaced."""
    used = None if weights is None else np.flatnonzero(weights)
    count = n_rows if used is None else len(used)
    spaced = np.arange(min(count, most or count))
    if len(spaced) < count:
        spaced = spaced * count // len(spaced)
    return spaced if used is None else used[spaced]


def typical(chosen: Order, norms: Floats) -> Order:
    """The chosen rows, less the outsized ones. The largest can hide the next, so look again."""
    sizes = norms[chosen]
    for _ in range(3):
        limit = OUTSIZED * sizes.sum() / max(np.count_nonzero(sizes), 1)
        if sizes.max(initial=0) <= limit:
            break
        chosen, sizes = chosen[sizes <= limit], sizes[sizes <= limit]
    return chosen


def are_unequal(columns: Columns, centre: bool) -> bool:
    """Whether, of the columns in a tenth of the rows, one dwarfs the spread of another."""
    counts = columns.totals(0, None)
    common = np.flatnonzero(counts >= max(columns.n_rows / 10, 1))
    counts = counts[common]
    if not len(common):
        return False
    before = columns.totals(2, None)[common] / counts
    after = before.copy()
    if centre and (full := counts == columns.n_rows).any():
        after[full] = _means_and_variances(columns, common[full])[1]
    return bool(before.max() > UNEQUAL**2 * after.min(where=after > 0, initial=np.inf))


def measure_columns(
    columns: Columns, centre: bool, dtype: np.dtype[Any], unseen: NDArray[Any] | float = 1.0
) -> Scaling:
    """The scaling for these rows. Columns that they leave empty get the factors `unseen`."""
    counts = columns.totals(0, None)
    centred = np.flatnonzero((counts == columns.n_rows) & centre)
    factors = counts.astype(dtype, copy=False)
    del counts
    squares = columns.totals(2, None)
    centres = np.empty(0)
    if len(centred):
        centres, variances = _means_and_variances(columns, centred)
        # A spread near the rounding of the values is noise, and scores could not resolve it.
        floor = (1000 * float(np.finfo(dtype).eps) * centres) ** 2
        spreads = np.where(variances > 0, np.maximum(variances, floor), centres**2)
        squares[centred] = spreads * columns.n_rows
    np.divide(factors, np.maximum(squares, 1e-290, out=squares), out=squares)
    np.minimum(squares, largest_norm(dtype), out=factors, casting="same_kind")
    del squares
    np.copyto(factors, unseen, where=factors == 0)
    return Scaling(factors, centred, centres)


def standardize(rows: Rows, norms: Floats, weights: Floats | None, centre: bool) -> Scaling:
    """A scaling that outsized rows have no say in. `norms` is rewritten to match it."""
    used = used_rows(len(rows), weights)
    n_used = len(used)
    scaling = measure_columns(columns_of(rows, used), centre, rows.dtype)
    used = typical(used, norms)
    squared_norms(rows, scaling, norms)
    used = typical(used, norms)
    if len(used) < n_used:
        scaling = measure_columns(columns_of(rows, used), centre, rows.dtype, scaling.factors)
        squared_norms(rows, scaling, norms)
    return scaling


def _means_and_variances(columns: Columns, which: Order) -> tuple[Floats, Floats]:
    """Measured from one row's values, so that 1e9 +- 1 keeps its digits and a constant gives 0."""
    origin = columns.first()[which]
    shifted = Scaling(None, which, origin)
    means = columns.totals(1, shifted)[which] / columns.n_rows
    squares = columns.totals(2, shifted)[which] / columns.n_rows
    return origin + means, np.maximum(squares - means**2, 0)
