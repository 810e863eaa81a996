"""The tasks that turn blocks of a cluster's data into shards. Each is a pure function."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from perceptron._data.frames import as_frame, index_of
from perceptron._data.labels import Codes, Floats, Labels, distinct
from perceptron._data.matrices import as_rows, feature_names
from perceptron._model.jobs import aligned, column_totals, squared_norms
from perceptron._model.rule import Rule, Scaling
from perceptron._training.epochs import Examples, Order, shuffler
from perceptron._training.fit import Blueprint
from perceptron._training.measuring import typical_norm
from perceptron._training.mixing import Mixed, stratified_split, visit


@dataclass(eq=False)
class Shard:
    """Rows that have been checked."""

    matrix: Any
    norms: Floats
    codes: Codes
    sample_weights: Floats | None = None
    draws: tuple[int, Callable[[], Order]] | None = field(default=None, init=False)

    def examples(self) -> Examples:
        """As the kernels take them."""
        rows = as_rows(self.matrix)
        rows.checked = True
        return aligned(Examples(rows, self.codes, self.sample_weights, self.norms))

    def order(self, n_classes: int, seed: int, at: int) -> Order:
        """The order of round `at`. A shard that has moved, or been made again, catches up."""
        kept, self.draws = self.draws, None
        if kept is None or kept[0] > at:
            kept = 0, shuffler(self.examples(), n_classes, seed)
        for _ in range(kept[0], at):
            kept[1]()
        self.draws = at + 1, kept[1]
        return kept[1]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.matrix, self.norms, self.codes, self.sample_weights)

    def __sizeof__(self) -> int:
        """Dask spills and places data by this, and its older releases misjudge a `csr_array`."""
        rows = as_rows(self.matrix)
        arrays = rows.values, rows.indices, rows.indptr, self.norms, self.codes, self.sample_weights
        return sum(array.nbytes for array in arrays if array is not None)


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


def split_frame(native: Any, label: Hashable, block: int, n_shards: int) -> tuple[Any, ...]:
    """`split`, with the labels in one of the columns."""
    frame = as_frame(native)
    X, y = frame.drop([label]), frame.get_column(label)
    return split(X.to_native(), y.to_native(), block, n_shards)


def split(X: Any, y: Any, block: int, n_shards: int) -> tuple[Any, ...]:
    """Check a block, and split its rows class by class: its summary, then a piece a shard."""
    with naming(block):
        rows = as_rows(X)
        norms = squared_norms(rows)
        labels, codes = distinct(y, len(rows))
        indexes = index_of(X), index_of(y)
        if all(index is not None for index in indexes) and not indexes[0].equals(indexes[1]):
            raise ValueError("X and y have different indexes: use fit(model, frame, 'label')")
    matrix: Any = rows.values
    if rows.indices is not None and rows.indptr is not None:
        matrix = sparse.csr_array((matrix, rows.indices, rows.indptr), (len(rows), rows.n_features))
    pieces = [Shard(matrix, norms, codes)]
    if n_shards > 1:
        parts = stratified_split(codes, n_shards)
        parts = [parts[(number + block) % n_shards] for number in range(n_shards)]  # even sizes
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
        matrix = np.empty((sum(map(len, matrices)), matrices[0].shape[1]), dtype)  # row by row
        np.concatenate(matrices, out=matrix)
    codes = np.concatenate(
        [table[piece.codes] for table, piece in zip(tables, pieces, strict=True)]
    )
    norms = np.concatenate([piece.norms for piece in pieces])
    return Shard(matrix, norms, codes, None if by_class is None else by_class[codes])


def totals(shard: Shard, bounds: Floats | None) -> Floats:
    """Its `column_totals`."""
    examples = shard.examples()
    return column_totals(examples.rows, examples.sample_weights, bounds)


def scale(shard: Shard) -> float:
    """Its typical squared norm."""
    return typical_norm(shard.norms)


def standardised(shard: Shard, scaling: Scaling) -> Shard:
    """With the norms that this scaling gives."""
    return replace(shard, norms=squared_norms(as_rows(shard.matrix), scaling))


def visit_shard(
    blueprint: Blueprint,
    rule: Rule,
    start: Mixed | None,
    shard: Shard,
    shuffle: tuple[int, int] | None,
    number: int,
    share: float,
) -> Mixed:
    """`visit`, in the order that a seed gives to a round."""
    order = shard.order(blueprint.n_classes, *shuffle) if shuffle else None
    return visit(blueprint, rule, start, shard.examples(), order, number, share)
