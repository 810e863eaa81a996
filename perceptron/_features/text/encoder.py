"""Chooses which n-grams become columns, and how much each counts."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count
from perceptron._common.threads import at_once
from perceptron._data.rows import Rows, csr_rows
from perceptron._features.text.ngrams import Counter, CounterPool
from perceptron._features.text.threads import even_runs, in_parts
from perceptron._features.text.vocabulary import CHARS, OPENING, WORD, Vocabulary
from perceptron._features.text.weighting import frequencies, renumber, weigh
from perceptron._model.packing import stored_floats

Sizes: TypeAlias = tuple[int, int]
Scale: TypeAlias = NDArray[np.float32]

LONGEST_NGRAM = 16
# Character n-grams triple the work. They pay only where there are few words to go on.
AUTO_CHARS, SHORT_TEXT, SMALL_CORPUS = (2, 4), 300, 30_000_000
# A word has many character n-grams, which would drown it. How a text opens says what it is for.
EMPHASIS = {CHARS: 0.5, OPENING: 1.5}


class Counts(NamedTuple):
    """The arrays of a CSR matrix, whose rows have distinct but unsorted columns."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def stacked(cls, parts: list[Self]) -> Self:
        """The rows of all the parts."""
        if len(parts) == 1:
            return parts[0]
        values, columns, starts = zip(*parts, strict=True)
        sizes = np.concatenate([[0], *map(np.diff, starts)])
        return cls(np.concatenate(values), np.concatenate(columns), np.cumsum(sizes))

    def as_rows(self, n_features: int) -> Rows:
        """As the kernels take them."""
        rows = csr_rows(self.starts, self.columns, self.values, n_features)
        rows.distinct = True
        return rows

    def renumbered(self, new: NDArray[np.int32]) -> Self:
        """Move each column to `new[column]`, or drop it if that is -1. Overwrites the arrays."""
        renumber(self.values, self.columns, self.starts, new)
        size = self.starts[-1]
        return self._replace(values=self.values[:size], columns=self.columns[:size])

    def weighed(self, scale: Scale, n_jobs: int | None = None, *, overwrite: bool = True) -> Self:
        """Damp the counts, scale the columns, and bring the rows to unit length."""
        out = self.values if overwrite else np.empty_like(self.values)
        runs = [self.starts[a : b + 1] for a, b in even_runs(self.starts[1:], n_jobs)]
        at_once(lambda starts: weigh(self.values, self.columns, starts, scale, out), runs)
        return self._replace(values=out)


