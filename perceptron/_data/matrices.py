"""The one door for data: any matrix in, `Rows` out. The kernels then check each row once."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.frames import column_names, frame_values, is_sparse
from perceptron._data.lists import pack_dense
from perceptron._data.rows import Rows, csr_rows, dense_rows

MatrixLike: TypeAlias = Any
"""A 2-D array, a list of rows, a SciPy sparse matrix or array, or a frame of any library."""

RowLike: TypeAlias = Any
"""A 1-D array or list, or an `(indices, values)` tuple."""


def as_rows(X: MatrixLike) -> Rows:
    """Dense rows and CSR of float32 or float64 are used where they lie; the rest is converted."""
    if type(X) is np.ndarray:
        return dense_rows(X)
    if type(X) is Rows:
        return X
    if isinstance(X, list | tuple) and len(X) and isinstance(X[0], list | tuple):
        return pack_dense(X)
    if is_sparse(X):
        return _sparse_rows(X)
    if (values := frame_values(X)) is None:
        return dense_rows(X)
    rows = dense_rows(values)
    rows.frame = X
    return rows


def feature_names(X: MatrixLike | RowLike) -> NDArray[np.object_] | None:
    """A frame's column names, or those of one of its rows, as strings and integers."""
    names = column_names(X)
    return None if names is None else np.array(names, dtype=object)


def _sparse_rows(X: Any) -> Rows:
    if len(X.shape) != 2:
        raise ValueError(f"X must be 2-D, but has shape {X.shape}. Reshape your data")
    if X.format != "csr":
        if not _parts_agree(X):
            raise ValueError(f"the arrays inside this {X.format} matrix do not fit together")
        _check_before_converting(X)
        X = X.tocsr()
    rows = csr_rows(X.indptr, X.indices, X.data, X.shape[1])
    if len(rows) != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows, but its indptr describes {len(rows)}")
    return rows


def _parts_agree(X: Any) -> bool:
    """SciPy checks the types and shapes when it makes a matrix, but they can be changed later."""
    for name in ("indptr", "indices", "row", "col", "offsets"):
        part = getattr(X, name, None)
        if part is not None and (part.ndim != 1 or part.dtype.kind != "i"):
            return False
    if X.format == "lil":
        lengths = list(map(len, X.rows))
        return X.rows.shape == X.shape[:1] and lengths == list(map(len, X.data))
    if X.format == "dia":  # SciPy sums the offsets in their own type, and then casts to 32 bits
        fits = X.offsets.itemsize >= 4 and (X.offsets == X.offsets.astype(np.int32)).all()
        return fits and X.data.ndim == 2 and len(X.data) == len(X.offsets)
    if X.format == "bsr":
        return X.data.ndim == 3 and 0 not in X.blocksize and not np.mod(X.shape, X.blocksize).any()
    return bool(X.format != "csc" or X.data.ndim == 1)


def _check_before_converting(X: Any) -> None:
    """SciPy's conversions trust the indices, and write outside their arrays if they are wrong."""
    if X.format == "coo":
        row_numbers = X.row
        if len(X.col) != len(X.row):
            raise ValueError(f"X has {len(X.row)} row indices but {len(X.col)} column indices")
    elif X.format in ("csc", "bsr"):
        row_numbers = X.indices if X.format == "csc" else X.indices[:0]
        lines = X.shape[1] if X.format == "csc" else X.shape[0] // X.blocksize[0]
        ends = np.concatenate([X.indptr, [min(len(X.indices), len(X.data))]])
        if len(X.indptr) != lines + 1 or ends[0] != 0 or (np.diff(ends) < 0).any():
            raise ValueError(f"the indptr of this {X.format} matrix falls or overruns its values")
    else:
        return
    if len(row_numbers):
        for row in (row_numbers.min(), row_numbers.max()):
            if not 0 <= row < X.shape[0]:
                raise ValueError(f"X has a value in row {row}, but only {X.shape[0]} rows")


def training_rows(X: MatrixLike) -> Rows:
    """Rows to start a model from, which cannot be empty."""
    rows = as_rows(X)
    shape = len(rows), rows.n_features
    if not all(shape):
        what = "feature" if len(rows) else "sample"
        raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
    return rows


def matching_rows(X: MatrixLike, n_features: int, names: NDArray[np.object_] | None) -> Rows:
    if names is not None:
        check_names(X, names)
    rows = as_rows(X)
    if rows.n_features != n_features:
        raise ValueError(
            f"X has {rows.n_features} features, "
            f"but Perceptron is expecting {n_features} features as input"
        )
    return rows


def check_names(X: Any, names: NDArray[np.object_]) -> None:
    given = column_names(X)
    if given is None:
        return
    known = names.tolist()
    unnamed = list(range(len(known))) in (given, known)  # as pandas numbers them by default
    if given == known or (unnamed and set(given) != set(known)):
        return
    for at, (found, expected) in enumerate(zip([*given, None], [*names, None], strict=False)):
        if found != expected:
            raise ValueError(
                "The feature names should match those that were passed during fit, in the same "
                f"order: column {at} is {found!r}, where fit had {expected!r}"
            )
