"""Writes `predict`'s columns: to standard output, or to a CSV or Parquet file."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.terminal import escaped, write
from perceptron._common.archive import replacing
from perceptron._io.options import unique_names

DELIMITERS = {".csv": ",", ".tsv": "\t"}
FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＝＋－＠](?![\d.]*(?:(?<=\d)[eE][-+]?\d+)?\Z)|\s*[=@]")


class Named(NamedTuple):
    """A column of labels, as places in `names`. -1 is no label, and a list is several."""

    names: list[str]
    numbered: bool
    codes: NDArray[Any] | list[list[int]]


Column = tuple[str, Any]  # A name, and a `Named`, an array of floats or an Arrow array.
Writer = Callable[[Sequence[Column]], bool]  # It returns whether more rows are wanted.


def output_format(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    if extension not in (*DELIMITERS, ".parquet"):
        raise ValueError(f"{path} must end in .csv, .tsv or .parquet")
    return extension


@contextmanager
def open_output(path: str | None, separator: str) -> Iterator[Writer]:
    """A file replaces `path` only once it is whole. `separator` joins several labels."""
    if path is None:
        yield _Text(escaped, separator).print
        return
    with replacing(path) as file:
        if output_format(path) == ".parquet":
            with _parquet_writer(file) as writer:
                yield writer
        else:
            yield _csv_writer(file, DELIMITERS[output_format(path)], separator)


class _Text:
    """Turns columns into strings. Text from files and models passes through `make_safe`."""

    def __init__(self, make_safe: Callable[[str], str], separator: str) -> None:
        self._make_safe, self._separator = make_safe, separator
        self._labels: NDArray[Any] | None = None

    def rows(self, columns: Sequence[Column]) -> Iterator[tuple[str, ...]]:
        return zip(*(self._strings(cells) for _, cells in columns), strict=True)

    def print(self, columns: Sequence[Column]) -> bool:
        is_alone = len(columns) == 1
        lines = self._strings(columns[0][1]) if is_alone else [*map("\t".join, self.rows(columns))]
        return write("\n".join([*lines, ""]))

    def _strings(self, cells: Any) -> list[str]:
        if isinstance(cells, np.ndarray):
            return [f"{number:.6g}" if number == number else "" for number in cells.tolist()]
        if not isinstance(cells, Named):
            return [
                "" if cell is None else self._make_safe(str(cell)) for cell in cells.to_pylist()
            ]
        if isinstance(cells.codes, list):
            join = self._separator.join
            return [
                self._make_safe(join([cells.names[code] for code in row])) for row in cells.codes
            ]
        if self._labels is None:
            self._labels = np.array([*map(self._make_safe, cells.names), ""], object)
        return self._labels[cells.codes].tolist()  # type: ignore[no-any-return]


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. Numbers need none."""
    return "'" + cell if not cell[:1].isalnum() and FORMULA.match(cell) else cell


def _csv_writer(file: Any, delimiter: str, separator: str) -> Writer:
    import csv

    text = _Text(as_text, separator)

    def write_rows(columns: Sequence[Column]) -> bool:
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=delimiter)
        if not file.tell():
            writer.writerow(map(as_text, unique_names([name for name, _ in columns])))
        writer.writerows(text.rows(columns))
        file.write(buffer.getvalue().encode(errors="replace"))
        return True

    return write_rows


@contextmanager
def _parquet_writer(file: Any) -> Iterator[Writer]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    writers: list[Any] = []

    def as_arrow(cells: Any) -> Any:
        if not isinstance(cells, Named):
            return (
                pa.array(cells, pa.float64(), from_pandas=True)
                if isinstance(cells, np.ndarray)
                else cells
            )
        names = pa.array(cells.names, pa.string())
        if cells.numbered:
            names = names.cast(pa.int64() if all(map(_is_whole, cells.names)) else pa.float64())
        if isinstance(cells.codes, list):
            lists = pa.array(cells.codes, pa.list_(pa.int32()))
            return pa.ListArray.from_arrays(lists.offsets, names.take(lists.values))
        return names.take(pa.array(cells.codes, mask=cells.codes < 0))

    def write_rows(columns: Sequence[Column]) -> bool:
        names = unique_names([name for name, _ in columns])
        table = pa.table([as_arrow(cells) for _, cells in columns], names)
        if not writers:
            writers.append(ParquetWriter(file, table.schema))
        writers[0].write_table(table)
        return True

    try:
        yield write_rows
    finally:
        for writer in writers:
            writer.close()


def _is_whole(name: str) -> bool:
    return name.removeprefix("-").isdigit()