class TextEncoder(NamedTuple):
    """What turns a text into a row."""

    counters: CounterPool
    scale: Scale

    def rows(self, texts: tuple[str, ...], n_jobs: int | None) -> Counts:
        """The weighed rows of these texts."""

        def work(part: tuple[str, ...]) -> Counts:
            return Counts(*self.counters.count(part)).weighed(self.scale)

        return Counts.stacked(in_parts(work, texts, n_jobs))

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        keys, spelling = self.counters.vocabulary.arrays()
        sizes = {"word_ngrams": self.counters.words, "char_ngrams": self.counters.chars}
        meta = {name: size if any(size) else None for name, size in sizes.items()}
        return meta, {"keys": keys, "spelling": spelling, "scale": self.scale}

    @classmethod
    def unpack(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Undo `pack`, trusting nothing."""
        vocabulary = stored_vocabulary(arrays)
        counters = CounterPool(vocabulary, *check_sizes(meta["word_ngrams"], meta["char_ngrams"]))
        scale = stored_floats(arrays, "scale", (len(vocabulary),), np.float32, minimum=0)
        return cls(counters, scale)


def stored_vocabulary(arrays: Arrays) -> Vocabulary:
    """The vocabulary of a saved model."""
    for name, dtype in (("keys", "uint64"), ("spelling", "uint8")):
        if arrays[name].dtype.name != dtype or arrays[name].ndim != 1:
            raise ValueError(f"{name} is not a list of {dtype}")
    return Vocabulary(arrays["keys"], arrays["spelling"])


def learn(
    texts: tuple[str, ...],
    word_ngrams: Any,
    char_ngrams: Any,
    min_df: int,
    max_features: int | None,
    n_jobs: int | None,
    *,
    every_word: bool = False,
    worth: Callable[[Counts, int], NDArray[Any]] | None = None,
) -> tuple[TextEncoder, Counts]:
    """Find the features, scaled by inverse document frequency, and count them in the texts.

    With `every_word`, single words are exempt from `min_df`. `max_features` keeps the columns in
    the most texts, each counted by its `worth` if that is given, and then tenfold for a word.
    """
    words, chars = check_sizes(word_ngrams, _resolve_auto(word_ngrams, char_ngrams, texts))
    min_df = check_count("min_df", min_df)
    if max_features is not None:
        check_count("max_features", max_features)
    vocabulary, parts = _count_all(texts, words, chars, n_jobs)
    if not len(vocabulary):
        raise ValueError(f"there is nothing to learn: the {len(texts)} texts have no n-gram")
    kinds = vocabulary.kinds()
    df = reduce(np.add, at_once(lambda part: frequencies(part.columns, len(kinds)), parts))
    kept = np.flatnonzero((df >= min_df) | (every_word & (kinds == WORD)))
    if not len(kept):
        raise ValueError(f"no n-gram occurs in {min_df} texts: lower min_df")
    if max_features is not None and len(kept) > max_features:
        parts = [Counts.stacked(parts)]
        rank = df if worth is None else df * worth(parts[0], len(df)) / (1 + 9 * (kinds != WORD))
        kept = np.sort(kept[np.argsort(-rank[kept], kind="stable")[:max_features]])
    if len(kept) < len(vocabulary):
        everything, vocabulary, new = vocabulary, Vocabulary(), np.full(len(df), -1, np.int32)
        new[kept] = vocabulary.absorb(everything, kept)
        parts, df, kinds = at_once(lambda part: part.renumbered(new), parts), df[kept], kinds[kept]
    scale = (1 + np.log((1 + len(texts)) / (1 + df))).astype(np.float32)
    for kind, emphasis in EMPHASIS.items():
        scale[kinds == kind] *= emphasis
    return TextEncoder(CounterPool(vocabulary, words, chars), scale), Counts.stacked(parts)


def check_sizes(word_ngrams: Any, char_ngrams: Any) -> tuple[Sizes, Sizes]:
    """The two settings as the kernels take them, with (0, 0) for None."""
    if word_ngrams is None and char_ngrams is None:
        raise ValueError("word_ngrams and char_ngrams leave no features: set one, as in (1, 2)")
    return _sizes("word_ngrams", word_ngrams), _sizes("char_ngrams", char_ngrams)


def _sizes(name: str, setting: Any) -> Sizes:
    match setting:
        case None:
            return 0, 0
        case (int() | np.integer() as low, int() | np.integer() as high):
            if 1 <= low <= high <= LONGEST_NGRAM:
                return int(low), int(high)
    raise ValueError(
        f"{name} must be None or (shortest, longest), from 1 to {LONGEST_NGRAM}, got {setting!r}"
    )


def _resolve_auto(word_ngrams: Any, char_ngrams: Any, texts: tuple[str, ...]) -> Any:
    if not (isinstance(char_ngrams, str) and char_ngrams == "auto"):
        return char_ngrams
    if word_ngrams is None:
        return AUTO_CHARS
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    mostly_short = 2 * np.count_nonzero(lengths <= SHORT_TEXT) >= len(texts)
    return AUTO_CHARS if mostly_short and lengths.sum() <= SMALL_CORPUS else None


def _count_all(
    texts: tuple[str, ...], words: Sizes, chars: Sizes, n_jobs: int | None
) -> tuple[Vocabulary, list[Counts]]:
    """Each thread numbers its own n-grams. Merged in order, they are as one thread has them."""

    def work(part: tuple[str, ...]) -> tuple[Vocabulary, Counts]:
        own = Vocabulary()
        return own, Counts(*Counter(own, words, chars, learn=True).count(part))

    (merged, first), *others = in_parts(work, texts, n_jobs)
    rest = [counts.renumbered(merged.absorb(own, np.arange(len(own)))) for own, counts in others]
    return merged, [first, *rest]
