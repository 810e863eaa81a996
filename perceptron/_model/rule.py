"""The plain values that say how weights learn, and how far they have come."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rule(NamedTuple):
    """How a variant learns. The defaults are the textbook's; `scale` is the mean squared norm."""

    margin: float | None = 0.0  # update unless the label leads by over margin * scale; or logistic
    bias_step: float = 1.0  # the intercept moves by bias_step + bias_share * scale
    bias_share: float = 0.0
    average: bool = False
    window: float = 0.0  # rows that the average remembers; 0 for all of them
    ticks_on_updates: bool = False  # average over updates, not over rows
    zero_is_negative: bool = False  # a score of exactly 0 is right for the negative class
    rate: float = 1.0  # of the logistic step
    floor: float = 0.25  # the smallest logistic step; smaller ones are made this large, and rarer
    seed: int = 0  # of the logistic rule's draws
    scale: float = 0.0  # if it is known beforehand; 0 for the running mean
    recent: float = 0.0  # in place of a window: this share of the rows so far
    follows_drift: bool = False  # learn how far to trust the average
    band: float = 0.0  # scale columns as the rows come, to within this factor; 0 for not at all
    absent_is_centre: bool = False  # a centred column that a sparse row lacks is missing, not 0
    multilabel: bool = False  # a row has any number of labels, and each label its own score
    restart: bool = False  # the next pass starts from the average, and begins a new one


class Counters(NamedTuple):
    """The numbers of the state, most of them totals over the rows visited."""

    clock: float = 0.0
    rows: float = 0.0
    norms: float = 0.0  # squared; over `rows`, it is the scale
    sample_weights: float = 0.0
    weight_squares: float = 0.0  # of the sample weights
    errors: float = 0.0  # the logistic rule's chances of a wrong guess
    share: float = 0.0  # predict with average + share * (last - average)
    share_variance: float = 0.0  # the running mean square of its gradient
    slope: float = 1.0  # and multiply by this, which a stream learns with `share`
    tracked: float = 0.0  # rows whose columns a stream has measured
    unit: float = 1.0  # the squared spread that columns are scaled towards
    fit_rows: float = 0.0  # the rows of a finished `fit`, until the model learns on


class Scaling(NamedTuple):
    """Column scaling, as the kernels apply it inside each update."""

    factors: Any  # each column's steps are multiplied by its own; None if all are 1
    centred: NDArray[np.int64]  # the columns that have a centre, rising
    centres: NDArray[np.float64]
