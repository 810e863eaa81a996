"""Shares texts out among threads."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import at_once, thread_count

Result = TypeVar("Result")

MIN_RUN = 50_000  # characters or counts; for fewer, a thread costs more than it saves


def in_parts(
    work: Callable[[tuple[str, ...]], Result], texts: tuple[str, ...], n_jobs: int | None
) -> list[Result]:
    """Cut the texts into runs with about as many characters each, and work on them at once."""
    if thread_count(n_jobs) == 1:
        return [work(texts)]
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    return at_once(work, [texts[start:stop] for start, stop in even_runs(ends, n_jobs)])


def even_runs(ends: NDArray[np.int64], n_jobs: int | None) -> list[tuple[int, int]]:
    """A run of items for each thread, given the running total of their sizes."""
    n_runs = min(thread_count(n_jobs), len(ends))
    if n_runs > 1:
        n_runs = min(n_runs, int(ends[-1]) // MIN_RUN)
    if n_runs <= 1:
        return [(0, len(ends))]
    cuts = np.searchsorted(ends, np.arange(1, n_runs) * (ends[-1] // n_runs))
    return list(pairwise([0, *cuts.tolist(), len(ends)]))
