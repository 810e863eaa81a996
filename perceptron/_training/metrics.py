"""Measures of a classifier's quality."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def auc(positive: NDArray[np.bool_], scores: NDArray[Any]) -> float:
    """The chance that a positive row outscores a negative one. Ties count as a half."""
    highs, lows = np.sort(scores[positive]), np.sort(scores[~positive])
    if not len(highs) or not len(lows):
        raise ValueError("AUC needs rows of both classes")
    wins = np.searchsorted(lows, highs, "left").sum() + np.searchsorted(lows, highs, "right").sum()
    return float(wins / (2 * len(highs) * len(lows)))
