"""Reads any frame or 2-D array a column, and a run of rows, at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from perceptron._data.frames import as_frame, is_sparse

Selection: TypeAlias = NDArray[np.int64] | None  # rising row numbers, or None for all rows

PIECE = 1 << 17  # rows


class Cells(NamedTuple):
    """Some cells of one column, in one of two forms.

    The kinds "number", "boolean" and "date" have float64 values, with NaN for a gap and dates as
    seconds since 1970. For the kind "string", the values are places among the distinct `strings`,
    and a gap is the empty string.
    """

    kind: str
    values: NDArray[Any]
    strings: Sequence[str] = ()
    counts: Any = None  # the strings' n-grams, if they have been counted already


class Source:
    """One column of a frame."""

    def __init__(self, name: str, data: Any) -> None:
        self.name = name
        self.categorical = isinstance(getattr(data, "type", None), pa.DictionaryType)
        self._data = data

    def pieces(self, rows: Selection = None) -> Iterator[Cells]:
        """The cells of these rows, converted a piece at a time."""
        return map(self._convert, self._slices(rows))

    def sample(self, rows: Selection) -> Cells:
        """The cells of these rows, together."""
        parts = list(self._slices(rows))
        if len(parts) == 1:
            return self._convert(parts[0])
        if isinstance(self._data, np.ndarray):
            return self._convert(np.concatenate(parts))
        chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part])]
        return self._convert(pa.chunked_array(chunks, self._data.type))

    def _slices(self, rows: Selection) -> Iterator[Any]:
        if rows is None and len(self._data) <= PIECE:
            yield self._data
            return
        for start in range(0, len(self._data), PIECE):
            piece = self._data[start : start + PIECE]
            if rows is not None:
                first, last = np.searchsorted(rows, [start, start + PIECE])
                piece = piece.take(rows[first:last] - start)
            yield piece

    def _convert(self, data: Any) -> Cells:
        try:
            return _from_numpy(data) if isinstance(data, np.ndarray) else _from_arrow(data)
        except (pa.ArrowException, TypeError) as error:
            raise ValueError(
                f"column {self.name!r} cannot be read: {error}. Convert it, or leave it out with "
                f"column_types={{{self.name!r}: 'ignore'}}"
            ) from None


class Frame:
    """Columns by position. Those of an array are called x0, x1 and so on."""

    def __init__(self, X: Any) -> None:
        if is_sparse(X):
            raise TypeError("X is a sparse matrix, not a table: use Perceptron for sparse data")
        self._frame, self._array = as_frame(X), None
        self.named = self._frame is not None
        if self.named:
            self._labels, self.n_rows = self._frame.columns, len(self._frame)
            self._pandas = (
                self._frame.to_native() if self._frame.implementation.is_pandas() else None
            )
            self.names = [str(label) for label in self._labels]
            for name, count in Counter(self.names).most_common(1):
                if count > 1:
                    raise ValueError(f"X has {count} columns named {name!r}")
        else:
            self._array = _as_matrix(X)
            self.n_rows, width = self._array.shape
            self.names = [f"x{place}" for place in range(width)]

    def column(self, place: int, name: str) -> Source:
        """The column at this place, to be called `name` in errors."""
        if self._array is not None:
            return Source(name, _plain(self._array[:, place]))
        if self._pandas is not None:  # for a small frame, narwhals' wrapper is most of the cost
            series = self._pandas[self._labels[place]]
            if isinstance(series.dtype, np.dtype):
                return Source(name, _plain(series.to_numpy()))
        else:
            series = self._frame.get_column(self._labels[place])
            if isinstance(series.to_native(), pa.ChunkedArray):  # `to_arrow` would copy it
                return Source(name, series.to_native())
        try:
            array = (
                series.to_arrow()
                if self._pandas is None
                else pa.array(series.array, from_pandas=True)
            )
        except (pa.ArrowException, TypeError):  # such as pandas' sparse columns
            array = None
        if array is None or _is_opaque(array.type):
            array = _plain(series.to_numpy())
        return Source(name, array)


def _as_matrix(X: Any) -> NDArray[Any]:
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim != 2:
        raise ValueError(
            f"X must be a data frame or a 2-D array, but has shape {array.shape}. "
            "Reshape your data: [x] is one row, and x.reshape(-1, 1) one column"
        )
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported: X must hold real numbers")
    if type(X) is not np.ndarray and np.ma.is_masked(X):
        return np.where(X.mask, np.nan if array.dtype.kind in "iuf" else None, array)  # type: ignore[arg-type]
    return array


def _plain(array: NDArray[Any]) -> Any:
    """Numbers and times as they are, and anything else as Arrow sees it."""
    if array.dtype.kind in "biufmM":
        return array
    with suppress(pa.ArrowException, OverflowError, UnicodeError):  # cells of several types
        found = pa.array(array, from_pandas=True)
        if not _is_opaque(found.type):
            return found
    return pa.array([as_string(cell) for cell in array.tolist()], pa.large_string())


def _is_opaque(held: Any) -> bool:
    """Such as intervals, periods and UUIDs, which are read as they print."""
    held = held.value_type if pa.types.is_dictionary(held) else held
    return isinstance(held, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(held)


def as_string(cell: Any) -> str:
    """Any one cell as a string, which is empty for a gap."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if not isinstance(cell, str):
        return "" if is_gap(cell) else str(cell)
    text: str = cell.strip()
    return text if text.isascii() else normalize("NFC", text.encode(errors="replace").decode())


def is_gap(cell: Any) -> bool:
    """Whether a cell is None, NaN, NaT or pandas' NA."""
    if cell is None or type(cell).__name__ == "NAType":
        return True
    unequal = cell != cell  # for an array, another array
    return unequal is True or unequal is np.True_


def _from_numpy(array: NDArray[Any]) -> Cells:
    kind = array.dtype.kind
    if kind == "M":
        return Cells("date", (array.astype("M8[s]") - np.datetime64(0, "s")) / _SECOND)
    if kind == "m":
        return Cells("number", array / _SECOND)
    if kind not in "biuf":
        raise TypeError(f"it holds {array.dtype}")
    return Cells("boolean" if kind == "b" else "number", np.require(array, np.float64, ["C", "A"]))


def _from_arrow(array: Any) -> Cells:
    types, held = pa.types, array.type
    if types.is_dictionary(held):  # its dictionary may list values that no row has
        return _from_arrow(array.cast(held.value_type))
    if held in _STRINGS:
        encoded = array.dictionary_encode("encode")
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        strings = [text.strip() if text else "" for text in encoded.dictionary.to_pylist()]
        if not "".join(strings).isascii():
            strings = [normalize("NFC", text) for text in strings]
        return Cells("string", encoded.indices.to_numpy(), strings)
    if held in _LIKE_STRINGS:
        return _from_arrow(array.cast(pa.large_string()))
    if types.is_boolean(held) or types.is_decimal(held) or types.is_null(held):
        numbers = _from_arrow(array.cast(pa.float64(), safe=False)).values
        return Cells("boolean" if types.is_boolean(held) else "number", numbers)
    if types.is_time(held):  # as on the first day of 1970
        microseconds = array.cast(pa.time64("us"), safe=False).cast(pa.int64())
        return Cells("date", np.floor(_from_arrow(microseconds).values / 1e6))
    if not types.is_primitive(held):
        raise TypeError(f"it holds {held}")
    return _from_numpy(array.to_numpy(zero_copy_only=False))


_SECOND = np.timedelta64(1, "s")
_STRINGS = (pa.large_string(), pa.string())
_LIKE_STRINGS = (pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())
