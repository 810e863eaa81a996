"""Checks on settings."""

import math
import sys
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_count(name: str, value: object, minimum: int = 1) -> int:
    """A whole number, no smaller than `minimum`."""
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, got {value!r}")
    if int(value) > sys.maxsize:
        raise ValueError(f"{name} must be at most {sys.maxsize}, got {value!r}")
    return int(value)


def check_number(name: str, value: Any, *, zero: bool = False, maximum: float = math.inf) -> float:
    """A finite number above 0, or also 0 itself."""
    if isinstance(value, float | int | Real):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if (number >= 0 if zero else number > 0) and number <= maximum and number < math.inf:
            return number
    limit = f" and at most {maximum:g}" if maximum < math.inf else ""
    floor = "of at least 0" if zero else "above 0"
    raise ValueError(f"{name} must be a finite number {floor}{limit}, got {value!r}")


def check_flag(name: str, value: object) -> bool:
    """True or False, and not merely something truthy, such as the string "False"."""
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def as_seed(random_state: Any) -> int:
    """64 bits from a whole number, from a NumPy generator, or from the system for None."""
    if isinstance(random_state, int | Integral) and int(random_state) >= 0:
        return int(random_state) % 2**64
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(8))
    raise ValueError(
        "random_state must be None, a whole number of at least 0 or a NumPy generator, "
        f"got {random_state!r}"
    )
