"""Turns scores into probabilities, by a fit on rows that the scoring model did not train on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._data.label_sets import LabelSets
from perceptron._data.labels import Codes, Floats
from perceptron._data.rows import Rows
from perceptron._model.head import Calibration, by_class, softmax
from perceptron._model.prediction import scores
from perceptron._model.rule import Rule, Scaling
from perceptron._model.state import new_weights
from perceptron._training.epochs import Examples, Order, used_rows
from perceptron._training.plan import Plan

FOLDS = 5
LARGE = 100_000  # rows from which one held-out tenth is enough...
RARE = 100  # ...unless one of two classes has fewer rows than this
MAX_COPIES = 8
MAX_OFFSETS = 1000  # classes; solving for more would take longer than training
MAX_SCORES = 1_500_000  # rows times classes that the fit looks at


class Fold(NamedTuple):
    """The rows that a model is trained without, and those of them that it then scores."""

    held: Order
    scored: Order
    thinning: int  # held rows for each scored one


def choose_folds(
    examples: Examples, n_classes: int, scaling: Scaling | None, plan: Plan
) -> list[Fold]:
    """Stratified, with the copies of a row in one fold."""
    codes = examples.first_codes()
    rng = np.random.default_rng(plan.seed)
    used = used_rows(len(codes), examples.sample_weights)
    groups = _copies(examples.rows, codes, used, scaling, plan.n_jobs)
    parts = [used[part] for part in _held_out_parts(codes[used], groups, n_classes, rng)]
    thinning = -(-sum(map(len, parts)) * n_classes // MAX_SCORES)
    return [
        Fold(part, np.sort(part[np.argsort(codes[part], kind="stable")][::thinning]), thinning)
        for part in parts
    ]


def calibrate(
    folds: list[Fold], scores: NDArray[Any], examples: Examples, n_classes: int, scale: float
) -> Calibration:
    """Fit the folds' scores. `scale` is about what one update adds to a score.

    The examples have their sample weights alone, so that each class keeps its true rate.
    """
    rows, weights = np.concatenate([fold.scored for fold in folds]), examples.sample_weights
    shares = np.ones(len(rows)) if weights is None else weights[rows] / weights[rows].mean()
    if isinstance(examples.codes, LabelSets):  # one curve, as most have too few rows for their own
        truth = examples.codes.take(rows).indicator(n_classes)[:, :-1].ravel().astype(np.int32)
        slope, offsets = _fit(
            by_class(scores.ravel()), truth, shares.repeat(n_classes), scale, 0.01
        )
        return Calibration(slope, np.full(n_classes, offsets[1] - offsets[0]))
    ridge = 0.01 if n_classes == 2 else 0.25 * folds[0].thinning ** 2
    return _fit(by_class(scores), examples.codes[rows], shares, scale, ridge)


def _copies(
    rows: Rows, codes: Codes, used: Order, scaling: Scaling | None, n_jobs: int
) -> NDArray[np.intp]:
    """For each used row, the place of the first in its group of equal rows with equal labels.

    A copy in another fold would vouch for a row. But rows that repeat very often will repeat in
    new data too, so a group has at most MAX_COPIES rows.
    """
    probe = new_weights(rows.n_features, Rule())
    probe["w"][:, 0] = np.random.default_rng(0).random(rows.n_features)
    if scaling is not None and scaling.factors is not None:
        probe["w"][:, 0] *= np.sqrt(scaling.factors)
    marks = scores(probe, rows, n_jobs)[used].view(np.int64) + codes[used]
    ordered = np.sort(marks)
    groups, repeated = np.arange(len(used)), ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):
        order = np.argsort(marks, kind="stable")
        run_starts = np.searchsorted(ordered, ordered)
        groups[order] = order[groups - (groups - run_starts) % MAX_COPIES]
    return groups


def _held_out_parts(
    codes: Codes, groups: NDArray[np.intp], n_classes: int, rng: "np.random.Generator"
) -> list[NDArray[np.intp]]:
    """A stratified split: sort the groups by class, and share each few out from a random start."""
    if np.count_nonzero(groups == np.arange(len(codes))) < FOLDS:
        groups = np.arange(len(codes))
    firsts = np.flatnonzero(groups == np.arange(len(codes)))
    small_codes = codes[firsts].astype(np.min_scalar_type(n_classes))  # which NumPy sorts by radix
    ones = np.count_nonzero(codes)
    large = len(codes) >= LARGE and (n_classes > 2 or RARE <= ones <= len(codes) - RARE)
    n_parts = 10 if large else min(FOLDS, len(firsts))
    offsets = rng.integers(n_parts, size=-(-len(firsts) // n_parts)).repeat(n_parts)
    folds = np.empty(len(codes), np.int8)
    folds[firsts[np.argsort(small_codes, kind="stable")]] = (
        np.arange(len(firsts)) + offsets[: len(firsts)]
    ) % n_parts
    return [np.flatnonzero(folds[groups] == part) for part in range(1 if large else n_parts)]


def _fit(scores: Floats, codes: Codes, weights: Floats, scale: float, ridge: float) -> Calibration:
    """Newton's method on the log-loss.

    A prior worth about one row, `slope - log(slope)`, keeps the slope positive on data without
    signal and finite on separable data. `ridge` is the prior on the offsets.
    """
    n_classes = len(scores)
    unit = max(float(np.abs(scores - scores.mean(axis=0)).mean()), scale) or 1.0
    scores = scores / unit
    true_score = weights @ scores[codes, np.arange(len(codes))]
    totals = np.bincount(codes, weights, n_classes)

    def evaluate(point: Floats) -> tuple[float, Floats]:
        slope, offsets = point[0], point[1:]
        chances, log_totals = softmax(slope * scores + offsets[:, None])
        loss = weights @ log_totals - slope * true_score - totals @ offsets
        return loss + slope - np.log(slope) + ridge / 2 * offsets @ offsets, chances

    def newton_step(point: Floats, chances: Floats) -> tuple[Floats, float]:
        expected = (chances * scores).sum(axis=0)
        pull = chances * (scores - expected)
        gradient, step = np.zeros(1 + n_classes), np.zeros(1 + n_classes)
        gradient[0] = weights @ expected - true_score + 1 - 1 / point[0]
        curvature = weights @ (pull * scores).sum(axis=0) + point[0] ** -2
        step[0] = gradient[0] / curvature
        if n_classes <= MAX_OFFSETS:
            mass, cross = chances @ weights, pull @ weights
            gradient[1:] = mass - totals + ridge * point[1:]
            block = np.diag(mass + ridge) - (chances * weights) @ chances.T
            hessian = np.block([[curvature, cross], [cross[:, None], block]])
            step[:] = np.linalg.solve(hessian, gradient)
        return step, float(step @ gradient)

    point = np.concatenate([[1.0], np.zeros(n_classes)])
    loss, chances = evaluate(point)
    for _ in range(100):
        step, gain = newton_step(point, chances)
        if gain < 1e-4:
            break
        for size in 0.5 ** np.arange(50):
            trial = point - size * step
            if trial[0] > 0 and (result := evaluate(trial))[0] <= loss:
                point, (loss, chances) = trial, result
                break
    return Calibration(float(point[0] / unit), point[1:])
