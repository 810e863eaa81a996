"""What training needs to know of each kind of target: two classes, many, or several a row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from perceptron._data.label_sets import LabelSets
from perceptron._data.labels import Floats, row_weights
from perceptron._data.rows import Rows
from perceptron._model.prediction import best_classes, scores
from perceptron._model.rule import Rule
from perceptron._model.weights import Weights
from perceptron._training.metrics import auc

Scorer = Callable[[Weights], float]


class ManyClasses:
    """One label a row, and a score for each class."""

    def __init__(self, codes: Any, n_classes: int) -> None:
        self.codes, self.n_classes = codes, n_classes

    def rule(self, rule: Rule) -> Rule:
        """The rule as it applies to this target."""
        return rule

    def totals(self, sample_weight: Floats | None) -> Floats:
        """How much data each class has."""
        return np.bincount(self.codes, sample_weight, self.n_classes).astype(np.float64)

    def weighted(self, by_class: Floats, sample_weight: Floats | None) -> Floats:
        """Each row's weight, times its class's."""
        return row_weights(by_class, self.codes, sample_weight)

    def prior(self, totals: Floats, sample_weight: Floats | None) -> Floats:
        """The intercepts that give each class its rate."""
        return _log_shares(totals, totals.sum(), _count(len(self.codes), sample_weight))

    def validation_scorer(self, rows: Rows, codes: Any, n_jobs: int) -> Scorer:
        """Accuracy."""
        if not (codes >= 0).any():
            raise ValueError("the validation data has no row with one of the training labels")
        return lambda weights: float(np.mean(best_classes(weights, rows, n_jobs) == codes))


class TwoClasses(ManyClasses):
    """One score, which speaks for the second class."""

    def totals(self, sample_weight: Floats | None) -> Floats:
        if sample_weight is not None:
            return super().totals(sample_weight)
        ones = np.count_nonzero(self.codes)
        return np.array([len(self.codes) - ones, ones], np.float64)

    def prior(self, totals: Floats, sample_weight: Floats | None) -> Floats:
        logs = super().prior(totals, sample_weight)
        return logs[1:] - logs[:1]

    def validation_scorer(self, rows: Rows, codes: Any, n_jobs: int) -> Scorer:
        """AUC."""
        if set(np.unique(codes).tolist()) != {0, 1}:
            raise ValueError(
                "for AUC, the validation labels must be the two classes, and include both"
            )
        return lambda weights: auc(codes == 1, scores(weights, rows, n_jobs))


class SeveralLabels(ManyClasses):
    """Any number of labels a row, each with a score of its own."""

    codes: LabelSets

    def rule(self, rule: Rule) -> Rule:
        return rule._replace(multilabel=True, bias_share=3 * rule.bias_share)

    def totals(self, sample_weight: Floats | None) -> Floats:
        weights = None if sample_weight is None else sample_weight[self.codes.rows()]
        return np.bincount(self.codes.codes, weights, self.n_classes).astype(np.float64)

    def prior(self, totals: Floats, sample_weight: Floats | None) -> Floats:
        n_rows = _count(self.codes.n_rows, sample_weight)
        whole = n_rows if sample_weight is None else sample_weight.sum()
        lacking = np.maximum(whole - totals, 0)
        return _log_shares(totals, whole, n_rows) - _log_shares(lacking, whole, n_rows)

    def validation_scorer(self, rows: Rows, codes: Any, n_jobs: int) -> Scorer:
        """Micro-F1."""
        known = codes.codes >= 0
        true = codes.rows()[known], codes.codes[known]
        if not known.any():
            raise ValueError("the validation data has no row with one of the training labels")

        def micro_f1(weights: Weights) -> float:
            chosen = scores(weights, rows, n_jobs) > 0
            return float(2 * chosen[true].sum() / (chosen.sum() + len(known)))

        return micro_f1


def target_of(codes: Any, n_classes: int) -> ManyClasses:
    """For class numbers, or `LabelSets`."""
    if isinstance(codes, LabelSets):
        return SeveralLabels(codes, n_classes)
    return (ManyClasses if n_classes > 2 else TwoClasses)(codes, n_classes)


def _count(n_rows: int, sample_weight: Floats | None) -> int:
    return n_rows if sample_weight is None else int(np.count_nonzero(sample_weight))


def _log_shares(totals: Floats, whole: float, n_rows: int) -> Floats:
    """Half a row is added to each. Rounded, because logarithms differ between platforms."""
    return np.log(totals / whole + 0.5 / n_rows).round(4)
