"""Fields: ways of giving each cell of a column a small code. Code 0 is always a gap."""

import sys
from bisect import bisect_right
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._features.table import binning
from perceptron._features.table.frames import Cells

CodeArray: TypeAlias = NDArray[np.unsignedinteger[Any]]
Levels: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.float64]

GAP, OTHER = "missing", "(other)"
SET = 2  # the code of a flag that is 1 or true
DATE_PARTS = {"weekday": binning.WEEKDAY, "time": binning.MINUTE, "month": binning.MONTH}
UNITS = ("real", "whole", "boolean", "date", *DATE_PARTS)
SPELLINGS = {
    "boolean": ("false", "true"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
}


class Bins:
    """Ranges of a number. `unit` is one of UNITS, and `ranks` places each bin from 0 to 1."""

    def __init__(self, column: str, unit: str, edges: Numbers, ranks: Numbers) -> None:
        self.unit, self.edges, self.ranks = unit, edges, ranks
        self.name = f"{column} {unit}" if unit in DATE_PARTS else column
        self.size = len(edges) + 2
        self._part, self._edges = DATE_PARTS.get(unit), edges.tolist()

    def encode(self, numbers: Numbers, out: CodeArray) -> None:
        if self._part:
            numbers = binning.date_parts(numbers, self._part)
        if self._edges:
            binning.find_codes(numbers, self.edges, False, out)
        else:
            out[:] = numbers == numbers

    def code(self, number: float) -> int:
        if self._part:
            number = binning.date_part(number, self._part)
        return bisect_right(self._edges, number) + 1 if number == number else 0

    def levels(self, n_levels: int, shift: float = 0.0) -> Levels:
        return binning.merge_bins(self.ranks, n_levels, shift)

    def condition(self, first: int, last: int) -> str:
        """What the codes from `first` to `last` have in common, such as "age 37-41"."""
        value = self.value(first, last)
        bare = first == 0 or value[0] in "<>" or "-" in value[1:] or " " in value
        return f"{self.name} {value}" if bare else f"{self.name} = {value}"

    def value(self, first: int, last: int) -> str:
        """The condition without the column's name."""
        if first == 0:
            return GAP
        low = self._edges[first - 2] if first > 1 else None
        high = self._edges[last - 1] if last < self.size - 1 else None
        whole = self.unit not in ("real", "date", "time")
        whole = whole and abs(high or 0) < 2**53
        if self.unit in SPELLINGS:
            low, high = low or 0, high or len(SPELLINGS[self.unit])
        if low is None:
            if high is None:
                return "not missing"
            return f"<= {spell(high - 1, self.unit)}" if whole else f"< {spell(high, self.unit)}"
        if high is None:
            return f">= {spell(low, self.unit)}"
        ends = spell(low, self.unit), spell(high - whole, self.unit)
        return (" to " if "-" in ends[0] else "-").join(dict.fromkeys(ends))


class Categories:
    """Each of the `known` values has a code, and the code after those is for any other."""

    known: Any

    def __init__(self, column: str, known: Any) -> None:
        self.name, self.known, self.size = column, known, len(known) + 2

    def code(self, value: Any) -> int:
        return self._codes.get(value, self.size - 1) if value == value else 0

    def levels(self, n_levels: int, shift: float = 0.0) -> Levels:
        return np.arange(self.size, dtype=np.uint32)

    def condition(self, first: int, last: int) -> str:
        return f"{self.name} = {self.value(first, last)}" if first else f"{self.name} {GAP}"

    def value(self, first: int, last: int) -> str:
        if not 0 < first < self.size - 1:
            return OTHER if first else GAP
        known = self.known[first - 1]
        return known if isinstance(known, str) else spell(known, "real")

    @cached_property
    def _codes(self) -> dict[Any, int]:
        known = self.known if isinstance(self.known, list) else self.known.tolist()
        return dict(zip(["", *known], range(self.size - 1), strict=True))


class Names(Categories):
    """Categories that are strings."""

    known: list[str]

    def encode(self, cells: Cells, out: CodeArray) -> None:
        find, other = self._codes.get, self.size - 1
        codes = np.array([find(string, other) for string in cells.strings], out.dtype)
        codes.take(cells.values, out=out, mode="clip")


class Values(Categories):
    """Categories that are numbers, in rising order."""

    known: Numbers

    def encode(self, numbers: Numbers, out: CodeArray) -> None:
        binning.find_codes(numbers, self.known, True, out)


class OneOf(Categories):
    """A category that came one-hot encoded: which of a run of flags is set, or 0 for none."""

    def __init__(self, flags: list["Field"]) -> None:
        super().__init__(f"{flags[0].name}..{flags[-1].name}", [flag.name for flag in flags])

    def condition(self, first: int, last: int) -> str:
        return self.value(first, last) if first else f"none of {self.name}"

    def value(self, first: int, last: int) -> str:
        return super().value(first, last) if first else "none"


Field: TypeAlias = Bins | Names | Values | OneOf


def spell(number: float, unit: str) -> str:
    """A number as a person would write it."""
    if not abs(number) < sys.float_info.max:
        return "inf" if number > 0 else "-inf"
    if unit in SPELLINGS:
        return SPELLINGS[unit][int(number) % len(SPELLINGS[unit])]
    if unit == "time":
        return "{:02}:{:02}".format(*divmod(int(number), 60))
    if unit == "date" and abs(number) < 1e18:
        return str(np.datetime64(int(number), "s")).replace("T", " ").removesuffix(" 00:00:00")
    return repr(float(number)).removesuffix(".0")
