"""The Light perceptron: labels 0 and 1, for sorting texts into action and non-action."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from perceptron._api.saving import Saveable
from perceptron._api.variant import Variant
from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count, check_number
from perceptron._data.convert import as_values
from perceptron._data.labels import Floats, as_signs
from perceptron._data.lists import active_row, pack_active, pack_dense
from perceptron._data.rows import one_row
from perceptron._data.texts import as_texts
from perceptron._features.text.encoder import stored_vocabulary
from perceptron._features.text.ngrams import Counter, CounterPool
from perceptron._features.text.vocabulary import Vocabulary
from perceptron._model.rule import Rule
from perceptron._training.epochs import Examples, epochs

_WORDS_ONLY = ((1, 1), (0, 0), False)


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
            check_count("input_size", input_size, minimum=0), Rule(zero_is_negative=True)
        )
        self.learning_rate = check_number("learning_rate", learning_rate, maximum=1e100)
        self.converged = False

    @property
    def input_size(self) -> int:
        """The number of weights."""
        return self._weights.n_features

    @property
    def weights(self) -> Floats:
        """The weights, read-only."""
        weights: Floats = self.learning_rate * self._weights["w"][:, 0]
        weights.flags.writeable = False
        return weights

    @property
    def bias(self) -> float:
        """The bias, read-only."""
        return self.learning_rate * float(self._weights["bias"][0])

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
        limit = check_count("max_epochs", max_epochs, minimum=0)
        pairs = list(training_data)
        try:
            features, labels = [x for x, _ in pairs], [label for _, label in pairs]
        except (TypeError, ValueError):
            row = next(i for i, pair in enumerate(pairs) if not _is_pair(pair))
            raise ValueError(f"row {row} is not a (features, label) pair") from None
        rows = pack_active(features, self.input_size) if is_sparse else pack_dense(features)
        self._check_size("each row's length", rows.n_features)
        if is_sparse and _look_dense(features):
            warnings.warn(
                "the rows look dense, but are read as lists of indices: if they are values, "
                "pass is_sparse=False",
                stacklevel=2,
            )
        with self._draft(from_zero=True) as state:
            examples = Examples(
                rows, as_signs(labels, len(rows), negative=0), norms=state.measure(rows)
            )
            mistakes = list(epochs(state, examples, limit))
        self.converged = mistakes[-1:] == [0]

    def predict_sparse(self, active_indices: Collection[int], total_size: int) -> int:
        """1 or 0 for a row that is 1 at these indices, which all lie below `total_size`."""
        if type(total_size) is not int or not 0 <= total_size <= self._weights.n_features:
            self._check_size("total_size", total_size)
        return self._weights.best_one(active_row(active_indices, total_size))

    def predict_dense(self, input_vector: ArrayLike) -> int:
        """1 or 0 for a dense row. One shorter than `input_size` is taken to end in zeros."""
        values = as_values(input_vector, "input_vector")
        if len(values) > self._weights.n_features:
            self._check_size("the vector's length", len(values))
        return self._weights.best_one(one_row(values, -1))

    def __repr__(self) -> str:
        return f"LightPerceptron(input_size={self.input_size}, learning_rate={self.learning_rate})"

    def _check_size(self, name: str, size: int) -> None:
        if check_count(name, size, minimum=0) > self.input_size:
            raise ValueError(f"{name} is {size}, which is more than input_size={self.input_size}")


class LightPreprocessor(Saveable):
    """A vocabulary of the most frequent case-folded words.

    Punctuation is dropped. An emoji is a word, and so is each character of a script that is
    written without spaces.

    Parameters
    ----------
    max_vocab_size : int
        How many words to keep.

    Examples
    --------
    >>> preprocessor = LightPreprocessor(max_vocab_size=3)
    >>> preprocessor.build_vocabulary(["Open the door", "Close the door!"])
    >>> dict(preprocessor.vocabulary)
    {'the': 0, 'door': 1, 'open': 2}
    >>> preprocessor.text_to_sparse("OPEN the window")
    [0, 2]
    """

    _kind = "LightPreprocessor"
    _learned = ("_counters", "_indices")

    def __init__(self, max_vocab_size: int = 1000) -> None:
        if operator.index(max_vocab_size) < 1:
            raise ValueError(f"max_vocab_size must be at least 1, not {max_vocab_size}")
        self.max_vocab_size = max_vocab_size
        self._counters = CounterPool(Vocabulary(), *_WORDS_ONLY)
        self._indices: dict[str, int] = {}  # filled when `vocabulary` is first read

    def build_vocabulary(self, texts: Iterable[str]) -> None:
        """Start afresh and number the words, most frequent first, ties by first appearance."""
        found, kept = Vocabulary(), Vocabulary()
        totals = Counter(found, *_WORDS_ONLY, learn=True).totals(as_texts(texts))
        kept.absorb(found, np.argsort(-totals, kind="stable")[: self.max_vocab_size])
        self._counters, self._indices = CounterPool(kept, *_WORDS_ONLY), {}

    def text_to_sparse(self, text: str) -> list[int]:
        """Give the sorted indices of the known words in a text, each once."""
        return self._counters.columns(text)

    def get_vocab_size(self) -> int:
        """Give the number of words kept."""
        return len(self._counters.vocabulary)

    @property
    def vocabulary(self) -> Mapping[str, int]:
        """Each word with its index; read-only."""
        if not self._indices:
            words = self._counters.vocabulary.names(np.arange(self.get_vocab_size()))
            self._indices = {word: index for index, word in enumerate(words)}
        return MappingProxyType(self._indices)

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return {}, dict(zip(("keys", "spelling"), self._counters.vocabulary.arrays(), strict=True))

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._counters, self._indices = CounterPool(stored_vocabulary(arrays), *_WORDS_ONLY), {}


def _look_dense(rows: list[Any]) -> bool:
    """Equally long and all 0 and 1, in a way that indices seldom are: one repeats or they fall."""
    return all(len(row) == len(rows[0]) and set(row) <= {0, 1} for row in rows) and any(
        list(row) != sorted(set(row)) for row in rows
    )


def _is_pair(pair: object) -> bool:
    return isinstance(pair, Collection) and len(pair) == 2
