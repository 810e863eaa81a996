"""Shares texts out among threads."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np

from perceptron._common.threads import at_once, thread_count

Result = TypeVar("Result")

CHARS_PER_THREAD = 50_000  # below this, handing over to a thread costs more than it saves


def in_parts(
    work: Callable[[tuple[str, ...]], Result], texts: tuple[str, ...], n_jobs: int | None
) -> list[Result]:
    """Cut the texts into runs with about as many characters each, and work on them at once."""
    n_parts = min(thread_count(n_jobs), len(texts))
    if n_parts > 1:
        ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
        n_parts = min(n_parts, int(ends[-1]) // CHARS_PER_THREAD)
    if n_parts <= 1:
        return [work(texts)]
    cuts = np.searchsorted(ends, np.arange(1, n_parts) * (ends[-1] // n_parts))
    return at_once(work, [texts[start:stop] for start, stop in pairwise([0, *cuts, len(texts)])])
