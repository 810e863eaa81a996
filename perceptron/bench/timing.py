"""Times whole calls against each other, in alternating runs."""

import gc
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

PATIENCE = 2.0  # seconds; a slower call is run once


class Timing(NamedTuple):
    """A call's best time, and what it returned."""

    seconds: float
    result: Any


def once(call: Callable[[], Any]) -> Timing:
    """One run. Every benchmark reads the clock here."""
    start = time.perf_counter()
    result = call()
    return Timing(time.perf_counter() - start, result)


def best_of(call: Callable[[], Any], rounds: int = 1, budget: float = 1.0) -> Timing:
    """`race` for one call."""
    return race({"": call}, rounds, budget)[""]


def race(
    calls: Mapping[str, Callable[[], Any]], rounds: int = 2, budget: float = 0.3
) -> dict[str, Timing]:
    """Run the calls in turn for so many rounds, and on until `budget` seconds are spent.

    Noise on a shared machine only ever adds time, so the best run is the one reported.
    """
    best: dict[str, Timing] = {}
    gc.collect()
    deadline = time.perf_counter() + budget
    while rounds > 0 or time.perf_counter() < deadline:
        rounds -= 1
        for name, call in calls.items():
            if name in best and best[name].seconds > PATIENCE:
                continue
            timing = once(call)
            if name not in best or timing.seconds < best[name].seconds:
                best[name] = timing
    return best
