"""The memory and CPUs that this process may use: the machine's, or its container's if fewer."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

MEMBERSHIP, GROUPS = "/proc/self/cgroup", "/sys/fs/cgroup"


def usable_memory() -> int:
    """In bytes."""
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: its own size, then the total
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    limits = _limits("memory", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([installed, *(size for size, *_ in limits)])


def usable_cpus() -> int:
    """A quota of 1.5 CPUs keeps two busy."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = _limits("cpu", "cpu.max") + _limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([cpus or 1, *(-(-quota // period) for quota, period in quotas)])


@cache
def _limits(controller: str, *files: str) -> list[list[int]]:
    """The numbers in these files, for each control group that sets them ("max" and -1 do not)."""
    found = []
    for folder in _groups(controller):
        with suppress(OSError, ValueError):
            found.append([int(word) for name in files for word in _read(folder + name).split()])
    return [numbers for numbers in found if min(numbers, default=0) > 0]


def _groups(controller: str) -> Iterator[str]:
    """The folders of this process's group and of those above it, in cgroup versions 1 and 2."""
    with suppress(OSError):
        for line in _read(MEMBERSHIP).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                steps = path.rstrip("/").split("/")
                for depth in range(1, len(steps) + 1):
                    yield f"{GROUPS}/{controllers and controller}{'/'.join(steps[:depth])}/"


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
