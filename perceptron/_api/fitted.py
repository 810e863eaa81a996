"""The attributes that a fitted linear model shows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import Labels
from perceptron._model.head import Head
from perceptron._model.model import Model
from perceptron._model.weights import Weights


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """So that a write to a derived array raises, and is not lost in silence."""
    array.flags.writeable = False
    return array


class Fitted:
    """Subclasses give `_linear`."""

    def _linear(self) -> Model:
        """What has been learned. Raises `NotFittedError` before that."""
        raise NotImplementedError

    def _settled(self) -> Weights:
        return self._linear().weights.settled()

    def _head(self) -> Head:
        return self._linear().head

    @property
    def classes_(self) -> Labels:
        """The labels, sorted."""
        return self._linear().classes

    @property
    def intercept_(self) -> NDArray[Any]:
        """The intercepts, read-only: one for each class, or one for two."""
        weights = self._settled()
        return read_only(weights["bias"].astype(weights.dtype))


class FittedInEpochs(Fitted):
    """For a model that has `fit`."""

    @property
    def mistakes_(self) -> list[int]:
        """The number of updates in each epoch of the last `fit` or `partial_fit`."""
        return self._linear().mistakes[:]

    @property
    def n_iter_(self) -> int:
        """The number of epochs of the last `fit` or `partial_fit`."""
        return len(self.mistakes_)

    @property
    def converged_(self) -> bool:
        """Whether the last epoch made no update."""
        return self.mistakes_[-1:] == [0]

    @property
    def validation_scores_(self) -> list[float]:
        """Each epoch's score on the validation data: AUC for two classes, or else accuracy."""
        found = self._linear().validation_scores
        if not found:
            raise AttributeError("this needs fit(X, y, validation=(X_val, y_val))")
        return found[:]

    @property
    def best_iter_(self) -> int:
        """The epoch that was kept, counting from 1."""
        return 1 + int(np.argmax(self.validation_scores_))
