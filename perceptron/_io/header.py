"""Finds where a table's rows begin, and describes its columns from a sample of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

from perceptron._io.options import GAPS, Kind
from perceptron._io.source import Source, shown

LABEL_NAMES = ("label", "labels", "class", "target")
COMMON_NAMES = (*LABEL_NAMES, "category", "sentiment", "intent", "text", "sentence", "message")
# Numbers, dates and times, however they are spelled.
NUMBER_LIKE = re.compile(r"[-+(−$€£]*[.,]?\d[-\d.,:/\sT]*+(?:[eE][-+]?\d+)?[)%€Z]?")
NAME_LIKE = re.compile(r"[^\W\d]\w{0,23}(?:[ ./-]\w{1,12}){0,2}")
MAX_TITLE_LINES = 20
MAX_SAMPLE_CELLS = 1 << 21
VOTERS = 100  # The values that decide what a column mostly holds.
LABEL_VARIETY, LABEL_LENGTH = 0.7, 50  # The most different values a cell, and their mean length.
NAME_LENGTH = 0.6  # A column's name is shorter than this share of its texts.
RARE_LABEL = 0.05  # A chance of a label of its own that is too low for a row.
FEW_ROWS, ENOUGH_ROWS = 6, 20  # Above this many rows, a new label is suspect; then it is telling.
COUNTED_COLUMNS = 8  # This many cells that count 1, 2, 3 are the numbers of the columns.


class Record(NamedTuple):
    line: int
    cells: list[str]


def name_key(name: str) -> str:
    """Return what is left of a column's name without letter case and odd spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Column:
    def __init__(self, index: int, name: str, cells: Sequence[str]) -> None:
        self.index, self.name = index, name
        self.values = Counter(filter(None, cells))
        self.count = self.values.total()
        self.filled = self.count / max(1, len(cells))
        self.kind: Kind | None = None  # Until it is known.
        self.nested = False  # Whether it holds lists or objects.

    def __str__(self) -> str:
        return f"column {self.index + 1}" + (f" ({shown(self.name)})" if self.name else "")

    @cached_property
    def numeric(self) -> bool:
        return self.mostly(NUMBER_LIKE.fullmatch)

    @cached_property
    def wordy(self) -> bool:
        return not self.numeric and self.mostly(lambda value: " " in value)

    @cached_property
    def length(self) -> float:
        return sum(len(value) * n for value, n in self.values.items()) / max(1, self.count)

    @cached_property
    def repeating(self) -> bool:
        """Whether the values are short and come again and again, as labels do."""
        return 0 < len(self.values) <= LABEL_VARIETY * self.count and self.length <= LABEL_LENGTH

    def mostly(self, holds: Callable[[str], object]) -> bool:
        """Whether something holds for at least half the cells."""
        votes = [n if holds(value) else -n for value, n in islice(self.values.items(), VOTERS)]
        return bool(votes) and sum(votes) >= 0


