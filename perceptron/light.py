"""The Light perceptron: labels 0 and 1, for sorting texts into action and non-action."""

from collections.abc import Collection, Iterable
from typing import Any

from numpy.typing import ArrayLike

from perceptron._api.preprocessor import LightPreprocessor
from perceptron._api.variant import Variant
from perceptron._common.errors import check_count, check_number
from perceptron._data.convert import as_values
from perceptron._data.labels import Floats, as_signs
from perceptron._data.lists import active_row, pack_active, pack_dense
from perceptron._data.rows import one_row
from perceptron._model.state import Rule
from perceptron._training.epochs import Examples, epochs

__all__ = ["LightPerceptron", "LightPreprocessor"]


class LightPerceptron(Variant):
    """A binary perceptron that is retrained from zero each time.

    Training counts whole steps, and only `weights` and `bias` are scaled by the learning rate.
    On features of 0 and 1 the arithmetic is therefore exact.

    Attributes
    ----------
    converged : bool
        Whether the last epoch of `train` had no mistakes.

    Examples
    --------
    >>> model = LightPerceptron(input_size=10)
    >>> model.train([([1, 4], 1), ([2, 4], 0)])
    >>> model.predict_sparse([4, 1], total_size=10), model.converged
    (1, True)
    """

    def __init__(self, input_size: int, learning_rate: float = 0.1) -> None:
        super().__init__(
            check_count("input_size", input_size, least=0), Rule(zero_is_negative=True)
        )
        self.learning_rate = check_number("learning_rate", learning_rate, most=1e100)
        self.converged = False

    @property
    def input_size(self) -> int:
        """The number of weights."""
        return self._engine.n_features

    @property
    def weights(self) -> Floats:
        """The weights, read-only."""
        weights: Floats = self.learning_rate * self._engine.w[:, 0]
        weights.flags.writeable = False
        return weights

    @property
    def bias(self) -> float:
        """The bias, read-only."""
        return self.learning_rate * float(self._engine.biases[0, 0])

    def train(
        self,
        training_data: Iterable[tuple[Any, int]],
        is_sparse: bool = True,
        max_epochs: int = 100,
        early_stop: bool = True,
    ) -> None:
        """Train from zero on `(features, label)` pairs, in order.

        Sparse features list the indices of the ones. An epoch without mistakes changes nothing, so
        training always ends there, and `early_stop` makes no difference to the result.
        """
        limit = check_count("max_epochs", max_epochs, least=0)
        pairs = list(training_data)
        try:
            features, labels = [x for x, _ in pairs], [label for _, label in pairs]
        except (TypeError, ValueError):
            row = next(i for i, pair in enumerate(pairs) if not _is_pair(pair))
            raise ValueError(f"row {row} is not a (features, label) pair") from None
        rows = pack_active(features, self.input_size) if is_sparse else pack_dense(features)
        self._check_size("each row's length", rows.n_features)
        with self._draft(from_zero=True) as engine:
            examples = Examples(rows, engine.measure(rows), as_signs(labels, len(rows), negative=0))
            mistakes = list(epochs(engine, examples, limit))
        self.converged = mistakes[-1:] == [0]

    def predict_sparse(self, active_indices: Collection[int], total_size: int) -> int:
        """1 or 0 for a row that is 1 at these indices, which all lie below `total_size`."""
        if type(total_size) is not int or not 0 <= total_size <= self._engine.n_features:
            self._check_size("total_size", total_size)
        return self._engine.best_one(active_row(active_indices, total_size))

    def predict_dense(self, input_vector: ArrayLike) -> int:
        """1 or 0 for a dense row. One shorter than `input_size` is taken to end in zeros."""
        values = as_values(input_vector, "input_vector")
        if len(values) > self._engine.n_features:
            self._check_size("the vector's length", len(values))
        return self._engine.best_one(one_row(values, -1))

    def __repr__(self) -> str:
        return f"LightPerceptron(input_size={self.input_size}, learning_rate={self.learning_rate})"

    def _check_size(self, name: str, size: int) -> None:
        if check_count(name, size, least=0) > self.input_size:
            raise ValueError(f"{name} is {size}, which is more than input_size={self.input_size}")


def _is_pair(pair: object) -> bool:
    return isinstance(pair, Collection) and len(pair) == 2
