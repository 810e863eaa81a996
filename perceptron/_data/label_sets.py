"""Several labels a row: lists of labels or an indicator matrix in, `LabelSets` out."""

import re
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from perceptron._data.frames import as_column, as_frame, is_sparse
from perceptron._data.labels import Codes, Labels, encode, encode_among
from perceptron._data.matrices import as_rows

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
NOT_A_MATRIX = "the labels look like a matrix of 0 and 1: give a list of label names for each text"


class LabelSets(NamedTuple):
    """Each row's class numbers, as in a CSR matrix. -1 stands for a label that is no class."""

    codes: Codes
    starts: NDArray[np.int64]

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def rows(self) -> NDArray[np.int64]:
        """The row of each of `codes`."""
        return np.repeat(np.arange(self.n_rows, dtype=np.int64), np.diff(self.starts))

    def firsts(self) -> Codes:
        """One class for each row, by which to shuffle and stratify."""
        firsts = np.append(self.codes, np.int32(0))[self.starts[:-1]]
        return np.where(np.diff(self.starts) > 0, firsts, 0).astype(np.int32)

    def take(self, rows: NDArray[Any]) -> Self:
        """The labels of these rows."""
        sizes = np.diff(self.starts)[rows]
        starts = np.append(0, np.cumsum(sizes)).astype(np.int64)
        places = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], sizes)
        return type(self)(self.codes[places], starts)

    def among(self, labels: slice) -> Self:
        """Only this run of class numbers, counted from its start."""
        kept = np.flatnonzero((self.codes >= labels.start) & (self.codes < labels.stop))
        starts = np.searchsorted(kept, self.starts).astype(np.int64)
        return type(self)(self.codes[kept] - np.int32(labels.start), starts)

    def equal(self, other: Self) -> NDArray[np.bool_]:
        """Whether each row has the same labels in both."""
        width = 2 + max(self.codes.max(initial=0), other.codes.max(initial=0))
        pairs = (sets.rows() * width + sets.codes + 1 for sets in (self, other))
        return np.asarray(np.bincount(np.setxor1d(*pairs) // width, minlength=self.n_rows) == 0)

    def indicator(self, n_classes: int) -> NDArray[np.bool_]:
        """As a dense matrix, with one more column for labels that are no class."""
        matrix = np.zeros((self.n_rows, n_classes + 1), bool)
        matrix[self.rows(), self.codes] = True
        return matrix


def is_indicator(y: Any) -> bool:
    """Whether this is a matrix of two or more columns, and so not one label a row."""
    if isinstance(y, list | tuple):
        return bool(y) and isinstance(y[0], list | tuple | np.ndarray) and np.size(y[0]) > 1
    table = y if isinstance(y, np.ndarray) or is_sparse(y) else as_frame(y)
    shape: Any = () if table is None else table.shape
    return len(shape) == 2 and shape[1] > 1


def has_lists(y: Any) -> bool:
    """Whether the first row has a list or a set of labels. A matrix's rows are no such lists."""
    first: Any = y[:1] if isinstance(y, list | tuple) else None
    if isinstance(y, np.ndarray):
        first = y[:1] if y.ndim == 1 else None
    elif first is None and (column := as_column(y)) is not None:
        first = column.head(1).to_list()
    return first is not None and any(isinstance(labels, COLLECTIONS) for labels in first)


def from_indicator(y: Any, n_rows: int, n_classes: int | None = None) -> tuple[Labels, LabelSets]:
    """From a dense or sparse matrix of 0 and 1. The classes are its columns' numbers."""
    from scipy.sparse import csr_array

    if not is_indicator(y):
        raise ValueError("the model has several labels a row, so y must be an indicator matrix")
    try:
        if is_sparse(y) or not (isinstance(y, np.ndarray) and y.dtype.kind in "biu"):
            rows = as_rows(y)
            y = (rows.values, rows.indices, rows.indptr) if is_sparse(y) else rows.values
            matrix = csr_array(y, shape=(len(rows), rows.n_features), copy=True)
        else:
            matrix = csr_array(y)
        matrix.check_format()
    except ValueError as error:
        raise ValueError(
            f"y is a matrix, so it must hold only 0 and 1, as MultiLabelBinarizer gives: {error}"
        ) from None
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if matrix.shape != (n_rows, n_classes or matrix.shape[1]):
        wanted = f"{n_rows} rows" + (f" and {n_classes} labels" if n_classes else "")
        raise ValueError(f"there are {wanted}, but y has shape {matrix.shape}")
    sets = LabelSets(matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64))
    for at in np.flatnonzero(matrix.data != 1)[:1]:
        raise ValueError(
            f"Unknown label type: y is a matrix, so it must hold 0 and 1 for each label, but row "
            f"{sets.rows()[at]} has {matrix.data[at]} in column {sets.codes[at]}"
        )
    return np.arange(matrix.shape[1], dtype=np.int64), sets


def from_lists(y: Any, n_rows: int, classes: Labels | None = None) -> tuple[Labels, LabelSets]:
    """From a list or set of labels for each row. A label that repeats counts once."""
    column = None if isinstance(y, list) else as_column(y)
    y = list(y) if column is None else column.to_list()
    if len(y) != n_rows:
        raise ValueError(f"there are {n_rows} rows but {len(y)} lists of labels")
    for row, labels in enumerate(y):
        if not isinstance(labels, COLLECTIONS):
            raise ValueError(
                f"row {row} has {labels!r:.40}, but with several labels a row, each row needs a "
                "list or a set of them"
            )
    sizes = np.fromiter(map(len, y), np.int64, n_rows)
    rows, flat = np.repeat(np.arange(n_rows, dtype=np.int64), sizes), list(chain.from_iterable(y))
    try:
        if classes is None:
            classes, codes = encode(flat, len(flat))
        else:
            codes = encode_among(classes, flat, len(flat))
    except ValueError as error:  # it has counted the labels as rows
        renumbered = re.sub(
            r"(?<=[Rr]ow )\d+", lambda at: str(rows[int(at[0])]), str(error), count=1
        )
        raise ValueError(renumbered) from None
    if classes.tolist() == [0, 1] and sizes.min() == sizes.max() > 1:
        raise ValueError(NOT_A_MATRIX)
    rows, codes = np.divmod(np.unique(rows * (len(classes) + 1) + codes + 1), len(classes) + 1)
    starts = np.searchsorted(rows, np.arange(n_rows + 1)).astype(np.int64)
    return classes, LabelSets((codes - 1).astype(np.int32), starts)
