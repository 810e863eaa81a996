"""Python threads over kernels that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache
from numbers import Integral
from threading import Event
from typing import Any, TypeVar

from perceptron._common.limits import usable_cpus

Part = TypeVar("Part")
Result = TypeVar("Result")

# In a helping thread, an event for each `at_once` that it works for, set when that has ended.
_abandoned: ContextVar[tuple[Event, ...]] = ContextVar("abandoned", default=())


def thread_count(n_jobs: int | None) -> int:
    """None is one thread, -1 one for each CPU, -2 all but one, and so on."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, got {n_jobs!r}")
    if n_jobs > 0:
        return int(n_jobs)
    return max(1, usable_cpus() + 1 + int(n_jobs))


def at_once(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """Work on each part in a thread of its own, this one included. The first error is raised."""
    if len(parts) == 1:
        return [work(parts[0])]
    events = (*_abandoned.get(), Event())

    def help_with(part: Part) -> Result:
        token = _abandoned.set(events)
        try:
            return work(part)
        finally:
            _abandoned.reset(token)

    try:
        others = [_start(help_with, part) for part in parts[1:]]
        return [work(parts[0]), *(result() for result in others)]
    finally:
        events[-1].set()


def stop_if_abandoned() -> None:
    """Ctrl-C reaches only the main thread, so long work asks here whether it is still wanted."""
    if any(event.is_set() for event in _abandoned.get()):
        raise KeyboardInterrupt


def in_turns(
    work: Callable[[Part], Result], parts: Sequence[Part], n_threads: int
) -> Iterator[Result]:
    """Work on so many parts at once, and hold no more results. Ctrl-C stops all between turns."""
    for first in range(0, len(parts), n_threads):
        yield from at_once(work, parts[first : first + n_threads])


def in_order(
    work: Callable[[Part], Result], parts: Iterable[Part], n_threads: int
) -> Iterator[Result]:
    """`map` on threads, a few parts ahead. The first is done here, as it may be the only one."""
    pending: deque[Callable[[], Result]] = deque()
    for place, part in enumerate(parts):
        if place == 0 or n_threads == 1:
            yield work(part)
            continue
        if len(pending) > n_threads:
            yield pending.popleft()()
        pending.append(_start(work, part))
    while pending:
        yield pending.popleft()()


def each(work: Callable[[Part], Result], parts: Sequence[Part], n_jobs: int | None) -> list[Result]:
    """Work on the parts in so many threads, and give the results in order."""
    n_threads = max(min(thread_count(n_jobs), len(parts)), 1)
    shares = at_once(
        lambda first: [work(part) for part in parts[first::n_threads]], range(n_threads)
    )
    return [shares[at % n_threads][at // n_threads] for at in range(len(parts))]


def _start(work: Callable[[Part], Result], part: Part) -> Callable[[], Result]:
    """Once the main thread has ended, pools take no more work, so the caller does it."""
    try:
        return _pool(os.getpid()).submit(work, part).result  # type: ignore[no-any-return]
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
        return lambda: work(part)


@lru_cache(maxsize=1)
def _pool(process: int) -> Any:
    """Threads start when needed and then stay: starting one costs as much as scoring 5000 rows.

    A forked process inherits none of them, so each process has its own pool.
    """
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=1024, thread_name_prefix="perceptron")
