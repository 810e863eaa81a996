"""The one door for sentences and their tags. Every error names its sentence."""

from collections.abc import Iterable
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from perceptron._data.factorize import factorize
from perceptron._data.labels import Codes, numbering, sort_labels
from perceptron._features.tokens.nesting import flatten
from perceptron._features.tokens.spans import Starts, check_lengths


class Tokens(NamedTuple):
    """The tokens of some sentences, one after another: strings, dicts of features, or both."""

    starts: Starts
    words: tuple[Any, ...] | None
    dicts: tuple[Any, ...] | None
    first: int = 0  # the first sentence's number among those that the user gave

    @property
    def kind(self) -> str:
        """What a model must be given again."""
        return "dicts" if self.words is None else "words" if self.dicts is None else "both"

    def place(self, token: int) -> str:
        """Where a token is, in the user's terms."""
        return place_of(self.starts, token, self.first)

    def parts(self, size: int) -> list["Tokens"]:
        """Runs of whole sentences, of about `size` tokens each."""
        if self.starts[-1] <= size:
            return [self]
        cuts = np.searchsorted(self.starts, np.arange(0, self.starts[-1], size))
        cuts = np.union1d(cuts, len(self.starts) - 1)
        return [self._between(first, stop) for first, stop in pairwise(cuts.tolist())]

    def _between(self, first: int, stop: int) -> "Tokens":
        tokens = slice(self.starts[first], self.starts[stop])
        starts = self.starts[first : stop + 1] - tokens.start
        return Tokens(
            starts, self.words and self.words[tokens], self.dicts and self.dicts[tokens], first
        )


def as_tokens(sentences: Iterable[Any], features: Iterable[Any] | None = None) -> Tokens:
    """The first token tells strings from dicts. The encoder checks the others as it reads them."""
    tokens, starts = flatten(sentences, "tokens")
    is_word = not tokens or isinstance(tokens[0], str)
    if features is None:
        tokens_ = tuple(tokens)
        return Tokens(starts, tokens_, None) if is_word else Tokens(starts, None, tokens_)
    if not is_word:
        raise ValueError("features= adds to string tokens: merge it into tokens that are dicts")
    dicts, dict_starts = flatten(features, "dicts of features")
    check_lengths(starts, dict_starts, "tokens", "dicts of features")
    return Tokens(starts, tuple(tokens), tuple(dicts))


def as_tags(tags: Iterable[Any], starts: Starts) -> tuple[list[Any], Codes]:
    """The sorted tags that occur, and each token's place among them."""
    flat, tag_starts = flatten(tags, "tags")
    check_lengths(starts, tag_starts, "tokens", "tags")
    try:
        codes, firsts = factorize(flat)
    except TypeError:  # something that cannot be hashed
        codes, firsts = np.empty(0, np.int32), list(range(len(flat)))
    found = [_checked_tag(flat[first], starts, first) for first in firsts]
    classes = sort_labels(found)
    numbers = numbering(classes)
    return classes, np.array([numbers[tag] for tag in found], np.int32).take(codes)


def _checked_tag(tag: Any, starts: Starts, token: int) -> str | int:
    if isinstance(tag, str) and tag:
        return str.__str__(tag)
    if isinstance(tag, Integral | np.bool_):
        return bool(tag) if isinstance(tag, bool | np.bool_) else int(tag)
    raise ValueError(
        f"{place_of(starts, token)}: the tag is missing, or is not a string or a whole number: "
        f"{tag!r:.40}"
    )


def place_of(starts: Starts, token: int, first: int = 0) -> str:
    sentence = int(np.searchsorted(starts, token, "right")) - 1
    return f"sentence {first + sentence}, token {token - starts[sentence]}"
