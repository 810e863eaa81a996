"""Reads entities from tags as conlleval does, whatever their scheme and even if it is broken."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.factorize import factorize
from perceptron._data.labels import Codes
from perceptron._features.tokens.nesting import flatten

Starts: TypeAlias = NDArray[np.int64]

SPAN_TAG = re.compile(r"O|([BIESMLU])(?:-(.+))?", re.DOTALL)


class Counts(NamedTuple):
    """Entities that were found exactly, that were predicted, and that are in the true tags."""

    right: int
    predicted: int
    true: int

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.predicted + self.true, 1)


class Entities(NamedTuple):
    """Places among the tokens of all sentences; an entity's end is one past its last token."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    types: Codes


def split(tag: Any) -> tuple[str, str] | None:
    """The prefix and type of a tag such as `B-PER`, `B` or `O`; None for any other."""
    found = SPAN_TAG.fullmatch(tag) if isinstance(tag, str) else None
    return (found[1] or "O", found[2] or "") if found else None


class SpanReader:
    """Finds the entities in tokens that are given as places among these tags."""

    def __init__(self, tags: Sequence[Any]) -> None:
        parts = []
        for tag in tags:
            if (part := split(tag)) is None:
                raise ValueError(f"{tag!r:.40} is not a tag of entities, as O, B-PER or I-PER are")
            parts.append(part)
        self.types = sorted({kind for prefix, kind in parts if prefix != "O"})
        numbers = {kind: number for number, kind in enumerate(self.types)}
        self._type = np.array([-1 if p == "O" else numbers[kind] for p, kind in parts], np.int32)
        # A token joins the one before if it continues the type which that one leaves open.
        self._leaves_open = np.where([p in "BIM" for p, _ in parts], self._type, -1)
        self._continues = np.where([p in "IEML" for p, _ in parts], self._type, -2)

    def read(self, codes: Codes, starts: Starts) -> Entities:
        """The entities, in order. None crosses the start of a sentence."""
        joins = np.empty(len(codes) + 1, bool)
        joins[1:-1] = self._leaves_open.take(codes[:-1]) == self._continues.take(codes[1:])
        joins[starts] = False
        types = self._type.take(codes)
        inside = types >= 0
        first, last = (inside > joins[:-1]).nonzero()[0], (inside > joins[1:]).nonzero()[0]
        return Entities(first, last + 1, types[first])

    def spans(self, codes: Codes) -> list[tuple[int, int, str]]:
        """One sentence's `(start, end, type)`."""
        starts, ends, types = self.read(codes, np.array([0, len(codes)], np.int64))
        names = [self.types[number] for number in types.tolist()]
        return list(zip(starts.tolist(), ends.tolist(), names, strict=True))

    def counts(self, true: Codes, predicted: Codes, starts: Starts) -> dict[str, Counts]:
        """By type. An entity is right if its start, its end and its type all are."""
        wanted, found = self.read(true, starts), self.read(predicted, starts)
        end_at, type_at = np.zeros((2, len(true)), np.int64)
        end_at[wanted.starts], type_at[wanted.starts] = wanted.ends, wanted.types
        right = (end_at[found.starts] == found.ends) & (type_at[found.starts] == found.types)
        columns = [
            np.bincount(types, minlength=len(self.types)).tolist()
            for types in (found.types[right], found.types, wanted.types)
        ]
        return dict(zip(self.types, map(Counts, *columns), strict=True))


def spans(tags: Iterable[str]) -> list[tuple[int, int, str]]:
    """The `(start, end, type)` of each entity in one sentence's tags."""
    reader, codes = _numbered(list(tags))
    return reader.spans(codes)


def entity_counts(
    true: Iterable[Iterable[str]], predicted: Iterable[Iterable[str]]
) -> dict[str, Counts]:
    """Compare the tags of many sentences, by type of entity."""
    (wanted, starts), (found, found_starts) = flatten(true, "tags"), flatten(predicted, "tags")
    check_lengths(starts, found_starts, "true tags", "predicted tags")
    reader, codes = _numbered(wanted + found)
    return reader.counts(codes[: len(wanted)], codes[len(wanted) :], starts)


def total(counts: Mapping[str, Counts]) -> Counts:
    """Over all types."""
    return Counts(*(sum(count[i] for count in counts.values()) for i in range(3)))


def check_lengths(starts: Starts, others: Starts, items: str, other_items: str) -> None:
    """Two lists of sentences must pair up, item by item."""
    if len(starts) != len(others):
        raise ValueError(
            f"there are {len(starts) - 1} sentences of {items} "
            f"but {len(others) - 1} of {other_items}"
        )
    for i in (starts != others).nonzero()[0][:1]:
        raise ValueError(
            f"sentence {i - 1} has {starts[i] - starts[i - 1]} {items} "
            f"but {others[i] - others[i - 1]} {other_items}"
        )


def _numbered(tags: list[str]) -> tuple[SpanReader, Codes]:
    codes, firsts = factorize(tags)
    return SpanReader([tags[first] for first in firsts]), codes
