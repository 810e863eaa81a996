"""From scores to answers. Each kind of target has a head, which owns its decoding and its link."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._common.errors import not_fitted
from perceptron._data.labels import Floats


class Calibration(NamedTuple):
    """Probabilities are softmax(slope * scores + offsets); of two classes, the first scores 0."""

    slope: float
    offsets: Floats


class Head(NamedTuple):
    """One label a row. Up to two classes share a flat array of scores, and more have a matrix."""

    n_classes: int
    calibration: Calibration | None = None

    @property
    def has_probabilities(self) -> bool:
        return self.calibration is not None

    def best(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Each row's class number."""
        if scores.ndim == 1:
            return ((scores > 0) & (self.n_classes > 1)).astype(np.int32)
        return np.asarray(scores.argmax(axis=1))

    def probabilities(self, scores: NDArray[Any]) -> Floats:
        """A probability for each row and class."""
        return np.ascontiguousarray(softmax(self._logits(scores))[0].T)

    def _logits(self, scores: NDArray[Any]) -> Floats:
        if self.calibration is None:
            raise not_fitted("this model was fitted without probability=True: fit it again")
        slope, offsets = self.calibration
        return slope * by_class(scores)[: self.n_classes] + offsets[: self.n_classes, None]


def by_class(scores: NDArray[Any]) -> Floats:
    """A row for each class: NumPy sums down columns much faster than along short rows."""
    if scores.ndim == 1:
        return np.stack([np.zeros(len(scores)), scores])
    return np.ascontiguousarray(scores.T, np.float64)


def softmax(logits: Floats) -> tuple[Floats, Floats]:
    """The probabilities, and the logarithm of what they were divided by."""
    top = logits.max(axis=0)
    powers = np.exp(logits - top)
    totals = powers.sum(axis=0)
    powers /= totals
    return powers, top + np.log(totals)
