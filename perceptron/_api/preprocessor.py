"""Texts to lists of word indices, for `LightPerceptron`."""

import operator
from collections.abc import Iterable, Mapping
from types import MappingProxyType

import numpy as np

from perceptron._data.texts import as_texts
from perceptron._features.text.ngrams import Counter, Reader
from perceptron._features.text.vocabulary import Vocabulary

_WORDS_ONLY = ((1, 1), (0, 0), False)


class LightPreprocessor:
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

    def __init__(self, max_vocab_size: int = 1000) -> None:
        if operator.index(max_vocab_size) < 1:
            raise ValueError(f"max_vocab_size must be at least 1, not {max_vocab_size}")
        self.max_vocab_size = max_vocab_size
        self._reader = Reader(Vocabulary(), *_WORDS_ONLY)
        self._indices: dict[str, int] = {}  # filled when `vocabulary` is first read

    def build_vocabulary(self, texts: Iterable[str]) -> None:
        """Start afresh and number the words, most frequent first, ties by first appearance."""
        found, kept = Vocabulary(), Vocabulary()
        totals = Counter(found, *_WORDS_ONLY, learn=True).totals(as_texts(texts))
        kept.absorb(found, np.argsort(-totals, kind="stable")[: self.max_vocab_size])
        self._reader, self._indices = Reader(kept, *_WORDS_ONLY), {}

    def text_to_sparse(self, text: str) -> list[int]:
        """Give the sorted indices of the known words in a text, each once."""
        return self._reader.columns(text)

    def get_vocab_size(self) -> int:
        """Give the number of words kept."""
        return len(self._reader.vocabulary)

    @property
    def vocabulary(self) -> Mapping[str, int]:
        """Each word with its index; read-only."""
        if not self._indices:
            words = self._reader.vocabulary.names(np.arange(self.get_vocab_size()))
            self._indices = {word: index for index, word in enumerate(words)}
        return MappingProxyType(self._indices)
