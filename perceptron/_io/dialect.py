"""Guesses how a table separates and quotes its cells, and reads rows with the standard `csv`."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from perceptron._io.header import Record
from perceptron._io.options import Dialect, Trained
from perceptron._io.source import MAX_LINE

DELIMITERS = "\t;|, "  # The later ones are likelier to occur inside a cell.
GUESSED_LINES = 200
EVEN_SHARE = 0.5  # More of the lines than this must have a delimiter equally often.
EVEN_SPACES = 0.9  # Texts have spaces too, so spaces need more.
BEFORE_QUOTE = "\t;|, \n"


def guess_dialect(sample: str, given: Dialect, model: Trained | None) -> Dialect:
    """Fill in the delimiter and the quote. Tabs with no quote in sight leave the quote open."""
    head = "\n".join(sample.split("\n", GUESSED_LINES)[:GUESSED_LINES])
    # The head may end inside a quoted cell.
    cell = r"(?<![^{0}]){1}(?:[^{1}]++|{1}{1})*+(?:{1}|\Z)"
    quotes = [re.escape(quote) for quote in "\"'" if quote in head]
    texts = [head, *(re.sub(cell.format(BEFORE_QUOTE, quote), "x", head) for quote in quotes)]
    remembered = model.layout.delimiter if model else ""
    marks = remembered.strip(", ") + DELIMITERS  # A comma or a space may be part of a cell.
    if model and remembered != " " and (model.takes == "text" or len(model.layout.features) == 1):
        marks = marks.replace(" ", "")
    evenness = {mark: max(_evenness(text, mark) for text in texts) for mark in marks}
    if evenness.get(" ", 1) < EVEN_SPACES:
        del evenness[" "]
    best = max(evenness, key=evenness.__getitem__)
    if evenness[best] <= EVEN_SHARE:
        lines = [line for line in texts[-1].split("\n") if line.strip()]
        everywhere = (m for m in evenness if m != " " and all(m in line for line in lines))
        best = next(everywhere, remembered.strip() or ",")
    dialect = given._replace(delimiter=given.delimiter or best)
    return guess_quote(sample, dialect) if dialect.quote is None else dialect


def _evenness(text: str, mark: str) -> float:
    """The share of the lines that have `mark` as often as most do."""
    lines = [line for line in text.split("\n") if line.strip(mark + " ")]
    lines = [line for line in lines if not line.startswith("# ")] or lines  # Leave out comments.
    counts = Counter(len(line.split()) - 1 if mark == " " else line.count(mark) for line in lines)
    return max((n / len(lines) for count, n in counts.items() if count), default=0)


def guess_quote(sample: str, dialect: Dialect) -> Dialect:
    delimiter = dialect.delimiter or ","
    # Tab-separated files are mostly written with no regard to quotes, one row a line.
    spanning = delimiter != "\t" or _evenness(sample, "\t") < 1
    for quote in "\"'":
        if quote in sample and _quotes_whole_cells(sample, delimiter, quote, spanning):
            return dialect._replace(quote=quote)
    if '\\"' in sample and _quotes_whole_cells(
        re.sub(r"\\.", "x", sample), delimiter, '"', spanning
    ):
        return dialect._replace(quote='"', escape="\\")
    return dialect._replace(quote='"' if delimiter != "\t" else "" if '"' in sample else None)


def _quotes_whole_cells(sample: str, delimiter: str, quote: str, spanning: bool) -> bool:
    """Tell whether `quote` occurs, and only as a CSV writer would have put it."""
    edge = re.escape(delimiter) + r"\n"
    inside = f"[^{quote}]" if spanning else rf"[^{quote}\n]"
    cell = rf"(?<![^{edge}]) *+{quote}(?:{inside}++|{quote}{quote})*+{quote} *(?=[{edge}])"
    *between, last = re.split(cell, sample)
    # The sample may end inside a cell that spans lines.
    stray = sum(part.count(quote) for part in between) + (not spanning and quote in last)
    return bool(between) and not stray


class BadQuote(Exception):
    """Its argument is the line on which the row starts."""


def records(text: str, first: int, dialect: Dialect) -> Iterator[Record]:
    """Yield each row that is not empty, with the spaces around its cells removed."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    delimiter, quote = dialect.delimiter or ",", dialect.quote or None
    if quote and quote + " " in text and delimiter != " ":  # `csv` would refuse these spaces.
        mark, edge = re.escape(quote), re.escape(delimiter)
        text = re.sub(rf"({mark}(?<![\\{mark}]{mark})) +(?=[{edge}\n])", r"\1", text)
    lines = [line + "\n" for line in text.split("\n")[:-1]]
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quotechar=quote,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        escapechar=dialect.escape or None,
        skipinitialspace=True,
        strict=True,
    )
    done = 0
    try:
        for cells in reader:
            # In a table of one column, CSV writers mark an empty cell with a pair of quotes.
            if any(cells := list(map(str.strip, cells))) or lines[done] == f"{quote}{quote}\n":
                yield Record(first + done, cells)
            done = reader.line_num
    except csv.Error:
        raise BadQuote(first + done) from None
