"""Epochs of training and passes of scoring, cut into kernel calls that keep Ctrl-C alive."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import at_once, thread_count
from perceptron._data.labels import Codes, Floats
from perceptron._data.rows import Rows
from perceptron._model.weights import Engine

Order: TypeAlias = NDArray[np.int64]

WORK_PER_CALL = 1 << 24  # multiplications: some tens of milliseconds
WORK_PER_THREAD = 1 << 18  # below this, handing over to a thread costs more than it saves


class Examples(NamedTuple):
    """Rows that have been checked and measured, with their class numbers and weights."""

    rows: Rows
    norms: Floats
    codes: Codes
    weights: Floats | None = None


def used_rows(n_rows: int, weights: Floats | None) -> Order:
    """The rows of non-zero weight."""
    return np.arange(n_rows) if weights is None else np.flatnonzero(weights)


def one_pass(engine: Engine, examples: Examples, order: Order | None = None) -> int:
    """Visit every row once, and return the number of updates."""
    n_rows = len(examples.rows)
    step = _rows_for(WORK_PER_CALL, engine, examples.rows)
    updates = 0
    for start in range(0, n_rows, step):
        updates += engine.train(*examples, order, start, min(start + step, n_rows))
    return updates


def epochs(
    engine: Engine, examples: Examples, limit: int, draw: Callable[[], Order] | None = None
) -> Iterator[int]:
    """Yield each epoch's updates, up to the first epoch without any. `draw` gives the orders."""
    for _ in range(limit):
        updates = one_pass(engine, examples, draw() if draw else None)
        yield updates
        if not updates:
            return


def scores(
    engine: Engine, rows: Rows, n_jobs: int | None = None, chosen: Order | None = None
) -> NDArray[Any]:
    """The scores of all rows or of the chosen ones: a column for each class, if over two."""
    n_rows = len(rows if chosen is None else chosen)
    shape = (n_rows, engine.n_classes) if engine.n_classes > 2 else (n_rows,)
    return _fill(np.empty(shape, engine.dtype), engine, rows, n_jobs, chosen)


def best_classes(engine: Engine, rows: Rows, n_jobs: int | None = None) -> Codes:
    """Each row's best class, without ever holding all the scores."""
    best = _fill(np.empty(len(rows), np.int32), engine, rows, n_jobs, None)
    return best if engine.n_classes > 1 else np.zeros_like(best)


def _rows_for(work: int, engine: Engine, rows: Rows) -> int:
    per_row = (rows.n_values // max(len(rows), 1) + 8) * max(engine.n_classes // 4, 1)
    return work // per_row + 1


def _fill(
    out: NDArray[Any], engine: Engine, rows: Rows, n_jobs: int | None, chosen: Order | None
) -> NDArray[Any]:
    n_rows, threads = len(out), thread_count(n_jobs)
    if engine.u is not None and 4 * rows.n_values >= engine.n_features:
        engine.settle()  # cheaper by now than settling each row's features; the bits are the same
    if n_rows == 1:
        engine.write_scores(rows, chosen, out, 0, 1)
        return out
    share = max(-(-n_rows // threads), _rows_for(WORK_PER_THREAD, engine, rows))
    step = min(share, _rows_for(WORK_PER_CALL // threads, engine, rows))
    starts = range(0, n_rows, step)

    def write(start: int) -> None:
        engine.write_scores(rows, chosen, out, start, min(start + step, n_rows))

    for first in range(0, len(starts), threads):
        at_once(write, starts[first : first + threads])
    return out
