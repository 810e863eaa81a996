"""Decides whether columns need standardising, and measures them. No data is copied.

Columns that are seldom zero are centred, and each column is divided by the root mean square of its
non-zero values after that. So sparse data stays sparse, and both layouts give the same model.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import Floats
from perceptron._model.rule import Scaling
from perceptron._model.weights import column_totals, largest_norm, outlier_above, squared_norms
from perceptron._training.epochs import Examples, Order, used_rows

UNEQUAL = 10  # a ratio between columns' spreads that calls for standardising
FULL = 0.9  # of the rows: a column that is non-zero in so many is centred, as 0 may mean missing


class Columns(NamedTuple):
    """Some rows, seen only through their columns' totals: they may lie on other machines."""

    n_rows: int
    first: Callable[[], Floats]  # one of the rows, dense
    totals: Callable[[int, Scaling | None], Floats]  # see `column_totals`


Picker: TypeAlias = Callable[[Examples], Order]
"""Chooses the rows to look at."""


def columns_of(examples: Examples, pick: Picker) -> Columns:
    """The picked rows of one matrix."""
    chosen = pick(examples)
    first = partial(column_totals, examples.rows, chosen[:1], 1)
    return Columns(len(chosen), first, partial(column_totals, examples.rows, chosen))


def choose_scaling(
    view: Callable[[Picker], Columns], wanted: bool | None, centre: bool, dtype: np.dtype[Any]
) -> Scaling | None:
    """A scaling that outliers have no say in: if wanted or, for None, if needed."""
    if not (_are_unequal(view(_sample), centre) if wanted is None else wanted):
        return None
    columns = view(_all_used)
    n_rows, scaling = columns.n_rows, _measure(columns, centre, dtype)
    del columns
    columns = view(partial(_all_typical, scaling))
    return _measure(columns, centre, dtype, scaling.factors) if columns.n_rows < n_rows else scaling


def _all_used(examples: Examples) -> Order:
    return used_rows(len(examples.rows), examples.sample_weights)


def _sample(examples: Examples) -> Order:
    """Evenly spaced rows, less the outliers: an eighth of them all, within bounds."""
    assert examples.norms is not None
    used = _all_used(examples) if examples.sample_weights is not None else None
    count = len(examples.rows if used is None else used)
    size = min(count, max(500, min(count // 8, 4000)))
    spaced = np.arange(size) * count // max(size, 1)
    chosen = spaced if used is None else used[spaced]
    return chosen[_typical(examples.norms[chosen], np.ones(size, bool))]


def _all_typical(scaling: Scaling, examples: Examples) -> Order:
    """The rows that are outliers neither as given nor once standardised."""
    rows, _, weights, norms = examples
    assert norms is not None
    kept = _typical(norms, np.ones(len(rows), bool) if weights is None else weights > 0)
    return np.flatnonzero(_typical(squared_norms(rows, scaling), kept))


def _typical(norms: Floats, kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drop the outliers from `kept`. The largest can hide the next, so look again."""
    for _ in range(3):
        count = np.count_nonzero(kept & (norms > 0))
        outliers = kept & (norms > outlier_above(norms.sum(where=kept) / max(count, 1)))
        if not outliers.any():
            break
        kept ^= outliers
    return kept


def _are_unequal(columns: Columns, centre: bool) -> bool:
    """Whether, of the columns in a tenth of the rows, one dwarfs the spread of another."""
    counts = columns.totals(0, None)
    common = np.flatnonzero(counts >= max(columns.n_rows / 10, 1))
    counts = counts[common]
    if not len(common):
        return False
    before = columns.totals(2, None)[common] / counts
    after = before.copy()
    if centre and (full := counts >= FULL * columns.n_rows).any():
        means, variances = _means_and_variances(columns, common[full])
        shares = counts[full] / columns.n_rows
        without_zeros = (variances - means**2 * (1 - shares) / shares) / shares
        after[full] = np.where(without_zeros > 1e-9 * variances, without_zeros, 0)
    return bool(before.max() > UNEQUAL**2 * after.min(where=after > 0, initial=np.inf))


def _measure(
    columns: Columns, centre: bool, dtype: np.dtype[Any], unseen: NDArray[Any] | float = 1.0
) -> Scaling:
    """The scaling for these rows. Columns that they leave empty get the factors `unseen`."""
    counts = columns.totals(0, None)
    centred = np.flatnonzero((counts >= max(FULL * columns.n_rows, 1)) & centre)
    factors = counts.astype(dtype, copy=False)
    del counts
    squares = columns.totals(2, None)
    centres = np.empty(0)
    if len(centred):
        centres, variances = _means_and_variances(columns, centred)
        # A spread near the rounding of the values is noise, and scores could not resolve it.
        floor = (1000 * float(np.finfo(dtype).eps) * centres) ** 2
        spreads = np.where(variances > 0, np.maximum(variances, floor), centres**2)
        squares[centred] = spreads * factors[centred]
    np.divide(factors, np.maximum(squares, 1e-290, out=squares), out=squares)
    np.minimum(squares, largest_norm(dtype), out=factors, casting="same_kind")
    del squares
    np.copyto(factors, unseen, where=factors == 0)
    return Scaling(factors, centred, centres)


def _means_and_variances(columns: Columns, which: Order) -> tuple[Floats, Floats]:
    """Measured from one row's values, so that 1e9 +- 1 keeps its digits and a constant gives 0."""
    origin = columns.first()[which]
    shifted = Scaling(None, which, origin)
    means = columns.totals(1, shifted)[which] / columns.n_rows
    squares = columns.totals(2, shifted)[which] / columns.n_rows
    return origin + means, np.maximum(squares - means**2, 0)
