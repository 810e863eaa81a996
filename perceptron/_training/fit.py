"""What `fit` does: scale the columns, run the epochs, keep the best one, and calibrate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.progress import Progress
from perceptron._data.labels import (
    Codes,
    Floats,
    Labels,
    class_weights,
    encode_among,
    row_weights,
)
from perceptron._data.rows import Rows
from perceptron._model.head import Calibration
from perceptron._model.model import Model
from perceptron._model.prediction import best_classes, scores
from perceptron._model.rule import Scaling
from perceptron._model.state import check_size, copied, new_weights
from perceptron._model.weights import Weights, squared_norms
from perceptron._training.calibration import calibrate
from perceptron._training.epochs import Examples, Order, epochs
from perceptron._training.metrics import auc
from perceptron._training.plan import Plan
from perceptron._training.scaling import choose_scaling, columns_of
from perceptron._training.shuffle import Shuffler

RowsWithout: TypeAlias = Callable[[Order], Rows]
"""For features made with the help of labels: all the rows, made without those of the given ones."""


def check_classes(classes: Labels) -> None:
    """`fit` needs something to tell apart."""
    if len(classes) == 0:
        raise ValueError("the sample weights are all zero, so no class has anything to learn from")
    if len(classes) == 1:
        raise ValueError(
            f"fit needs at least two classes, but the data has one class: {classes.tolist()[0]!r}"
        )


def held_out_rows(
    validation: Any, classes: Labels, as_rows: Callable[[Any], Rows]
) -> tuple[Rows, Codes] | None:
    """A user's validation pair, checked."""
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise ValueError("validation must be a pair, (X_val, y_val)")
    try:
        rows = as_rows(validation[0])
        squared_norms(rows)
        return rows, encode_among(classes, validation[1], len(rows))
    except ValueError as error:
        raise ValueError(f"in the validation data, {error}") from None


def fit(
    plan: Plan,
    rows: Rows,
    classes: Labels,
    codes: Codes,
    sample_weight: Floats | None,
    validation: tuple[Rows, Codes] | None = None,
    rows_without: RowsWithout | None = None,
) -> Model:
    """Train a new model. In `validation`, a label that the classes lack has the code -1."""
    check_size(rows.n_features, len(classes), rows.dtype, plan.rule)
    norms = squared_norms(rows)
    check_classes(classes)
    weights = sample_weight
    if plan.class_weight is not None:
        totals = np.bincount(codes, weights, len(classes))
        by_class = class_weights(plan.class_weight, classes.tolist(), totals)
        weights = row_weights(by_class, codes, weights)
    examples = Examples(rows, codes, weights, norms)
    scaling = choose_scaling(
        partial(columns_of, examples), plan.standardize, plan.centre, rows.dtype
    )
    if scaling is not None:
        squared_norms(rows, scaling, out=norms)
    limit = plan.epochs_for(_count_used(examples))
    validate = _validation_scorer(*validation, len(classes), plan.n_jobs) if validation else None
    model = _train(plan, examples, classes, scaling, limit, validate)
    if not plan.probability:
        return model
    if validate:
        limit = 1 + int(np.argmax(model.validation_scores))

    def score_held_out(held: Order, scored: Order) -> NDArray[Any]:
        rest = np.ones(len(rows)) if weights is None else weights.copy()
        rest[held] = 0
        fold = examples._replace(sample_weights=rest)
        if rows_without is not None:
            remade = rows_without(held)
            fold = fold._replace(rows=remade, norms=squared_norms(remade, scaling))
        trial = _train(plan, fold, classes, scaling, limit)
        return scores(trial.weights, fold.rows, plan.n_jobs, scored)

    weighted = plan.class_weight is not None
    calibration = calibrate(
        score_held_out,
        codes,
        len(classes),
        sample_weight,
        plan.seed,
        scale=model.weights.counters.norms / model.weights.counters.rows,
        class_weighted=weighted,
    )
    return with_calibration(model, calibration, class_weighted=weighted)


def with_calibration(model: Model, calibration: Calibration, *, class_weighted: bool) -> Model:
    """Without class weights, move the intercept so that `predict` gives the likelier class."""
    slope, offsets = calibration
    if len(offsets) == 2 and not class_weighted:
        model.weights.shift_intercept((offsets[1] - offsets[0]) / slope)
        calibration = Calibration(slope, np.zeros(2))
    return replace(model, calibration=calibration)


def _count_used(examples: Examples) -> int:
    weights = examples.sample_weights
    return len(examples.rows) if weights is None else int(np.count_nonzero(weights))


def _validation_scorer(
    rows: Rows, codes: Codes, n_classes: int, n_jobs: int | None
) -> Callable[[Weights], float]:
    if n_classes > 2:
        if not (codes >= 0).any():
            raise ValueError("the validation data has no row with one of the training labels")
        return lambda weights: float(np.mean(best_classes(weights, rows, n_jobs) == codes))
    if set(np.unique(codes).tolist()) != {0, 1}:
        raise ValueError("for AUC, the validation labels must be the two classes, and include both")
    return lambda weights: auc(codes == 1, scores(weights, rows, n_jobs))


def _train(
    plan: Plan,
    examples: Examples,
    classes: Labels,
    scaling: Scaling | None,
    limit: int,
    validate: Callable[[Weights], float] | None = None,
) -> Model:
    rows = examples.rows
    weights = new_weights(rows.n_features, plan.rule, len(classes), rows.dtype, scaling)
    draw = Shuffler(examples.codes, len(classes), plan.seed).draw if plan.shuffle else None
    model, best = Model(weights, classes), -1.0
    with Progress(limit, plan.verbose) as progress:
        for updates in epochs(weights, examples, limit, draw):
            model.mistakes.append(updates)
            if not updates:
                weights.skip_rows((limit - len(model.mistakes)) * _count_used(examples))
            if validate is None:
                progress.advance(updates=updates)
                continue
            score = validate(weights)
            model.validation_scores.append(score)
            progress.advance(updates=updates, validation=f"{score:.4f}")
            if score > best:
                model.weights, best = copied(weights), score
    return model
