"""`Layout`: which weight belongs to which term, and the rows that select them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import thread_count
from perceptron._data.rows import Rows, csr_rows
from perceptron._features.table.columns import Column
from perceptron._features.table.encoder import Coded, in_threads
from perceptron._features.table.fields import SET, Bins, Field, Levels, OneOf
from perceptron._features.table.terms import Terms, append_rows
from perceptron._model.prediction import scores
from perceptron._model.weights import Weights

Cross: TypeAlias = tuple[int, ...]  # the places of its fields

GRIDS = {1: 32, 2: 16, 3: 8, 4: 5, 5: 4}  # a number's levels, by how many fields its term has
BLOCK = 1 << 16  # entries expanded at a time, so that they stay in the cache


@dataclass(eq=False)
class Layout:
    """The weights are those of the words, the slopes, the single fields and then the crosses.

    So a layout without crosses is the start of any other. A number's categories are not among the
    single fields: they must earn their place, as crosses do.
    """

    columns: Sequence[Column]
    max_cells: int  # of a cross, beyond which it is hashed
    slope: float  # the standard deviation of a slope's values; a lookup's value is 1
    emphasis: float = 1.0  # the length of a text's entries
    silent: Collection[int] = ()  # fields that told nothing by themselves, and get no term alone
    one_hots: Sequence[range] = ()  # runs of fields, each of which gives crosses one more field
    crosses: Sequence[Cross] = ()

    def __post_init__(self) -> None:
        self.fields: list[Field] = [field for column in self.columns for field in column.fields]
        self.texts = [(column.name, column.words) for column in self.columns if column.words]
        self.first_words = list(accumulate((len(w.scale) for _, w in self.texts), initial=0))
        on_trial = {column.fields[1] for column in self.columns if column.type == "code"}
        self.on_trial = [place for place, field in enumerate(self.fields) if field in on_trial]
        skipped = {*self.on_trial, *self.silent}
        alone = {place: field for place, field in enumerate(self.fields) if place not in skipped}
        self.slopes = [
            (place, _slope(field, self.slope))
            for place, field in alone.items()
            if isinstance(field, Bins) and field.size > 4
        ]
        self.fields += [OneOf([self.fields[place] for place in run]) for run in self.one_hots]
        self.lookups: list[list[tuple[int, Levels]]] = []
        uses = [0] * len(self.fields)
        for term in [*zip(alone), *self.crosses]:
            # Each use of a field shifts its grid by the golden ratio, so that no two edges meet.
            grids = [self.fields[f].levels(GRIDS[len(term)], uses[f] * 0.618 % 1) for f in term]
            self.lookups.append(list(zip(term, grids, strict=True)))
            for place in term:
                uses[place] += 1
        sizes = [field.size for field in self.fields]
        self.terms = Terms(sizes, self.lookups, self.slopes, self.max_cells, self.first_words[-1])
        self.n_features = self.terms.n_cells

    @property
    def scale(self) -> float:
        """About the squared norm of any row."""
        slopes, texts = len(self.slopes) * self.slope**2, len(self.texts) * self.emphasis**2
        return len(self.lookups) + slopes + texts

    def add_one_hots(self, coded: Coded) -> Coded:
        """Append their codes to those of the columns."""
        for run in self.one_hots:
            found = np.zeros(coded.n_rows, np.min_scalar_type(len(run)))
            for code, place in enumerate(run, 1):
                np.maximum(found, (coded.codes[place] == SET) * found.dtype.type(code), out=found)
            coded.codes.append(found)
        return coded

    def blocks(self, coded: Coded, rows: range, size: int = BLOCK) -> list[slice]:
        """These rows, in runs to expand at a time."""
        words = sum(len(bag.values) // max(len(bag.starts) - 1, 1) for bag, _ in coded.bags)
        step = max(size // (self.terms.width + words + 1), 64)
        return [slice(first, min(first + step, rows.stop)) for first in rows[::step]]

    def rows(self, coded: Coded, block: slice) -> Rows:
        """Expand a run of rows. Each has an entry for every term, and then its words."""
        width = self.terms.width
        starts = np.arange(block.stop - block.start + 1, dtype=np.int64) * width
        for words, chosen in coded.bags:
            starts[1:] += np.cumsum(words.starts[1:][chosen[block]] - words.starts[chosen[block]])
        cells, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        self.terms.expand(coded.codes, block.start, starts, cells, values)
        if coded.bags:
            ends = starts[:-1] + width
            for (words, chosen), first in zip(coded.bags, self.first_words, strict=False):
                append_rows(chosen[block], *words, first, self.emphasis, ends, cells, values)
        rows = csr_rows(starts, cells, values, self.n_features)
        rows.checked = True  # no code can lead outside the weights
        return rows

    def scores(
        self, weights: Weights, coded: Coded, rows: range, n_jobs: int | None
    ) -> NDArray[Any]:
        """The scores of these rows."""

        def work(block: slice) -> NDArray[Any]:
            return scores(weights, self.rows(coded, block))

        size = BLOCK if thread_count(n_jobs) == 1 else 4 * BLOCK  # threads queue between blocks
        blocks = self.blocks(coded, rows, size)
        if not blocks:
            return np.empty((0, weights.n_classes) if weights.n_classes > 2 else 0, np.float32)
        return np.concatenate(in_threads(work, blocks, size // 4, n_jobs))


def _slope(field: Bins, spread: float) -> NDArray[np.float32]:
    """Each code's rank, with a mean of about 0 and about this spread. A gap has 0."""
    values = np.zeros(field.size, np.float32)
    values[1:] = (field.ranks - 0.5) * 12**0.5 * spread
    return values
