"""Epochs of training, cut into kernel calls that keep Ctrl-C alive."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import stop_if_abandoned
from perceptron._data.label_sets import LabelSets
from perceptron._data.labels import Codes, Floats
from perceptron._data.rows import Rows
from perceptron._model.prediction import WORK_PER_CALL, rows_for
from perceptron._model.weights import Weights
from perceptron._training.shuffle import Shuffler

Order: TypeAlias = NDArray[np.int64]

LEAD_LOSS = 0.2  # of the scale; chosen on validation splits of texts


class Examples(NamedTuple):
    """Rows that have been checked and measured, with their class numbers and weights."""

    rows: Rows
    codes: Any  # class numbers, or `LabelSets`
    sample_weights: Floats | None = None
    norms: Floats | None = None  # squared and scaled; without them, the loop works them out
    leads: NDArray[np.float32] | None = None  # for `skipping_pass`; over the scale
    visits: NDArray[np.int64] | None = None  # to each row in a shuffled epoch, if not one

    @property
    def n_used(self) -> int:
        """The number of rows of non-zero weight."""
        weights = self.sample_weights
        return len(self.rows) if weights is None else int(np.count_nonzero(weights))

    def first_codes(self) -> Codes:
        """One class number for each row, to stratify by."""
        return self.codes.firsts() if isinstance(self.codes, LabelSets) else self.codes


def used_rows(n_rows: int, sample_weights: Floats | None) -> Order:
    """The rows of non-zero weight."""
    return (
        np.arange(n_rows, dtype=np.int64)
        if sample_weights is None
        else np.flatnonzero(sample_weights)
    )


def shuffler(examples: Examples, n_classes: int, seed: int) -> Callable[[], Order]:
    """Draws each epoch's order. Rows of weight 0 are left out, and change nothing about it."""
    codes = examples.first_codes()
    if examples.n_used == len(codes) and examples.visits is None:
        return Shuffler(codes, n_classes, seed).draw
    used = used_rows(len(codes), examples.sample_weights)
    draw = Shuffler(codes[used], n_classes, seed).draw
    again = used[:0] if examples.visits is None else used.repeat(examples.visits[used] - 1)
    if not len(again):
        return lambda: used.take(draw())
    draw_again = Shuffler(codes[again], n_classes, seed ^ 1, runs=False).draw
    places = np.arange(len(again), dtype=np.int64) * len(used) // len(again)
    return lambda: np.insert(used.take(draw()), places, again.take(draw_again()))


def spread_heavy_rows(examples: Examples) -> Examples:
    """Give a heavy row several light visits, far apart, in place of one step that overshoots."""
    weights = examples.sample_weights
    if weights is None:
        return examples
    visits = np.ceil(weights / (2 * weights[weights > 0].mean())).astype(np.int64).clip(1)
    return examples._replace(sample_weights=weights / visits, visits=visits)


def one_pass(weights: Weights, examples: Examples, order: Order | None = None) -> int:
    """Visit every row once, or those in `order`, and return the number of updates."""
    rows, codes, sample_weights, norms, leads, _ = examples
    n_rows, step = len(rows if order is None else order), rows_for(WORK_PER_CALL, weights, rows)
    updates = 0
    if weights.rule.restart:
        weights.restart()
    for start in range(0, n_rows, step):
        stop_if_abandoned()
        stop = min(start + step, n_rows)
        updates += weights.train(rows, codes, sample_weights, norms, leads, order, start, stop)
    return updates


def skipping_pass(weights: Weights, examples: Examples, order: Order | None) -> int:
    """With `leads`, a row sits out until its last lead, less LEAD_LOSS a pass, is in the margin.

    A pass without an update ends training, so such a pass visits those rows too.
    """
    leads, margin = examples.leads, weights.rule.margin
    if leads is None or order is None or not margin:
        return one_pass(weights, examples, order)
    leads -= np.float32(LEAD_LOSS)
    due = leads.take(order) <= margin
    if updates := one_pass(weights, examples, order[due]):
        weights.skip_rows(len(order) - int(np.count_nonzero(due)))
    return updates or one_pass(weights, examples, order[~due])


def epochs(
    weights: Weights, examples: Examples, limit: int, draw: Callable[[], Order] | None = None
) -> Iterator[int]:
    """Yield each epoch's updates, up to the first epoch without any. `draw` gives the orders."""
    for _ in range(limit):
        updates = one_pass(weights, examples, draw() if draw else None)
        yield updates
        if not updates:
            return
