"""The tasks that train on a cluster. Each is a pure function, so Dask may run it again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from perceptron._data.labels import Codes, Floats, Labels, distinct
from perceptron._data.matrices import as_rows, feature_names
from perceptron._model.jobs import aligned, column_totals, squared_norms
from perceptron._model.rule import Counters, Scaling
from perceptron._training.epochs import Examples, one_pass
from perceptron._training.fit import Blueprint
from perceptron._training.shuffle import Shuffler

Sums: TypeAlias = tuple[NDArray[Any], ...]


class Shard(NamedTuple):
    """Rows that have been checked. A plain tuple of arrays, so that Dask knows its size."""

    matrix: Any
    norms: Floats
    codes: Codes
    sample_weights: Floats | None = None

    def examples(self) -> Examples:
        """As the kernels take them."""
        rows = as_rows(self.matrix)
        rows.checked = True
        return aligned(Examples(rows, self.codes, self.sample_weights, self.norms))


class Summary(NamedTuple):
    """What the client needs to know of a block."""

    labels: Labels
    label_counts: NDArray[np.intp]
    shard_sizes: list[int]
    n_features: int
    dtype: np.dtype[Any]
    names: NDArray[np.object_] | None


@contextmanager
def naming(block: int) -> Iterator[None]:
    """Say in which block the input is bad."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"in block {block}, {error}") from None


def split(X: Any, y: Any, block: int, n_shards: int) -> tuple[Any, ...]:
    """Check a block, and split its rows out class by class: its summary, then a piece a shard.

    Every shard must be a sample of the whole, or their models do not mix.
    """
    with naming(block):
        rows = as_rows(X)
        norms = squared_norms(rows)
        labels, codes = distinct(y, len(rows))
        if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index):
            raise ValueError("X and y have different indexes: take both from one frame")
    matrix: Any = rows.values
    if rows.indices is not None and rows.indptr is not None:
        matrix = sparse.csr_array((matrix, rows.indices, rows.indptr), (len(rows), rows.n_features))
    pieces = [Shard(matrix, norms, codes)]
    if n_shards > 1:
        by_label = np.argsort(codes.astype(np.min_scalar_type(len(labels))), kind="stable")
        parts = [
            np.sort(by_label[(shard + block) % n_shards :: n_shards]) for shard in range(n_shards)
        ]
        pieces = [Shard(matrix[part], norms[part], codes[part]) for part in parts]
    sizes = [len(piece.codes) for piece in pieces]
    counts = np.bincount(codes, minlength=len(labels))
    return Summary(labels, counts, sizes, rows.n_features, rows.dtype, feature_names(X)), *pieces


def join(
    pieces: list[Shard], tables: list[Codes], dtype: np.dtype[Any], by_class: Floats | None
) -> Shard:
    """One shard from its pieces. `tables` turn each block's label numbers into class numbers."""
    matrix: Any
    matrices = [piece.matrix for piece in pieces]
    if any(map(sparse.issparse, matrices)):
        matrix = sparse.vstack([sparse.csr_array(each) for each in matrices], "csr", dtype)
    else:
        matrix = np.concatenate(matrices, dtype=dtype)
    codes = np.concatenate(
        [table[piece.codes] for table, piece in zip(tables, pieces, strict=True)]
    )
    norms = np.concatenate([piece.norms for piece in pieces])
    return Shard(matrix, norms, codes, None if by_class is None else by_class[codes])


def totals(shard: Shard, bounds: Floats | None) -> Floats:
    """Its `column_totals`."""
    return column_totals(shard.examples().rows, shard.sample_weights, bounds)


def standardised(shard: Shard, scaling: Scaling) -> Shard:
    """With the norms that this scaling gives."""
    return shard._replace(norms=squared_norms(as_rows(shard.matrix), scaling))


def visit(
    shard: Shard,
    blueprint: Blueprint,
    seed: int | None,
    start: Sums | None,
    mean: Sums | None,
    share: float,
    epoch_weight: float,
) -> tuple[Sums, Sums | None, int]:
    """One pass from the mixed state `start`.

    Returns this shard's `share` of the next mixed state; `mean` plus its share of this pass's mean
    weights, times `epoch_weight`; and the number of updates.
    """
    weights = blueprint.start()
    if start is not None:
        weights["w"][:], weights["bias"][:] = start[:2]
        weights.counters = Counters(0.0, *start[2].tolist())
    order = None if seed is None else Shuffler(shard.codes, weights.n_classes, seed).draw()
    updates = one_pass(weights, shard.examples(), order)
    if weights.rule.average:
        own = tuple(share * epoch_weight * array for array in weights.average())
        mean = add(mean, own) if mean else own
    totals = np.array(weights.counters[1:4])
    return (share * weights["w"], share * weights["bias"], share * totals), mean, updates


def add(first: Sums, *others: Sums) -> Sums:
    """Array by array, in a fixed order."""
    return tuple(sum(rest, start) for start, *rest in zip(first, *others, strict=True))
