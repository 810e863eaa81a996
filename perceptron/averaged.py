"""The averaged perceptron on sparse rows: labels -1 and +1, no margin and no bias.

The average is the mean of the weights after each update, the last one included.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron._api.variant import Variant
from perceptron._common.checks import check_count
from perceptron._data.convert import as_values
from perceptron._data.labels import Floats, as_signs
from perceptron._data.lists import pack_pairs
from perceptron._data.rows import Rows, csr_rows
from perceptron._model.rule import Rule
from perceptron._model.weights import Weights
from perceptron._training.epochs import Examples, Order
from perceptron._training.epochs import epochs as run_epochs

_RULE = Rule(bias_step=0.0, average=True, ticks_on_updates=True)


class AveragedPerceptron(Variant):
    """Weights that you update yourself, and their running average.

    Examples
    --------
    >>> model = AveragedPerceptron(n_features=2)
    >>> model.update([0], [1.0], +1)
    >>> model.update([1], [1.0], -1)
    >>> model.weights.tolist(), model.averaged().tolist()
    ([1.0, -1.0], [1.0, -0.5])
    """

    def __init__(self, n_features: int) -> None:
        super().__init__(check_count("n_features", n_features), _RULE)

    @property
    def n_features(self) -> int:
        """The number of weights."""
        return self._weights.n_features

    @property
    def weights(self) -> Floats:
        """The weights after the last update. A change counts as if it had always been there."""
        return self._weights["w"][:, 0]

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        values = as_values(weights, "weights")
        if len(values) != self.n_features or not np.isfinite(values).all():
            raise ValueError(f"weights must be {self.n_features} finite numbers")
        self.weights[:] = values

    def score(self, indices: ArrayLike, values: ArrayLike) -> float:
        """A sparse row's dot product with `weights`."""
        return self._weights.score_last((indices, values))

    def update(self, indices: ArrayLike, values: ArrayLike, label: int) -> None:
        """Add `label` times the row to the weights, whatever its score."""
        if label != 1 and label != -1:
            raise ValueError(f"label must be -1 or +1, got {label!r}")
        self._weights.learn_one((indices, values), 1 if label == 1 else 0, 1.0, True)

    def averaged(self) -> Floats:
        """The mean of the weights after each update."""
        return _average(self._weights)

    def __repr__(self) -> str:
        return f"AveragedPerceptron(n_features={self.n_features})"


class CsrPerceptron(Variant):
    """Trains on the three arrays of a CSR matrix. Each `fit` carries on from the last.

    Examples
    --------
    >>> CsrPerceptron(n_features=2).fit([0, 1], [0], [1.0], [+1]).tolist()
    [1.0, 0.0]
    """

    def __init__(self, n_features: int) -> None:
        super().__init__(check_count("n_features", n_features), _RULE)

    def fit(
        self,
        indptr: ArrayLike,
        indices: ArrayLike,
        values: ArrayLike,
        labels: ArrayLike,
        epochs: int = 10,
        seed: int = 0,
    ) -> Floats:
        """Train until an epoch has no mistakes, and return the averaged weights."""
        self._train(
            csr_rows(indptr, indices, values, self._weights.n_features), labels, epochs, seed
        )
        return _average(self._weights)

    def __repr__(self) -> str:
        return f"CsrPerceptron(n_features={self._weights.n_features})"

    def _train(self, rows: Rows, labels: Any, epochs: int, seed: int) -> list[int]:
        limit = check_count("epochs", epochs, minimum=0)
        examples = Examples(rows, as_signs(labels, len(rows)), norms=self._weights.measure(rows))
        rng, order = np.random.default_rng(seed), np.arange(len(rows), dtype=np.int64)

        def draw() -> Order:
            rng.shuffle(order)
            return order

        with self._draft() as state:
            return list(run_epochs(state, examples, limit, draw))


def fit(
    rows: Iterable[tuple[ArrayLike, ArrayLike]],
    labels: ArrayLike,
    n_features: int,
    epochs: int = 10,
    seed: int = 0,
) -> tuple[Floats, list[int]]:
    """Train on `(indices, values)` rows. Returns the averaged weights and each epoch's mistakes.

    Examples
    --------
    >>> weights, mistakes = fit([([0], [1.0]), ([1], [1.0])], [+1, -1], n_features=2)
    >>> weights.tolist(), mistakes
    ([1.0, -0.5], [2, 0])
    """
    model = CsrPerceptron(n_features)
    mistakes = model._train(pack_pairs(rows, n_features), labels, epochs, seed)
    return _average(model._weights), mistakes


def _average(state: Weights) -> Floats:
    return state.settled_copy()["w"][:, 0]
