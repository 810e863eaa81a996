"""Tokens to rows of features."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import in_turns
from perceptron._data.labels import Codes
from perceptron._features.hashtable import HashTable
from perceptron._features.tokens.dicts import Dicts
from perceptron._features.tokens.inputs import Tokens
from perceptron._features.tokens.keys import columns_of
from perceptron._features.tokens.names import names
from perceptron._features.tokens.words import WIDTH, Words
from perceptron._training.sequences import TokenRows
from perceptron._training.viterbi import occurrences

PART = 1 << 14  # tokens. It does not depend on n_jobs, and so neither does the order of columns.
MIN_COUNT = 3  # of a feature that joins tokens
GIVEN = {
    "words": "string tokens alone",
    "dicts": "tokens that are dicts of features",
    "both": "string tokens with features=",
}


class Sparse(NamedTuple):
    """Users' own features, before their keys are looked up."""

    indptr: NDArray[np.int64]
    keys: NDArray[np.uint64]
    values: NDArray[np.float32]


class TokenEncoder(NamedTuple):
    """A feature's column is its key's number in the table."""

    kind: str  # one of GIVEN
    table: HashTable

    @property
    def n_columns(self) -> int:
        return len(self.table) + 1

    def rows(self, tokens: Tokens) -> TokenRows:
        """Features that the model lacks get column 0."""
        n_tokens = int(tokens.starts[-1])
        if tokens.kind != self.kind and n_tokens:
            raise ValueError(
                f"this Tagger learned from {GIVEN[self.kind]}, but was given {GIVEN[tokens.kind]}"
            )
        words, sparse = _read(tokens)
        fixed = np.empty((n_tokens, 0 if words is None else WIDTH), np.int32)
        if words is not None:
            words.columns(columns_of(self.table, words.keys), fixed)
        if sparse is None:
            return TokenRows(tokens.starts, fixed)
        columns = columns_of(self.table, sparse.keys)
        return TokenRows(tokens.starts, fixed, sparse.indptr, columns, sparse.values)


def named_features(tokens: Tokens, rows: TokenRows, at: int) -> list[tuple[str, int, float]]:
    """The name, column and value of each feature of one token of one sentence."""
    found = [] if tokens.words is None else names(tokens.words, at)
    columns, values = rows.fixed[at].tolist(), [1.0] * len(found)
    if tokens.dicts and rows.indptr is not None and rows.columns is not None:
        values += Dicts(found).read(tokens.dicts[at : at + 1])[2].tolist()
        columns += rows.columns[rows.indptr[at] : rows.indptr[at + 1]].tolist()
    return list(zip(found, columns, values, strict=True))


def learn_encoder(tokens: Tokens, threads: int) -> tuple[TokenEncoder, TokenRows]:
    """Number the features, and give the rows.

    Most of the features that join neighbouring tokens are rare. Those are left out, which makes
    the model several times smaller at no cost in accuracy.
    """
    table, parts = HashTable(), tokens.parts(PART)
    numbered: list[tuple[Words, Codes]] = []
    indptrs, columns, values = [np.zeros(1, np.int64)], [], []
    for words, sparse in in_turns(_read, parts, threads):
        if words is not None:
            numbered.append((words, columns_of(table, words.keys, add=True)))
            del words.keys
        if sparse is not None:
            indptrs.append(sparse.indptr[1:] + indptrs[-1][-1])
            columns.append(columns_of(table, sparse.keys, add=True))
            values.append(sparse.values)
    fixed = np.empty((tokens.starts[-1], WIDTH if numbered else 0), np.int32)
    if numbered:
        joining = [numbers[words.n_word_keys :] for words, numbers in numbered]
        counts = occurrences(joining, len(table) + 1)
        kept = (counts == 0) | (counts >= MIN_COUNT)  # a word's own keys have no count
        kept[0] = False
        table, renumbered = HashTable(table.keys()[kept[1:]]), kept.cumsum(dtype=np.int32) * kept
        columns, at = [renumbered.take(part) for part in columns], 0
        for (words, numbers), part in zip(numbered, parts, strict=True):
            words.columns(renumbered.take(numbers), fixed[at : at + part.starts[-1]])
            at += part.starts[-1]
    extra: list[Any] = [np.concatenate(arrays) for arrays in (indptrs, columns, values) if columns]
    return TokenEncoder(tokens.kind, table), TokenRows(tokens.starts, fixed, *extra)


def _read(tokens: Tokens) -> tuple[Words | None, Sparse | None]:
    words = sparse = None
    if tokens.words is not None:
        try:
            words = Words(tokens.words, tokens.starts)
        except TypeError:
            at, token = next(p for p in enumerate(tokens.words) if not isinstance(p[1], str))
            raise TypeError(
                f"{tokens.place(at)}: expected a string, as the first token is, got {token!r:.40}"
            ) from None
    if tokens.dicts is not None:
        reader = Dicts()
        try:
            sparse = Sparse(*reader.read(tokens.dicts))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{tokens.place(reader.token)}: {error}") from None
    return words, sparse
