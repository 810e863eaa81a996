"""Frames and columns of any library, which narwhals tells apart. It is imported when one comes."""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

PLAIN = (np.ndarray, list, tuple, dict, str, bytes, range, set, Iterator)
_LIBRARIES: dict[type, str | None] = {}


def is_sparse(data: Any) -> bool:
    """Whether this is one of SciPy's matrices, which it cannot be unless SciPy is imported."""
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(data))


def as_frame(data: Any) -> Any:
    """A narwhals frame, or None if this is no frame."""
    found = _wrapped(data)
    return found if found is not None and isinstance(found, _narwhals().DataFrame) else None


def as_column(data: Any) -> Any:
    """A narwhals series, or None if this is no column of a frame."""
    found = _wrapped(data)
    return found if found is not None and isinstance(found, _narwhals().Series) else None


def index_of(data: Any) -> Any:
    """The index of a pandas frame or series, or None."""
    return data.index if _library(data) == "pandas" else None


def column_names(data: Any) -> list[str | int] | None:
    """Those of a frame, or of one of pandas' rows, as strings and integers."""
    if _library(data) == "pandas":
        names = data.axes[-1].tolist()
    elif _library(data) == "polars":
        return list(data.columns)
    elif (frame := as_frame(data)) is not None:
        names = frame.columns
    else:
        return None
    return [name if type(name) is int else str(name) for name in names]


def frame_values(data: Any) -> NDArray[Any] | None:
    """A frame's numbers, with NaN in the gaps, or None if this is no frame."""
    if _library(data) == "pandas":
        return _pandas_values(data) if data.ndim == 2 else None
    if _library(data) == "polars" and data.width:
        kinds: set[Any] = set(map(type, data.dtypes))
        if all(kind.is_float() or kind.is_integer() for kind in kinds):
            return np.asarray(data.to_numpy())
    if (frame := as_frame(data)) is None:
        return None
    if frame.implementation.is_pandas_like():
        return _pandas_values(frame.to_native())
    nw = _narwhals()
    for name, dtype in frame.schema.items():
        if dtype.is_float() or dtype.is_integer():
            continue
        if not dtype.is_numeric() and dtype != nw.Boolean:
            raise _not_numbers(name, dtype)
        if dtype.is_numeric() or frame.get_column(name).null_count():  # or NumPy would get objects
            frame = frame.with_columns(frame.get_column(name).cast(nw.Float64))
    return np.asarray(frame.to_numpy()) if frame.columns else np.empty(frame.shape)


def _pandas_values(frame: Any) -> NDArray[Any]:
    """Without a type to aim for, pandas boxes a mix of booleans and numbers as objects."""
    dtypes = frame.dtypes.tolist()
    for at, dtype in enumerate(dtypes):
        if dtype.kind not in "biuf":
            if dtype != np.object_:
                raise _not_numbers(column_names(frame)[at], dtype)  # type: ignore[index]
            for kind in set(map(type, frame.iloc[:, at].tolist())):
                if issubclass(kind, str | bytes | np.datetime64) or not (
                    hasattr(kind, "__float__") or kind.__name__ in ("NoneType", "NAType")
                ):
                    raise _not_numbers(column_names(frame)[at], kind.__name__)  # type: ignore[index]
    if any(dtype.kind == "O" for dtype in dtypes):
        return np.asarray(frame.to_numpy(object, na_value=np.nan))
    single = all(dtype == np.float32 for dtype in dtypes)
    return np.asarray(frame.to_numpy(np.float32 if single else np.float64, na_value=np.nan))


def _not_numbers(name: Any, kind: Any) -> ValueError:
    return ValueError(
        f"column {name!r} holds {kind}, not numbers: encode or drop it, or use TableClassifier, "
        "which takes columns of any type"
    )


def _library(data: Any) -> str | None:
    """Two libraries are read without a wrapper, which costs more than a small frame does."""
    if type(data) not in _LIBRARIES:
        found = None
        if not (isinstance(data, PLAIN) or is_sparse(data)):
            nw = _narwhals()
            is_a = nw.dependencies
            if isinstance(data, nw.DataFrame | nw.LazyFrame | nw.Series):
                found = None
            elif is_a.is_pandas_like_dataframe(data) or is_a.is_pandas_like_series(data):
                found = "pandas"
            elif is_a.is_polars_dataframe(data):
                found = "polars"
        _LIBRARIES[type(data)] = found
    return _LIBRARIES[type(data)]


def _wrapped(data: Any) -> Any:
    if isinstance(data, PLAIN) or is_sparse(data):
        return None
    nw = _narwhals()
    if arrow := nw.dependencies.get_pyarrow():  # narwhals knows only the chunked kinds
        if isinstance(data, arrow.Array):
            data = arrow.chunked_array([data])
        elif isinstance(data, arrow.RecordBatch):
            data = arrow.Table.from_batches([data])
    found = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(found, nw.LazyFrame):
        raise TypeError(f"this {type(data).__name__} is lazy: collect or compute it first")
    return found


@cache
def _narwhals() -> Any:
    import narwhals

    return narwhals
