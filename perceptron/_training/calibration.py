"""Turns scores into probabilities, by a fit on rows that the scoring model did not train on."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import Codes, Floats
from perceptron._model.head import Calibration, by_class, softmax
from perceptron._training.epochs import Order, used_rows

FOLDS = 5
LARGE = 100_000  # rows from which one held-out tenth is enough...
RARE = 100  # ...unless one of two classes has fewer rows than this
MAX_SCORES = 1_500_000  # rows times classes that the fit looks at


def calibrate(
    score_held_out: Callable[[Order, Order], NDArray[Any]],
    codes: Codes,
    n_classes: int,
    weights: Floats | None,
    seed: int,
    *,
    scale: float,
    class_weighted: bool,
) -> Calibration:
    """`score_held_out(held, scored)` trains without the rows `held`, and scores the rows `scored`.

    `weights` are the sample weights alone, so that each class keeps its true rate. Class weights
    move a model's scores class by class, so then every class gets an offset to move them back.
    `scale` is the mean squared row norm, which is about what one update adds to a score.
    """
    parts = _held_out_parts(codes, n_classes, weights, np.random.default_rng(seed))
    thinning = -(-sum(map(len, parts)) * n_classes // MAX_SCORES)
    scored = [np.sort(part[::thinning]) for part in parts]
    scores = np.concatenate([score_held_out(*pair) for pair in zip(parts, scored, strict=True)])
    rows = np.concatenate(scored)
    shares = np.ones(len(rows)) if weights is None else weights[rows] / weights[rows].mean()
    return _fit(by_class(scores), codes[rows], shares, scale, n_classes == 2 or class_weighted)


def _held_out_parts(
    codes: Codes, n_classes: int, weights: Floats | None, rng: "np.random.Generator"
) -> list[Order]:
    """A stratified split: sort by class, and share each group of rows out from a random start."""
    used = used_rows(len(codes), weights)
    small_codes = codes[used].astype(np.min_scalar_type(n_classes))  # which NumPy sorts by radix
    by_label = used[np.argsort(small_codes, kind="stable")]
    ones = np.count_nonzero(small_codes)
    large = len(used) >= LARGE and (n_classes > 2 or RARE <= ones <= len(used) - RARE)
    n_parts = 10 if large else min(FOLDS, len(used))
    starts = np.arange(0, len(used), n_parts)
    offsets = rng.integers(n_parts, size=len(starts))
    folds = [starts + (offsets + part) % n_parts for part in range(1 if large else n_parts)]
    return [by_label[fold[fold < len(used)]] for fold in folds]


def _fit(
    scores: Floats, codes: Codes, weights: Floats, scale: float, with_offsets: bool
) -> Calibration:
    """Newton's method on the log-loss.

    A prior worth about one row, `slope - log(slope)`, keeps the slope positive on data without
    signal and finite on separable data. A faint one on the offsets pins their common level.
    """
    n_classes, ridge = len(scores), 0.01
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
        if with_offsets:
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
