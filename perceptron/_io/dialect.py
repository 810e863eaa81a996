"""Finds how a table separates and quotes its cells, and writes its numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from perceptron._io.source import MAX_LINE, SAMPLE_LINES

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = "\t;|,"  # The later ones are likelier to occur inside a cell.
MOST_TITLE_LINES = 20
DETECTED_SIZE = 1 << 15


class Dialect(NamedTuple):
    delimiter: str
    quote: str  # Empty for none.
    escape: str = ""

    def reader(self, lines: Iterable[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        if self.quote:  # Strict reading would refuse the spaces after a closing quote.
            quote, delimiter = re.escape(self.quote), re.escape(self.delimiter)
            spaces = re.compile(rf"{quote}(?<![\\{quote}]{quote}) +(?=[{delimiter}\n])")
            lines = map(partial(spaces.sub, lambda _: self.quote), lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=True,
            strict=True,
        )


def find_dialect(sample: str, delimiter: str | None, quote: str | None) -> Dialect:
    """Fill in whichever of `delimiter` and `quote` is None."""
    marks, lines = delimiter or DELIMITERS, _lines(sample)
    outside_quotes = _lines(re.sub(r'"[^"]*"', "x", sample).partition('"')[0].rpartition("\n")[0])
    start, _, likeliest = min(
        (min(_even_from(lines, mark), _even_from(outside_quotes, mark)), rank, mark)
        for rank, mark in enumerate(marks)
    )
    delimiter = delimiter or (likeliest if start < MOST_TITLE_LINES else _detect(lines))
    if quote is not None:
        return Dialect(delimiter, quote)

    # Tab-separated files are mostly written with no regard to quotes, one row a line.
    spanning = delimiter != "\t" or _even_from(lines, "\t") >= MOST_TITLE_LINES
    for quote in "\"'":
        if _quotes_whole_cells(sample, delimiter, quote, spanning):
            return Dialect(delimiter, quote)
    if '\\"' in sample:
        without_escapes = re.sub(r"\\.", "x", sample)
        if _quotes_whole_cells(without_escapes, delimiter, '"', spanning):
            return Dialect(delimiter, '"', "\\")
    return Dialect(delimiter, "" if delimiter == "\t" else '"')


def _lines(sample: str) -> list[str]:
    return [line for line in sample.split("\n") if line.strip(" ")]


def _even_from(lines: list[str], mark: str) -> int:
    """Return the line from which all have `mark` equally often, if that is most of them."""
    counts = [line.count(mark) for line in lines]
    if not counts or not counts[-1]:
        return MOST_TITLE_LINES
    start = max((i + 1 for i, count in enumerate(counts) if count != counts[-1]), default=0)
    return start if 2 * start < len(counts) else MOST_TITLE_LINES


def _detect(lines: list[str]) -> str:
    """Return the delimiter of a table with uneven lines."""
    import clevercsv  # This takes longer than training on a small file does.

    # Long lines lose their middles, so that a sample of any table holds many rows.
    keep = DETECTED_SIZE // SAMPLE_LINES
    short = [
        line if len(line) <= keep else line[: keep // 2] + line[-keep // 2 :] for line in lines
    ]
    sample = "\n".join(short)[:DETECTED_SIZE].replace("\0", " ")
    found = clevercsv.Detector().detect(sample, delimiters=DELIMITERS)
    return found.delimiter if found and found.delimiter else ","


def _quotes_whole_cells(sample: str, delimiter: str, quote: str, spanning: bool) -> bool:
    """Tell whether `quote` occurs, and only as a CSV writer would have put it."""
    if quote not in sample:
        return False
    edge = re.escape(delimiter) + r"\n"
    inside = f"[^{quote}]" if spanning else rf"[^{quote}\n]"
    cell = rf"(?<![^{edge}]) *+{quote}(?:{inside}++|{quote}{quote})*+{quote} *(?=[{edge}])"
    *between, last = re.split(cell, sample)
    # The sample may end inside a cell that spans lines.
    stray = sum(part.count(quote) for part in between) + (not spanning and quote in last)
    return bool(between) and not stray


def find_decimal(cells: Iterable[str], delimiter: str) -> str | None:
    """Return the decimal mark of some numbers, "" if they have none, and None if in doubt."""
    marked = list(islice((cell for cell in cells if "," in cell or "." in cell), 1000))
    # In 1,234 the comma may set off thousands, and so may a point where semicolons separate.
    grouped = re.compile(r"[-+]?[1-9]\d{0,2}" + ("[.,]" if delimiter == ";" else ",") + r"\d{3}")
    clear = Counter(
        max(".,", key=cell.rfind) for cell in marked if not grouped.fullmatch(cell)
    ).most_common(1)
    return clear[0][0] if clear else None if marked else ""
