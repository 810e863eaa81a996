"""Finds rows that are copies of others, as a join, a resampling or a double export leaves them.

A copy would vouch for its original: an id would seem to recur, noise would pass for a cross, and
the held-out rows would reward learning by heart. Rows that are equal by chance are real evidence.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.scratch import column_array
from perceptron._data.labels import Floats
from perceptron._features.table.binning import add_marks
from perceptron._features.table.columns import Bag, Column
from perceptron._features.table.encoder import Coded
from perceptron._features.table.fields import CodeArray
from perceptron._features.table.frames import PIECE

Marks: TypeAlias = NDArray[np.uint64]  # a hash of each row

MIN_COPIES = 0.1  # the share of the rows below which copies are left alone
MAX_CHANCE = 0.25  # of the repeats: how many may be left when each column is drawn by itself
MAX_CONFLICTS = 0.1  # equal rows with other labels, as a share of those under shuffled labels
MAX_SHARE = 0.005  # of the rows that one may stand for, or a few rows would sway the search
N_PARTS = 16  # of the rows, sorted one at a time to save memory


def originals(
    columns: Sequence[Column], coded: Coded, labels: NDArray[Any], weights: Floats | None
) -> tuple[NDArray[np.int64], Floats] | None:
    """The rows to keep, and the weight of each with its copies. None if there are few copies."""
    by_column = list(_by_column(columns, coded))
    sample, rows = _sample(by_column, coded.n_rows, lambda piece: piece)
    if not _has_copies(by_column, coded.n_rows, sample, labels[rows]):
        return None
    limits = _limits(sample, labels[rows], int(labels.max()) + 1)
    limits = limits.clip(1, int(MAX_SHARE * coded.n_rows) + 1)
    marks = column_array(coded.n_rows, np.dtype(np.uint64))
    _mark([*chain(*by_column), labels], marks)
    parts = marks.view(np.uint8)[::8] % N_PARTS
    kept, totals = [], []
    for part in range(N_PARTS):
        rows = np.flatnonzero(parts == part)
        rows = rows[np.argsort(marks[rows], kind="stable")]
        ordered = marks[rows]
        nth_copy = np.arange(len(rows)) - np.searchsorted(ordered, ordered)
        firsts = np.flatnonzero(nth_copy % limits[labels[rows]] == 0)
        kept.append(rows[firsts])
        totals.append(
            np.add.reduceat(np.ones(len(rows)) if weights is None else weights[rows], firsts)
        )
    found = np.concatenate(kept).astype(np.int64)
    order = np.argsort(found)
    return found[order], np.concatenate(totals)[order]


def _has_copies(
    by_column: list[list[CodeArray]], n_rows: int, marks: Marks, labels: NDArray[Any]
) -> bool:
    """Whether many rows are equal, agree on the label, and are too varied to be so by chance."""
    repeats = _repeats(marks)
    if repeats <= MIN_COPIES:
        return False
    rng = np.random.default_rng(0)
    conflicts, by_chance = (
        repeats - _repeats(marks + found) for found in (labels, rng.permutation(labels))
    )
    if conflicts > MAX_CONFLICTS * by_chance:
        return False
    marks, _ = _sample(by_column, n_rows, lambda p: rng.integers(n_rows, size=p.stop - p.start))
    return _repeats(marks) <= MAX_CHANCE * repeats


def _limits(marks: Marks, labels: NDArray[Any], n_classes: int) -> NDArray[np.intp]:
    """How many rows one may stand for, by class: twice as many as is usual there.

    A row that is far commoner than the others, as a group booking is, will come again in new data.
    """
    distinct = labels[np.unique(marks + labels, return_index=True)[1]]
    n_rows, n_distinct = (np.bincount(found, minlength=n_classes) for found in (labels, distinct))
    return 2 * n_rows // np.maximum(n_distinct, 1)


def _sample(
    by_column: list[list[CodeArray]], n_rows: int, pick: Callable[[slice], Any]
) -> tuple[Marks, NDArray[np.intp]]:
    """The marks and places of about PIECE rows. Chosen by mark, they come with their copies.

    `pick` says which of a column's cells make up a piece of the rows.
    """
    last, found, rows = np.uint64((2**64 - 1) // -(-n_rows // PIECE)), [], []
    for start in range(0, n_rows, PIECE):
        piece = slice(start, min(start + PIECE, n_rows))
        marks = np.empty(piece.stop - start, np.uint64)
        _mark((a[at] for arrays in by_column for at in [pick(piece)] for a in arrays), marks)
        chosen = np.flatnonzero(marks <= last)
        found.append(marks[chosen])
        rows.append(start + chosen)
    return np.concatenate(found), np.concatenate(rows)


def _by_column(columns: Sequence[Column], coded: Coded) -> Iterator[list[CodeArray]]:
    codes, bags = iter(coded.codes), iter(coded.bags)
    for column in columns:
        if column.fields or column.words:
            texts = [_text_codes(next(bags))] if column.words else []
            yield [*islice(codes, len(column.fields)), *texts]


def _text_codes(bag: Bag) -> CodeArray:
    """A hash of each cell's n-grams, as each piece of a column numbers its texts anew."""
    sums = np.zeros(len(bag.rows.columns) + 1, np.uint32)
    np.square(bag.rows.columns.view(np.uint32) + np.uint32(0x9E3779B9), out=sums[1:])
    return np.diff(np.cumsum(sums, out=sums)[bag.rows.starts]).take(bag.chosen)


def _mark(arrays: Iterable[CodeArray], marks: Marks) -> None:
    marks[:], factors = 0, np.random.PCG64(0)
    for codes in arrays:
        add_marks(codes, factors.random_raw(), marks)


def _repeats(marks: Marks) -> float:
    """The share of the marks that equal an earlier one."""
    ordered = np.sort(marks)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1])) / max(len(marks), 1)
