"""Checks and measures rows before training, in parts that threads can share."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import pairwise

import numpy as np

from perceptron._common.threads import in_turns
from perceptron._data.labels import Floats
from perceptron._data.rows import Rows
from perceptron._model.jobs import column_totals, squared_norms
from perceptron._model.rule import Scaling
from perceptron._training.epochs import Examples, used_rows

MIN_PART = 8192  # rows
MAX_PARTS = 16


def totals_in_parts(examples: Examples, n_jobs: int, bounds: Floats | None) -> Floats:
    """As `column_totals`. Sums round by their parts, so those depend on the data alone."""
    rows, weights = examples.rows, examples.sample_weights

    def tally(part: Rows, run: slice) -> Floats:
        return column_totals(part, None if weights is None else weights[run], bounds)

    # Each part has its own totals, which must cost little beside reading its rows.
    max_parts = examples.n_used // max(MIN_PART, 2 * rows.n_features)
    return _in_parts(tally, lambda parts: reduce(_add_to, parts), examples, max_parts, n_jobs)


def norms_in_parts(examples: Examples, n_jobs: int, scaling: Scaling | None) -> Floats:
    """As `squared_norms`."""
    return _in_parts(
        lambda part, _: squared_norms(part, scaling),
        lambda parts: np.concatenate(list(parts)),
        examples,
        min(examples.n_used // MIN_PART, n_jobs),
        n_jobs,
    )


def add_totals(first: Floats, *others: Floats) -> Floats:
    """The `column_totals` of all their rows."""
    return reduce(_add_to, others, first.copy())


def typical_norm(norms: Floats) -> float:
    """Their mean, in which an outlier counts as only a few large rows."""
    positive = norms[norms > 0]
    limit = 16 * np.quantile(positive, 0.9, method="lower") if len(positive) else 0
    return float(np.minimum(norms, limit).mean())


def _add_to(totals: Floats, more: Floats) -> Floats:
    for at, combine in enumerate([np.add, np.add, np.add, np.minimum, np.maximum]):
        combine(totals[:, at], more[:, at], out=totals[:, at])
    return totals


def _in_parts(
    work: Callable[[Rows, slice], Floats],
    join: Callable[[Iterator[Floats]], Floats],
    examples: Examples,
    max_parts: int,
    n_jobs: int,
) -> Floats:
    """A power of two of parts, which threads share evenly. Rows of weight 0 move no cut."""
    rows = examples.rows
    if max_parts < 2:
        return work(rows, slice(None))
    n_parts = 1 << (min(max_parts, MAX_PARTS).bit_length() - 1)
    cuts = [examples.n_used * at // n_parts for at in range(1, n_parts)]
    if examples.sample_weights is not None:
        cuts = used_rows(len(rows), examples.sample_weights)[cuts].tolist()
    parts = [(rows.part(a, b), slice(a, b)) for a, b in pairwise([0, *cuts, len(rows)])]
    try:
        found = join(in_turns(lambda part: work(*part), parts, n_jobs))
    except ValueError:  # which would number the rows from the start of a part
        return work(rows, slice(None))
    rows.checked, rows.distinct = True, all(part.distinct for part, _ in parts)
    return found
