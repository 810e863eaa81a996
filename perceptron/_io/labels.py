"""Gathers labels as files spell them, and turns them into classes."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._data.factorize import factorize
from perceptron._io import spool
from perceptron._io.options import NUMBER_GAPS
from perceptron._io.source import FileError, Source, shown

# +1, 1 and 1.0 are one number. 007 is a name, and 1,000 may be a thousand.
NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)(?:,00?|\.0*|(?:\.[0-9]+)?[eE]\+?[0-9]+)?")

SHORT_NAME = 32

Codes = NDArray[np.integer[Any]]
Lines = Callable[[], Sequence[int]]  # Finds each row's line, which is seldom needed.


def _whole_number(name: str) -> int | None:
    if not NUMBER.fullmatch(name):
        return None
    number = float(name.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else None


def as_class(name: str, numbered: bool) -> int | str:
    """The class that a label names, in a model whose classes are `numbered` or not."""
    whole = _whole_number(name) if numbered else None
    return unicodedata.normalize("NFC", name) if whole is None else whole


class Labels(NamedTuple):
    """The labels of consecutive rows, as places in `names`."""

    names: list[Any]
    codes: Codes
    counts: Codes | None = None  # How many each row has, unless that is always one.

    @property
    def n_rows(self) -> int:
        return len(self.codes if self.counts is None else self.counts)

    @property
    def numbered(self) -> bool:
        return all(isinstance(name, int) for name in self.names)

    def sizes(self) -> Codes:
        return np.ones(len(self.codes), np.int32) if self.counts is None else self.counts

    def rows(self) -> NDArray[np.intp]:
        """The row of each code."""
        return np.repeat(np.arange(self.n_rows), self.sizes())

    def array(self) -> NDArray[Any]:
        """Each use's label. Very many short names take less memory mapped than as objects."""
        names = np.array(self.names, np.int64 if self.numbered else object)
        is_large = names.itemsize * len(self.codes) > spool.IN_MEMORY
        if is_large and not self.numbered and all(len(str(n)) <= SHORT_NAME for n in self.names):
            names = names.astype(str)
        return spool.spool_take(names, self.codes)

    def lists(self) -> list[list[Any]]:
        flat, ends = self.array().tolist(), np.cumsum(self.sizes()).tolist()
        return [flat[start:end] for start, end in pairwise([0, *ends])]

    def without_repeats(self) -> "Labels":
        """Count a label once in a row that has it twice."""
        rows = self.rows()
        firsts = np.sort(np.unique(rows * len(self.names) + self.codes, return_index=True)[1])
        counts = np.bincount(rows[firsts], minlength=self.n_rows).astype(np.int32)
        return Labels(self.names, self.codes[firsts], counts)

    def take(self, chosen: NDArray[np.bool_]) -> "Labels":
        counts = None if self.counts is None else self.counts[chosen]
        return Labels(self.names, self.codes[np.repeat(chosen, self.sizes())], counts)


def spelled(labels: list[str] | NDArray[np.float64], counts: Codes | None = None) -> Labels:
    codes, firsts = factorize(labels)
    if isinstance(labels, list):
        return Labels([labels[first] for first in firsts], codes, counts)
    names = [str(number).removesuffix(".0") for number in labels[firsts].tolist()]
    return Labels(names, codes, counts)


def spelled_lists(rows: Sequence[Sequence[str]]) -> Labels:
    return spelled(list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.int32))


def gap_error(source: Source, labels: Labels, lines: Lines) -> FileError | None:
    """The error for the first label such as NA, which among numbers is a missing one."""
    if NUMBER_GAPS.isdisjoint(labels.names):
        return None
    at = np.array([name in NUMBER_GAPS for name in labels.names])[labels.codes].argmax()
    fault = f"the label is {shown(labels.names[labels.codes[at]])}, among numbers"
    return source.error(f"{fault}; fill it in, or remove the row", lines()[labels.rows()[at]])


class LabelList:
    """Joins the labels of a file's batches. It holds each spelling once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._code_of: dict[str, int] = {}
        self._parts = [Labels([], np.empty(0, np.uint8))]
        self._gap: FileError | None = None  # To raise, if the other labels turn out numbers.

    def extend(self, labels: Labels, lines: Lines) -> None:
        self._gap = self._gap or gap_error(self._source, labels, lines)
        codes = [self._code_of.setdefault(name, len(self._code_of)) for name in labels.names]
        narrow = np.array(codes, np.min_scalar_type(len(self._code_of)))
        self._parts.append(Labels([], narrow[labels.codes], labels.counts))

    def finish(self, numbered: bool | None = None) -> Labels:
        """Sort the classes. By default they are numbers if every label is a whole number."""
        if numbered is None:
            names = self._code_of.keys() - NUMBER_GAPS
            numbered = bool(names) and None not in map(_whole_number, names)
        if numbered and self._gap:
            raise self._gap
        named = [as_class(name, numbered) for name in self._code_of]
        classes = sorted(set(named), key=lambda label: (isinstance(label, str), label))
        place = {label: code for code, label in enumerate(classes)}
        places = np.array([place[label] for label in named], np.min_scalar_type(len(classes)))
        codes = np.concatenate([places[part.codes] for part in self._parts])
        if all(part.counts is None for part in self._parts):
            return Labels(classes, codes)
        return Labels(classes, codes, np.concatenate([part.sizes() for part in self._parts]))


def indicator(labels: Labels, columns: NDArray[Any], width: int) -> Any:
    """A sparse matrix with a 1 for each label of each row. `columns` has one for each name."""
    from scipy.sparse import csr_array

    starts = np.concatenate([[0], np.cumsum(labels.sizes(), dtype=np.int64)])
    marks = np.ones(len(labels.codes), np.int8)
    matrix = csr_array((marks, columns[labels.codes], starts), shape=(labels.n_rows, width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
