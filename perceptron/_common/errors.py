"""The package's errors and warnings, and the checks on settings that raise them."""

import math
import os
import sys
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np


class ConvergenceWarning(UserWarning):
    """The last epoch still had mistakes."""


class NotFittedError(ValueError, AttributeError):
    """The model has not learned anything yet."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


class TooLargeError(MemoryError, ValueError):
    """The job needs more memory than the machine has."""


def sklearn_class(name: str) -> Any:
    """One of scikit-learn's exception classes, or None if the program does not use it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def not_fitted(message: str) -> NotFittedError:
    """A `NotFittedError` that is also scikit-learn's, where that is imported."""
    theirs = sklearn_class("NotFittedError")
    return (_joined(theirs) if theirs else NotFittedError)(message)


@cache
def _joined(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {})


def check_memory(size: int, what: str) -> None:
    """Refuse at once what would otherwise be allocated lazily, and get the process killed."""
    if size >= 1 << 26 and size > (memory := _installed_memory()):
        raise TooLargeError(
            f"{what} needs {size / 2**30:,.1f} GiB of memory, "
            f"but this machine has {memory / 2**30:,.1f} GiB"
        )


def _installed_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: its own size, then the total
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def check_count(name: str, value: object, least: int = 1) -> int:
    """A whole number, no smaller than `least`."""
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    if int(value) > sys.maxsize:
        raise ValueError(f"{name} must be at most {sys.maxsize}, got {value!r}")
    return int(value)


def check_number(name: str, value: Any, *, zero: bool = False, most: float = math.inf) -> float:
    """A finite number above 0, or also 0 itself."""
    if isinstance(value, float | int | Real):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if (number >= 0 if zero else number > 0) and number <= most and number < math.inf:
            return number
    limit = f" and at most {most:g}" if most < math.inf else ""
    least = "of at least 0" if zero else "above 0"
    raise ValueError(f"{name} must be a finite number {least}{limit}, got {value!r}")


def check_flag(name: str, value: object) -> bool:
    """True or False, and not merely something truthy, such as the string "False"."""
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)
