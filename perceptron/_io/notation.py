"""Settles a table's decimal mark and the order of its dates, which no cell tells alone."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from perceptron._io import spelling
from perceptron._io.columns import ColumnError
from perceptron._io.header import Column
from perceptron._io.options import Kind, Layout
from perceptron._io.source import shown

DATES = "pass --dates day-first or --dates month-first"

Kinds = Mapping[Column, Kind | None]


def sample_of(kinds: Kinds, kind: Kind) -> Iterable[str]:
    """The sampled values of all columns of a kind, each column in turn."""
    values = (column.values for column, its in kinds.items() if its == kind)
    return (cell for cells in zip_longest(*values) for cell in cells if cell)


def decimal_mark(kinds: Kinds, delimiter: str | None, saved: Layout) -> str:
    """Return "" if nothing tells, so that a later 1,250 is refused and not guessed at."""
    mark, ambiguous = spelling.find_decimal(sample_of(kinds, "number"))
    is_like_saved = saved.delimiter == delimiter or (
        saved.decimal in ambiguous[0] if ambiguous else delimiter != ","
    )
    if mark or (saved.format == "table" and is_like_saved):
        return mark or saved.decimal
    if delimiter == ",":  # Those who write 1,5 seldom part their cells with commas.
        return "."
    for cell in ambiguous:
        if "," in cell or delimiter == ";":
            raise ColumnError(ambiguous_number(next(c for c in kinds if cell in c.values), cell))
    return "." if ambiguous else ""


def ambiguous_number(column: Column, cell: str) -> str:
    fault = f"{shown(cell)} in {column} may have decimals or thousands"
    return f"{fault}; pass --decimal with the decimal mark"


def ambiguous_dates(column: Column) -> str:
    return f"the dates in {column} may start with the day or with the month; {DATES}"
