"""Trains a scorecard on a table's codes, which are expanded into rows a block at a time."""

from dataclasses import replace
from functools import partial
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from perceptron._common.progress import Progress
from perceptron._common.threads import in_order
from perceptron._data.labels import Codes, Floats, Labels
from perceptron._features.table.columns import Column
from perceptron._features.table.encoder import Coded
from perceptron._features.table.frames import PIECE
from perceptron._features.table.layout import Layout
from perceptron._features.table.search import Search, with_crosses
from perceptron._features.text.fit import with_class_ratios
from perceptron._model.head import Calibration, Head
from perceptron._model.model import Model
from perceptron._model.rule import Rule
from perceptron._model.state import new_weights
from perceptron._model.weights import Weights
from perceptron._training.epochs import Examples, one_pass
from perceptron._training.metrics import auc

RATES = (0.5, 1.0, 2.0, 3.0)  # by epoch: noisy data stops at a low one, and clean data goes on
MIN_GAIN, MIN_DROP = 0.02, 1e-4  # an epoch must lower the loss by this share, and this much more
CROSSES = 30  # the default limit for two classes
MIN_VISITS = 500  # in an epoch: a smaller table is gone through several times
MAX_STEP = 2.0  # mean weights; a heavier row would overshoot, so it is visited several times
MAX_HELD_OUT, MAX_SEARCHED = 30_000, 100_000  # rows
MAX_RESIDUALS, MAX_CROSS_WEIGHTS = 1 << 20, 1 << 19  # so that many classes fit in memory


class Data(NamedTuple):
    """Some `rows` of a table. The codes, labels and weights are those of the whole table."""

    coded: Coded
    labels: NDArray[Any]  # class numbers, in a narrow type
    sample_weights: Floats | None
    rows: range

    def shuffled(self, rng: np.random.Generator) -> Self:
        """In place and once, so that any run of rows is a sample."""
        order = np.arange(self.coded.n_rows, dtype=np.min_scalar_type(self.coded.n_rows))
        rng.shuffle(order)
        for array in (*self.coded.arrays(), self.labels, self.sample_weights):
            if array is not None:
                old = array.copy()
                for start in range(0, len(order), PIECE):  # as `take` widens its indices
                    array[start : start + PIECE] = old.take(order[start : start + PIECE])
        return self

    def totals(self, n_classes: int) -> Floats:
        """Each class's weight."""
        totals = np.zeros(n_classes)
        for start in self.rows[::PIECE]:
            totals += np.bincount(*self.targets(slice(start, start + PIECE)), n_classes)
        return totals

    def targets(self, rows: range | slice) -> tuple[Codes, Floats | None]:
        run, weights = slice(rows.start, rows.stop), self.sample_weights
        return self.labels[run].astype(np.int32), None if weights is None else weights[run]


