"""`Column`: what has been learned about one column, and how it turns cells into codes."""

from collections.abc import Iterable, Sequence
from datetime import date, time
from functools import cached_property, partial
from math import nan
from numbers import Number
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.scratch import column_array
from perceptron._features.table.fields import CodeArray, Field, Names, Numbers, spell
from perceptron._features.table.frames import Cells, as_string
from perceptron._features.table.parsing import Parser, as_number, as_seconds
from perceptron._features.text.encoder import Counts, TextEncoder
from perceptron._features.text.threads import in_parts

USED = ("number", "code", "category", "boolean", "date", "text")
LEFT_OUT = ("id", "constant", "ignore")
HELD = {"date": "dates", "boolean": "booleans (true and false, or 1 and 0)"}


class Bag(NamedTuple):
    """The words of a text column: rows for its distinct texts, and which one each cell has."""

    rows: Counts
    chosen: NDArray[np.uint32]


Encoded: TypeAlias = tuple[list[CodeArray], Bag | None]


class Column:
    """A column's type and fields, and its text features if it has any.

    `gaps` lists the words that stand for a gap among its numbers or dates, beside the usual ones.
    `order` says how to read dates that are written with the year last.
    """

    def __init__(
        self,
        name: str,
        type: str,
        fields: Sequence[Field] = (),
        words: TextEncoder | None = None,
        gaps: Sequence[str] = (),
        order: str = "",
    ) -> None:
        self.name, self.type, self.fields, self.words, self.gaps = name, type, fields, words, gaps
        self.textual = words is not None or any(isinstance(field, Names) for field in fields)
        self.order = order
        self._parse: Parser = partial(as_seconds, order=order) if type == "date" else as_number
        self._ready: tuple[Any, ...] = () if self.textual or type == "date" else (float, bool)
        if type == "boolean":
            self._ready = (bool,)

    def encode(self, pieces: Iterable[Cells], n_rows: int, n_jobs: int | None) -> Encoded:
        """The codes of each field, in the narrowest type, and the counts of the words."""
        codes = [column_array(n_rows, np.min_scalar_type(field.size - 1)) for field in self.fields]
        chosen = column_array(n_rows if self.words else 0, np.dtype(np.uint32))
        start, n_texts, texts = 0, 0, []
        for cells in pieces:
            rows = slice(start, start + len(cells.values))
            read: Any = self._strings(cells) if self.textual else self.numbers(cells, start)
            for field, out in zip(self.fields, codes, strict=True):
                field.encode(read, out[rows])  # type: ignore[union-attr]
            if self.words:
                texts.append(read.counts or _count(self.words, read.strings, n_jobs))
                chosen[rows] = read.values + n_texts
                n_texts += len(read.strings)
            start = rows.stop
        return codes, Bag(Counts.stacked(texts), chosen) if self.words else None

    def read_one(self, cell: Any) -> Any:
        """One cell as this column's fields take it: a string, or else a number."""
        if type(cell) in self._ready:
            return cell
        if isinstance(cell, str) and self.textual:
            return as_string(cell)
        number = self._parse(cell)
        if number is None and not isinstance(cell, (str, Number, date, time, np.generic)):
            return self.read_one(as_string(cell))
        if number is None and isinstance(cell, str) and cell in self.gaps:
            return nan
        if number is None or (self.textual and number == number and not self._spellings):
            self._refuse(repr(cell))
        if self.type == "boolean" and number == number and number not in (0, 1):
            self._refuse(repr(cell))
        return self._spelled(number) if self.textual else number

    def numbers(self, cells: Cells, start: int = 0) -> Numbers:
        """The cells as numbers, or dates as seconds. `start` is the number of their first row."""
        numbers = self._as_numbers(cells, start)
        if self.type == "boolean" and cells.kind != "boolean":
            for row in np.flatnonzero((numbers != 0) & (numbers != 1) & (numbers == numbers))[:1]:
                self._refuse(f"{spell(numbers[row], 'real')} in row {start + row}")
        return numbers

    def _as_numbers(self, cells: Cells, start: int) -> Numbers:
        if cells.kind != "string":
            if (cells.kind == "date") != (self.type == "date"):
                self._require_gaps(cells)
            return cells.values
        parsed = list(map(self._parse, cells.strings))
        if None in parsed:
            for place, string in enumerate(cells.strings):
                if parsed[place] is None and string not in self.gaps:
                    self._refuse(f"{string!r} in row {start + np.argmax(cells.values == place)}")
        return np.array(parsed, np.float64).take(cells.values)

    def _strings(self, cells: Cells) -> Cells:
        """The cells as strings. Of "1", "2" and "3+", a later file may have only numbers."""
        if cells.kind == "string":
            return cells
        if cells.kind == "date" or not self._spellings:
            self._require_gaps(cells)
        numbers, places = np.unique(cells.values, return_inverse=True)
        return Cells("string", places, [self._spelled(number) for number in numbers.tolist()])

    def _spelled(self, number: float) -> str:
        return self._spellings.get(number) or spell(number, "real") if number == number else ""

    @cached_property
    def _spellings(self) -> dict[float, str]:
        """The categories that could be read as numbers."""
        names = [name for field in self.fields if isinstance(field, Names) for name in field.known]
        read = zip(map(as_number, names), names, strict=True)
        return {number: name for number, name in read if number is not None and number == number}

    def _require_gaps(self, cells: Cells) -> None:
        """A column of nothing but gaps has no kind of its own."""
        if not np.isnan(cells.values).all():
            self._refuse(f"{cells.kind}s")

    def _refuse(self, found: str) -> NoReturn:
        held = "strings" if self.textual else HELD.get(self.type, "numbers")
        raise ValueError(f"column {self.name!r} must hold {held}, but has {found:.200}")


def _count(words: TextEncoder, texts: Sequence[str], n_jobs: int | None) -> Counts:
    parts = in_parts(words.counters.count, tuple(texts), n_jobs)
    return Counts.stacked([Counts(*part) for part in parts])
