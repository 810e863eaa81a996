"""From a frame to codes, a column at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import each, thread_count
from perceptron._features.table.columns import LEFT_OUT, Bag, Column, Encoded
from perceptron._features.table.fields import CodeArray
from perceptron._features.table.frames import PIECE, Frame, Selection
from perceptron._features.table.guessing import learn_column

Item = TypeVar("Item")
Result = TypeVar("Result")

CELLS_PER_THREAD = 1 << 16  # below this, handing over to a thread costs more than it saves


class Coded(NamedTuple):
    """A table as codes: an array for each field, and a bag for each text column."""

    n_rows: int
    codes: list[CodeArray]
    bags: list[Bag]

    @classmethod
    def of(cls, n_rows: int, columns: Sequence[Encoded]) -> Self:
        codes = [array for arrays, _ in columns for array in arrays]
        return cls(n_rows, codes, [bag for _, bag in columns if bag])

    def arrays(self) -> list[NDArray[Any]]:
        """Those that have an entry for each row."""
        return [*self.codes, *(bag.chosen for bag in self.bags)]


def learn(
    frame: Frame, rows: Selection, declared: Mapping[str, str], n_jobs: int | None
) -> tuple[list[Column], Coded]:
    """Learn each column from a sample of these rows, and encode them all, with words unweighed."""
    n_rows = frame.n_rows if rows is None else len(rows)
    sample = rows
    if n_rows > PIECE:  # one row from each stretch, at a random place in it
        places = (np.arange(PIECE) + np.random.default_rng(0).random(PIECE)) * (n_rows / PIECE)
        sample = np.unique(np.minimum(places.astype(np.int64), n_rows - 1))
        sample = sample if rows is None else rows[sample]

    def work(place: int) -> tuple[Column, Encoded]:
        name = frame.names[place]
        if declared.get(name) in LEFT_OUT:
            return Column(name, declared[name]), ([], None)
        source = frame.column(place, name)
        rest = partial(source.pieces, rows) if n_rows > PIECE else None
        column, cells = learn_column(
            name, source.sample(sample), rest, declared.get(name), source.categorical, n_jobs
        )
        if column.type in LEFT_OUT:
            return column, ([], None)
        return column, column.encode(rest() if rest else [cells], n_rows, n_jobs)

    done = in_threads(work, range(len(frame.names)), n_rows, n_jobs)
    return [column for column, _ in done], Coded.of(n_rows, [coded for _, coded in done])


def encode(frame: Frame, columns: Sequence[tuple[int, Column]], n_jobs: int | None) -> Coded:
    """Encode the frame's columns at these places."""

    def work(item: tuple[int, Column]) -> Encoded:
        place, column = item
        codes, bag = column.encode(frame.column(place, column.name).pieces(), frame.n_rows, n_jobs)
        if bag and column.words:
            bag.rows.weighed(column.words.scale)
        return codes, bag

    return Coded.of(frame.n_rows, in_threads(work, columns, frame.n_rows, n_jobs))


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], cells_each: int, n_jobs: int | None
) -> list[Result]:
    """`map`, in as many threads as the work is worth."""
    worth = len(items) * cells_each // CELLS_PER_THREAD
    n_threads = min(thread_count(n_jobs), worth)
    return each(work, items, n_threads) if n_threads > 1 else list(map(work, items))
