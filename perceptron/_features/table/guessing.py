"""Tells a column's type from a sample of its cells, and learns its fields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import TypeAlias

import numpy as np

from perceptron._features.table import binning
from perceptron._features.table.columns import Column
from perceptron._features.table.fields import DATE_PARTS, Bins, Field, Names, Numbers, Values
from perceptron._features.table.frames import Cells
from perceptron._features.table.parsing import TRUTHS, Parser, as_number, as_seconds, date_order
from perceptron._features.text import encoder

Rest: TypeAlias = Callable[[], Iterator[Cells]] | None  # all the cells, if there are more

N_BINS = 250  # about; with a gap's, their codes fit a byte
MAX_NGRAMS = 1 << 20  # of a text column
FEW = 32  # values
PROBE = 100  # distinct strings that show whether a column is worth parsing whole


def learn_column(
    name: str, cells: Cells, rest: Rest, declared: str | None, categorical: bool, n_jobs: int | None
) -> tuple[Column, Cells]:
    """The column, and the sample in the form that is quickest to encode."""
    gaps: Sequence[str] = ()
    order = date_order(cells.strings)
    if cells.kind == "string" and declared not in ("category", "text"):
        parsed, words = _parsed(cells, declared, order)
        if declared or not categorical or parsed.kind != "number":  # "1.1" is not version "1.10"
            cells, gaps = parsed, words
    if cells.kind == "string" and declared in (None, "category", "text"):
        return _from_strings(name, cells, rest, declared, n_jobs)
    if np.isnan(cells.values[:1]).all() and np.isnan(cells.values).all() and not rest:
        return Column(name, "constant"), cells
    if declared == "text" or (declared == "category" and cells.kind == "date"):
        raise ValueError(f"column {name!r} holds {cells.kind}s, so it cannot be a {declared}")
    if categorical and cells.kind == "number":
        declared = declared or "category"
    reader = Column(name, declared or cells.kind, gaps=gaps, order=order)
    return _from_numbers(reader, reader.numbers(cells), rest, declared is None), cells


def _parsed(cells: Cells, declared: str | None, order: str) -> tuple[Cells, list[str]]:
    """Strings as the numbers, booleans or dates that they spell, and the stray words among them.

    A stray word, such as "unknown", is taken for a gap if there are ten values for each.
    """
    parsers: dict[str, Parser] = {"number": as_number, "date": partial(as_seconds, order=order)}
    for kind, parse in parsers.items():
        if declared and (declared == "date") != (kind == "date"):
            continue
        probe = np.array([parse(string) for string in cells.strings[:PROBE]], object)
        n_words = probe.tolist().count(None)
        if 10 * n_words > len(probe):
            continue
        parsed = list(map(parse, cells.strings))
        words = [s for s, value in zip(cells.strings, parsed, strict=True) if value is None]
        numbers = np.array(parsed, np.float64)
        if 10 * len(words) > len(parsed) or len(words) > FEW or np.isnan(numbers).all():
            continue
        if kind == "number" and not declared and _has_long_digits(cells.strings[:PROBE]):
            continue
        if any(string.strip().lower() in TRUTHS for string in cells.strings[:PROBE]):
            kind = "boolean" if np.isin(numbers[numbers == numbers], (0, 1)).all() else kind
        return Cells(kind, numbers.take(cells.values)), words
    return cells, []


def _has_long_digits(strings: Sequence[str]) -> bool:
    """Such as card numbers, which a float cannot tell apart."""
    return any(len(string) > 15 and string.isdigit() for string in strings)


def _from_numbers(reader: Column, numbers: Numbers, rest: Rest, guessed: bool) -> Column:
    name, kind = reader.name, reader.type
    values, counts, whole = binning.count_values(np.sort(numbers))
    n_present = int(counts.sum())
    has_gaps = n_present < len(numbers)
    if guessed and kind == "number" and whole and _is_row_number(values, n_present):
        return Column(name, "id")
    if guessed and kind == "number" and whole and FEW < len(values) <= n_present / 2:
        kind = "code"
    if rest and (kind == "category" or len(values) + has_gaps < 2):  # rare values count here
        found = np.concatenate([np.unique(reader.numbers(cells)) for cells in rest()])
        values, counts, whole = binning.count_values(np.sort(found))
        has_gaps = bool(np.isnan(found).any())
    if len(values) + has_gaps < 2:
        return Column(name, "constant")
    if kind == "code" and not (counts > 1).any():
        kind = "number"
    if kind == "date":
        return Column(
            name, kind, _date_fields(name, numbers, values), None, reader.gaps, reader.order
        )
    fields: list[Field] = []
    if kind != "category":
        unit = kind if kind == "boolean" else "whole" if whole else "real"
        fields.append(Bins(name, unit, *binning.choose_bins(values, counts, whole, N_BINS)))
    if kind in ("category", "code"):  # a code must recur, so that no one row's number is kept
        fields.append(Values(name, values[counts > (kind == "code")]))
    return Column(name, kind, fields, gaps=reader.gaps)


def _date_fields(name: str, seconds: Numbers, distinct: Numbers) -> list[Field]:
    """The trend, with edges on whole days or minutes if it can, and the parts that vary."""

    def bins(unit: str, numbers: Numbers, step: int = 1) -> Bins:
        values, counts, _ = binning.count_values(np.sort(np.floor(numbers / step)))
        edges, ranks = binning.choose_bins(values, counts, True, N_BINS)
        return Bins(name, unit, edges * step, ranks)

    parts = [bins(unit, binning.date_parts(seconds, part)) for unit, part in DATE_PARTS.items()]
    fields: list[Field] = [field for field in parts if len(field.edges)]
    if fields and 0 <= distinct[0] <= distinct[-1] < 86400:
        return fields  # times of day have no trend
    span = distinct[-1] - distinct[0] if len(distinct) else 0
    steps = (step for step in (86400, 60) if span > 100 * step or not (distinct % step).any())
    return [bins("date", seconds, next(steps, 1)), *fields]


def _is_row_number(values: Numbers, n_rows: int) -> bool:
    """Whether whole numbers repeat far less than a measurement in their range would by chance."""
    n = len(values)
    span = 2 * (float(values[3 * n // 4]) - float(values[n // 4])) if n else 0.0
    return span > 0 and n * n / (2 * span) > 10 * (n_rows - n + 1)


def _from_strings(
    name: str, cells: Cells, rest: Rest, declared: str | None, n_jobs: int | None
) -> tuple[Column, Cells]:
    strings, probe = cells.strings, cells.strings[:PROBE]
    counts = np.bincount(cells.values, minlength=len(strings))
    n_present = len(cells.values) - (counts[strings.index("")] if "" in strings else 0)
    unique = len(strings) > 10 and np.count_nonzero(counts == 1) > 0.8 * n_present
    wordy = 2 * sum(map(_has_words, probe)) > len(probe) and (unique or len(strings) > FEW)
    kind = declared or ("text" if wordy else "id" if unique else "category")
    known, words = set(), None
    if kind == "category":
        known = _categories(rest() if rest else [cells], keep_all=bool(declared))
    if kind == "text":
        if not unique:  # a whole text is a category only if it recurs
            known = {strings[place] for place in np.flatnonzero(counts > 1).tolist()}
        chars = "auto" if 2 * len(strings) > n_present and not rest else None
        with suppress(ValueError):  # no word occurs twice
            words, found = encoder.learn(tuple(strings), (1, 2), chars, 2, MAX_NGRAMS, n_jobs)
            cells = cells._replace(counts=found)
    varies = len(known) > 1 or (kind == "category" and len(strings) > 1 and bool(known))
    fields = [Names(name, sorted(known - {""}))] if varies else []
    if not fields and not words:
        return Column(name, "id" if unique else "constant"), cells
    return Column(name, kind, fields, words), cells


def _categories(pieces: Iterable[Cells], keep_all: bool) -> set[str]:
    """Among many, a string must recur: one that does not may be a person's name or address."""
    seen: set[str] = set()
    recurring: set[str] = set()
    for cells in pieces:
        recurring.update(seen.intersection(cells.strings))
        recurring.update(compress(cells.strings, (np.bincount(cells.values) > 1).tolist()))
        seen.update(cells.strings)
    return seen if keep_all or len(seen) <= FEW else recurring


def _has_words(string: str) -> bool:
    """Scripts such as Chinese part their words by no space."""
    return " " in string.strip() or (len(string) > 7 and not string.isascii())
