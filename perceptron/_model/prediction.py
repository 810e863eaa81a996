"""Passes of scoring, cut into kernel calls that share out among threads and keep Ctrl-C alive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import in_turns, thread_count
from perceptron._data.labels import Codes
from perceptron._data.rows import Rows
from perceptron._model.weights import Weights

WORK_PER_CALL = 1 << 24  # multiplications: some tens of milliseconds
WORK_PER_THREAD = 1 << 18  # below this, handing over to a thread costs more than it saves


def scores(
    weights: Weights, rows: Rows, n_jobs: int | None = None, chosen: NDArray[np.int64] | None = None
) -> NDArray[Any]:
    """The scores of all rows or of the chosen ones: a column for each class, if over two."""
    n_rows = len(rows if chosen is None else chosen)
    shape = (n_rows, weights.n_scores) if weights.n_scores > 1 else (n_rows,)
    return _fill(np.empty(shape, weights.dtype), weights, rows, n_jobs, chosen)


def best_classes(weights: Weights, rows: Rows, n_jobs: int | None = None) -> Codes:
    """Each row's best class, without ever holding all the scores."""
    best = _fill(np.empty(len(rows), np.int32), weights, rows, n_jobs, None)
    return best if weights.n_classes > 1 else np.zeros_like(best)


def worth_settling(weights: Weights, rows: Rows) -> bool:
    """Whether settling all features costs less than settling each row's. The bits are the same."""
    return 4 * rows.n_values >= weights.n_features


def rows_for(work: int, weights: Weights, rows: Rows) -> int:
    per_row = (rows.n_values // max(len(rows), 1) + 8) * max(weights.n_classes // 4, 1)
    return work // per_row + 1


def _fill(
    out: NDArray[Any],
    weights: Weights,
    rows: Rows,
    n_jobs: int | None,
    chosen: NDArray[np.int64] | None,
) -> NDArray[Any]:
    n_rows, threads = len(out), thread_count(n_jobs)
    if weights.rule.average and worth_settling(weights, rows):
        weights.settled()
    if n_rows == 1:
        weights.write_scores(rows, chosen, out, 0, 1)
        return out
    share = max(-(-n_rows // threads), rows_for(WORK_PER_THREAD, weights, rows))
    step = min(share, rows_for(WORK_PER_CALL // threads, weights, rows))
    starts = range(0, n_rows, step)

    def write(start: int) -> None:
        weights.write_scores(rows, chosen, out, start, min(start + step, n_rows))

    list(in_turns(write, starts, threads))
    return out
