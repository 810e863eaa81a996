"""From scores to answers. Each kind of target has a head, which owns its decoding and its link."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._common.errors import not_fitted
from perceptron._data.labels import Floats


class Calibration(NamedTuple):
    """Probabilities are softmax(slope * scores + offsets); of two classes, the first scores 0."""

    slope: float
    offsets: Floats


@dataclass(frozen=True)
class Head:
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

    def log_probabilities(self, scores: NDArray[Any]) -> Floats:
        """Their logarithms, which stay finite where a probability rounds to 0."""
        logits = self._logits(scores)
        return np.ascontiguousarray((logits - softmax(logits)[1]).T)

    def top(self, scores: NDArray[Any], k: int) -> tuple[NDArray[np.intp], NDArray[Any]]:
        """Each row's k best class numbers, with their probabilities or else their scores."""
        table = np.stack([-scores, scores], 1)[:, : self.n_classes] if scores.ndim == 1 else scores
        best = np.argsort(-table, axis=1, kind="stable")[:, :k]
        shown = self.probabilities(scores) if self.has_probabilities else table
        return best, np.take_along_axis(shown, best, axis=1)

    def _logits(self, scores: NDArray[Any]) -> Floats:
        if self.calibration is None:
            raise not_fitted(
                "this model was fitted under a margin, without probabilities: fit it again"
            )
        slope, offsets = self.calibration
        return slope * by_class(scores)[: self.n_classes] + offsets[: self.n_classes, None]


@dataclass(frozen=True)
class MultilabelHead(Head):
    """Several labels a row. Each has its own score, and its own probability."""

    never_empty: bool = False  # a row has its best label, whatever the score

    def best(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Whether each row has each label."""
        chosen = scores > 0
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= self.never_empty
        return chosen

    def probabilities(self, scores: NDArray[Any]) -> Floats:
        return np.exp(self.log_probabilities(scores))

    def log_probabilities(self, scores: NDArray[Any]) -> Floats:
        return np.ascontiguousarray(-np.logaddexp(0, -self._logits(scores)).T)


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