class Trainer:
    """The last tenth of the rows is held out, and the first ones are searched for crosses."""

    def __init__(self, classes: Labels, data: Data, rng: np.random.Generator, n_jobs: int) -> None:
        self.classes, self.data, self.rng, self.n_jobs = classes, data, rng, n_jobs
        self.head = Head(len(classes), Calibration(1.0, np.zeros(len(classes))))
        self.totals = data.totals(len(classes))
        n_rows = len(data.rows)
        self.minority = max(n_rows - self.totals.max(), 1)  # the rows outside the largest class
        self.passes = -(-MIN_VISITS // n_rows)
        n_kept = n_rows - (min(n_rows // 10, MAX_HELD_OUT) if n_rows >= 50 else 0)
        self.kept, self.held = (
            data._replace(rows=r) for r in (range(n_kept), range(n_kept, n_rows))
        )
        self.judged = self.held if self.held.rows else self.kept
        n_searched = min(5000 + n_rows // 5, MAX_SEARCHED, MAX_RESIDUALS // len(classes) + 1000)
        self.sample = data._replace(rows=range(min(n_kept, n_searched)))
        self.screened = data._replace(rows=range(min(n_kept, 2 * len(self.sample.rows))))

    def choose_terms(self, columns: list[Column], limit: int | None) -> tuple[Layout, Weights]:
        """Train without crosses on the sample, and search its residuals. Gives that model too."""
        n_rows, n_classes = len(self.data.rows), len(self.classes)
        self._weigh_words(columns)
        # The minority limits what can be learned. A small one can tell a trend but
        # not the weights of its bins, and cannot outweigh many useless columns.
        slope, n_affordable = (1 + 300 / self.minority) ** 0.5, 8 + int(self.minority) // 1000
        n_cells = min(n_rows // 2, MAX_CROSS_WEIGHTS // n_classes)
        max_cells = 1 << max(n_cells.bit_length() - 1, 10)
        layout = Layout(columns, max_cells, slope, emphasis=2.0)
        raw = self._residuals(self.totals / n_rows, self.screened)
        ranked, telling = self._screen(layout, raw, 0.5)  # a weak column is worth a useless one
        layout = replace(layout, silent=set(ranked[n_affordable:]) - telling)
        layout, weights = self._best_emphasis(layout)
        residuals = self._residuals(self._probabilities(layout, weights), self.sample)
        silent = set(layout.silent)
        if late := silent and silent & self._screen(layout, residuals, 0.1)[1]:
            layout = replace(layout, silent=silent - late)  # they tell something beside the others
            weights = self._first_model(layout)
            residuals = self._residuals(self._probabilities(layout, weights), self.sample)
        if limit is None:
            limit = int(CROSSES * min(n_classes - 1, 16) ** 0.5)
        if layout.fields:
            layout = with_crosses(layout, self.data.coded, ranked, residuals, limit, self.n_jobs)
        return layout, weights

    def train(
        self, layout: Layout, start: Weights, given: Data | None, limit: int, progress: Progress
    ) -> Model:
        """Run epochs until the loss stalls on the `given` rows, or else on the held-out ones.

        Starting from the model without crosses leaves to them only what no column explains.
        """
        weights, last = self._new_weights(layout), inf
        weights["w"][: start.n_features], weights["bias"][:] = start["w"], start["bias"]
        model = Model(weights, self.classes)
        trained, judged = (self.data, given) if given else (self.kept, self.judged)
        for epoch in range(limit):
            weights.rule = weights.rule._replace(rate=RATES[min(epoch, len(RATES) - 1)])
            model.mistakes.append(self._epoch(layout, weights, trained))
            scores = self._scores(layout, weights, judged)
            loss = self._loss(scores, judged)
            progress.advance(updates=model.mistakes[-1], loss=f"{loss:.4f}")
            if given:
                quality = self._quality(scores, given.labels)
                if quality > max(model.validation_scores, default=-inf):
                    model.weights = weights.settled_copy()
                model.validation_scores.append(quality)
            if loss > (1 - MIN_GAIN) * last - MIN_DROP:
                break
            last = loss
        if not given:  # the held-out rows are learned as often as the others
            for _ in model.mistakes:
                self._epoch(layout, weights, self.held)
            model.weights = weights.settled_copy()
        self._level(layout, model.weights)
        return model

    def _level(self, layout: Layout, weights: Weights) -> None:
        """A Newton step on the intercepts, as averaged steps leave a rare class too unlikely."""
        n_rows = len(self.data.rows)
        wanted = int(3000 * n_rows / self.minority)  # to hold that many of the smaller classes
        data = self.data._replace(
            rows=range(min(n_rows, wanted, MAX_RESIDUALS // len(self.classes)))
        )
        found = self.head.probabilities(self._scores(layout, weights, data))
        errors = self._residuals(found, data).sum(axis=0)
        curvatures = np.average(found * (1 - found), 0, data.targets(data.rows)[1]) * len(found)
        weights["bias"][:] += errors / (curvatures[-len(errors) :] + 10)  # 10 damps it for few rows

    def _weigh_words(self, columns: list[Column]) -> None:
        """As for a text model. The held-out labels have no say, or they would flatter the text."""
        labels = self.data.labels[: len(self.kept.rows)]
        texts = [(column, column.words) for column in columns if column.words]
        for (column, words), (counts, chosen) in zip(texts, self.data.coded.bags, strict=True):
            codes = np.full(len(counts.starts) - 1, -1, np.int32)
            codes[chosen[: len(labels)]] = labels  # a text that recurs counts once
            column.words = with_class_ratios(words, counts, codes, np.flatnonzero(codes < 0))
            counts.weighed(column.words.scale)

    def _screen(
        self, layout: Layout, residuals: Floats, false_share: float
    ) -> tuple[list[int], set[int]]:
        if not layout.fields:
            return [], set()
        return Search(layout.fields, self.data.coded, residuals, self.n_jobs).telling(false_share)

    def _best_emphasis(self, layout: Layout) -> tuple[Layout, Weights]:
        """A text may be an aside, or what the rows are about. Gives the first model too."""
        if not layout.texts:
            return layout, self._first_model(layout)
        loud = replace(layout, emphasis=3 * (layout.terms.width + 1) ** 0.5)
        models = {trial: self._first_model(trial) for trial in (layout, loud)}
        best = min(
            models, key=lambda t: self._loss(self._scores(t, models[t], self.judged), self.judged)
        )
        return best, models[best]

    def _probabilities(self, layout: Layout, weights: Weights) -> Floats:
        return self.head.probabilities(self._scores(layout, weights, self.sample))

    def _residuals(self, probabilities: Floats, data: Data) -> Floats:
        """Two classes have the same ones but for the sign, so the first is left out."""
        (labels, weights), first = data.targets(data.rows), int(len(self.classes) == 2)
        truth = labels[:, None] == np.arange(first, len(self.classes))
        found: Floats = truth - probabilities[..., first:]
        return found if weights is None else found * weights[:, None]

    def _first_model(self, layout: Layout) -> Weights:
        weights, priors = self._new_weights(layout), np.log(self.totals + 0.01)
        weights["bias"][:] = priors[1] - priors[0] if len(priors) == 2 else priors - priors.max()
        self._epoch(layout, weights, self.sample)
        return weights.settled_copy()

    def _new_weights(self, layout: Layout) -> Weights:
        seed = int(self.rng.integers(2**63))
        rule = Rule(margin=None, average=True, rate=RATES[0], recent=1 / 3)
        rule = rule._replace(scale=layout.scale, seed=seed)
        return new_weights(layout.n_features, rule, len(self.classes), np.float32)

    def _epoch(self, layout: Layout, weights: Weights, data: Data) -> int:
        """Visit the blocks, and each block's rows, in a new order. Returns the updates."""
        blocks, updates = layout.blocks(data.coded, data.rows) * self.passes, 0
        sizes = sorted({block.stop - block.start for block in blocks})
        orders = {n: self.rng.permutation(np.arange(n, dtype=np.int64)) for n in sizes}
        blocks = [blocks[place] for place in self.rng.permutation(len(blocks))]
        # Expanding is quicker than training, so more threads would only wait.
        expanded = in_order(partial(layout.rows, data.coded), blocks, min(self.n_jobs, 2))
        for block, rows in zip(blocks, expanded, strict=True):
            (labels, shares), order = data.targets(block), orders[len(rows)]
            if shares is not None and shares.max() > MAX_STEP:
                visits = np.ceil(shares / MAX_STEP).astype(np.intp).clip(1)
                shares, order = shares / visits, self.rng.permutation(order.repeat(visits[order]))
            examples = Examples(rows, labels, shares)
            for start in range(0, len(order), len(rows)):
                updates += one_pass(weights, examples, order[start : start + len(rows)])
        return updates

    def _scores(self, layout: Layout, weights: Weights, data: Data) -> NDArray[Any]:
        return layout.scores(weights, data.coded, data.rows, self.n_jobs)

    def _loss(self, scores: NDArray[Any], data: Data) -> float:
        """The log-loss. A label that the model lacks adds nothing."""
        labels, weights = data.targets(data.rows)
        right = self.head.probabilities(scores)[np.arange(len(labels)), labels]
        return float(np.average(np.where(labels >= 0, -np.log(right + 1e-9), 0), weights=weights))

    def _quality(self, scores: NDArray[Any], labels: Codes) -> float:
        if len(self.classes) == 2:
            return auc(labels == 1, scores)
        return float(np.mean(self.head.best(scores) == labels))
