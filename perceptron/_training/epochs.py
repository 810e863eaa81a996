"""Epochs of training, cut into kernel calls that keep Ctrl-C alive."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import Codes, Floats
from perceptron._data.rows import Rows
from perceptron._model.prediction import WORK_PER_CALL, rows_for
from perceptron._model.weights import Weights

Order: TypeAlias = NDArray[np.int64]


class Examples(NamedTuple):
    """Rows that have been checked and measured, with their class numbers and weights."""

    rows: Rows
    codes: Codes
    sample_weights: Floats | None = None
    norms: Floats | None = None


def used_rows(n_rows: int, sample_weights: Floats | None) -> Order:
    """The rows of non-zero weight."""
    return (
        np.arange(n_rows, dtype=np.int64)
        if sample_weights is None
        else np.flatnonzero(sample_weights)
    )


def one_pass(weights: Weights, examples: Examples, order: Order | None = None) -> int:
    """Visit every row once, and return the number of updates."""
    n_rows = len(examples.rows)
    step = rows_for(WORK_PER_CALL, weights, examples.rows)
    updates = 0
    for start in range(0, n_rows, step):
        updates += weights.train(*examples, order, start, min(start + step, n_rows))
    return updates


def epochs(
    weights: Weights, examples: Examples, limit: int, draw: Callable[[], Order] | None = None
) -> Iterator[int]:
    """Yield each epoch's updates, up to the first epoch without any. `draw` gives the orders."""
    for _ in range(limit):
        updates = one_pass(weights, examples, draw() if draw else None)
        yield updates
        if not updates:
            return
