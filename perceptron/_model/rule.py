"""The plain values that say how weights learn, and how far they have come."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rule(NamedTuple):
    """How a variant learns. The defaults are the textbook's; `scale` is the mean squared norm."""

    margin: float = 0.0  # update unless the true class leads by more than margin * scale
    bias_step: float = 1.0  # the intercept moves by bias_step + bias_share * scale
    bias_share: float = 0.0
    average: bool = False
    window: float = 0.0  # rows that the average remembers; 0 for all of them
    ticks_on_updates: bool = False  # average over updates, not over rows
    zero_is_negative: bool = False  # a score of exactly 0 is right for the negative class


class Counters(NamedTuple):
    """Running totals over the rows visited."""

    clock: float = 0.0
    rows: float = 0.0
    norms: float = 0.0  # squared; over `rows`, it is the scale
    sample_weights: float = 0.0


class Scaling(NamedTuple):
    """Column scaling, as the kernels apply it inside each update."""

    factors: Any  # 1 / spread^2 of every column
    centred: NDArray[np.int64]  # the columns that have a centre, rising
    centres: NDArray[np.float64]