def describe_columns(names: list[str] | None, body: list[Record]) -> list[Column]:
    """Return a column for each name or, without names, for each cell of a typical row."""
    if names is None:
        widths = Counter(len(record.cells) for record in body)
        names = [""] * max(widths, key=widths.__getitem__, default=0)
    rows = (record.cells[: len(names)] for record in body[: MAX_SAMPLE_CELLS // (len(names) or 1)])
    return [
        Column(index, name, cells)
        for index, (name, *cells) in enumerate(zip_longest(names, *rows, fillvalue=""))
    ]


def mend_spaced_header(records: list[Record]) -> None:
    """Between spaces, NumPy writes `#` before a header, and R gives its row names no name."""
    width = len(records[-1].cells)
    comments = list(takewhile(lambda row: row.cells[0] == "#", records[:-1]))
    for row in comments:
        is_header = row is comments[-1] and len(row.cells) == width + 1
        if len(row.cells) != width or row is not comments[-1]:
            row.cells[:] = row.cells[1:] if is_header else [" ".join(row.cells)]
    first, *body = records
    if body and len(first.cells) + 1 == width and body[0].cells[0] == "1" and not comments:
        first.cells[:0] = [""] * all(map(_is_word, first.cells))


def find_header(
    source: Source,
    records: list[Record],
    header: bool | None,
    names: Sequence[str],
    classes: Collection[str],
) -> tuple[int, bool]:
    """Return how many records are a title, and whether the next is a header.

    `names` are column names to expect, and `classes` the labels of a trained model.
    """
    if header is False:
        return 0, False
    columns = describe_columns(None, records)
    counting = [str(i) for i in range(len(columns) + 1)]
    unnamed_frame = ["", *counting[:-2]]  # The header that pandas gives it.
    if len(columns) >= COUNTED_COLUMNS and records[0].cells in (counting[1:], counting[:-1]):
        return 0, True
    top: list[list[str]] = []  # What comes before the first row that is surely data.
    for _, cells in records[:MAX_TITLE_LINES]:
        if len(cells) > 2 and cells == unnamed_frame and columns[0].mostly(str.isdigit):
            return len(top), True
        is_data = _has_label(cells, columns, classes, records) and _count_names(cells, names) < 2
        may_be_title = len(cells) == 1 < len(columns)
        if not may_be_title and (is_data or _has_numbers(cells, columns, names)):
            break
        top.append(cells)
    wide = sum(column.filled > 0.5 for column in columns) > 1
    familiar = [
        _count_names(cells, names) if (sum(map(bool, cells)) > 1 if wide else i == 0) else 0
        for i, cells in enumerate(top)
    ]
    if any(familiar):
        return max((n, sum(map(bool, top[i])), i) for i, n in enumerate(familiar))[2], True

    def is_marked(i: int) -> bool:
        set_apart = i + 1 < len(records) and records[i + 1].line > records[i].line + 1
        return set_apart or records[i].cells[0].startswith(("#", "sep="))

    needed = [column.index for column in columns[1:] if column.filled > 0.5] or [0]
    whole = [
        i
        for i, (_, cells) in enumerate(records[: len(top) + 1])
        if len(cells) > needed[-1] and all(cells[index] for index in needed)
    ]
    # A title with a delimiter in it can be as wide as the table.
    unmarked = [i for i in whole[:2] if not is_marked(i)]
    for i in unmarked[:1] + whole[:1]:
        if header or _is_header(source, records[i:], classes):
            return i, True
    if header:
        return 0, True

    # Without a header below it, a short line may as well be a broken row. Only marked ones go.
    above = range(whole[0] if whole else 0)
    n_titles = max((i + 1 for i in above if is_marked(i)), default=0)
    if n_titles < len(above) and _is_word(top[n_titles][0]) and not any(top[n_titles][1:]):
        fault = f"{shown(top[n_titles][0])} is no whole row; remove it, or pass --no-header"
        raise source.error(fault, records[n_titles].line)
    return n_titles, False


def _count_names(cells: list[str], names: Sequence[str]) -> int:
    """Count the cells that are likely column names. Numbers count only as a model's names."""
    filled = set(filter(None, cells))
    if len(cells) > 2 and cells == [name for name in names if name in filled]:
        return len(cells)
    expected = {name_key(name) for name in (*COMMON_NAMES, *names) if _is_word(name)}
    return len(expected.intersection(map(name_key, filled)))


def _is_word(cell: str) -> bool:
    return cell not in GAPS and not NUMBER_LIKE.fullmatch(cell)


def _has_label(
    cells: list[str], columns: list[Column], classes: Collection[str], records: list[Record]
) -> bool:
    """Tell whether a row has a class in it, or a word that others have as their label."""
    copies = sum(record.cells == cells for record in records)
    return any(
        cell in classes or (column.repeating and column.values[cell] > copies)
        for cell, column in zip(cells, columns, strict=False)
        if _is_word(cell)
    )


def _has_numbers(cells: list[str], columns: list[Column], names: Sequence[str]) -> bool:
    """Tell whether a row has numbers wherever others do, and is no header like `0,1,label`."""
    numbers = [cell for cell, column in zip(cells, columns, strict=False) if column.numeric]
    is_header = len(cells) > 2 and _count_names(cells, names)
    return any(map(NUMBER_LIKE.fullmatch, numbers)) and not (
        is_header or any(map(_is_word, numbers))
    )


def _is_header(source: Source, records: list[Record], classes: Collection[str]) -> bool:
    """Judge a first row that has no familiar name in it against the rows below."""
    (line, cells), *body = records
    pairs = list(zip(cells, describe_columns(None, body), strict=False))
    over_numbers = [_is_word(cell) for cell, column in pairs if cell and column.numeric]
    over_words = [(cell, c) for cell, c in pairs if c.filled > 0.5 and not c.numeric]
    if any(cell in classes or (c.repeating and cell in c.values) for cell, c in over_words):
        return False
    if over_numbers and all(over_numbers):
        return True

    # The share of labels that occur once is the chance that a row has a label of its own.
    singles = [[*c.values.values()].count(1) / c.count for _, c in over_words if c.repeating]
    chance = min(singles, default=1)
    is_new = chance == 0 and not classes
    surely_new = is_new and len(body) >= ENOUGH_ROWS
    like_names = all(
        NAME_LIKE.fullmatch(cell)
        and (surely_new or " " not in cell)
        and (column.repeating or len(cell) < NAME_LENGTH * column.length)
        for cell, column in over_words
    )
    if chance <= RARE_LABEL and like_names and (any(over_numbers) or not over_numbers):
        return True
    if (
        surely_new
        or (
            is_new
            and len(body) >= FEW_ROWS
            and all(NAME_LIKE.fullmatch(cell) for cell, _ in over_words)
        )
        or (like_names and any(column.wordy for _, column in over_words))
        or 2 * sum(over_numbers) > len(over_numbers)
        or (len(cells) > 3 and cells[:-1] == [str(i) for i in range(len(cells) - 1)])
    ):
        raise source.error(
            f"{shown(', '.join(cells))} may be a header or a row; pass --header or --no-header",
            line,
        )
    return False
