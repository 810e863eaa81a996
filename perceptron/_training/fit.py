"""What `fit` does: scale the columns, run the epochs, keep the best one, and calibrate."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.progress import Progress
from perceptron._common.threads import each
from perceptron._data.labels import (
    Floats,
    Labels,
    class_weights,
    log_weights,
)
from perceptron._data.rows import Rows
from perceptron._model.head import Calibration
from perceptron._model.jobs import squared_norms
from perceptron._model.model import Model
from perceptron._model.prediction import scores
from perceptron._model.rule import Counters, Rule, Scaling
from perceptron._model.state import check_size, copied, new_weights
from perceptron._model.weights import Weights
from perceptron._training.calibration import Fold, calibrate, choose_folds
from perceptron._training.epochs import (
    Examples,
    Order,
    shuffler,
    skipping_pass,
    spread_heavy_rows,
    used_rows,
)
from perceptron._training.label_groups import GROUP, train_in_groups
from perceptron._training.measuring import norms_in_parts, totals_in_parts, typical_norm
from perceptron._training.mixing import train_on_threads
from perceptron._training.plan import Plan
from perceptron._training.scaling import choose_scaling
from perceptron._training.schedule import Schedule, fit_rule
from perceptron._training.targets import target_of

RowsWithout: TypeAlias = Callable[[Order], Rows]
"""For features made with the help of labels: all the rows, made without those of the given ones."""


def check_classes(classes: Labels, sample_weight: Floats | None = None) -> None:
    """`fit` needs something to tell apart."""
    if len(classes) == 0 or (sample_weight is not None and not sample_weight.any()):
        raise ValueError("the sample weights are all zero, so no class has anything to learn from")
    if len(classes) == 1:
        raise ValueError(
            f"fit needs at least two classes, but the data has one class: {classes.tolist()[0]!r}"
        )


def held_out_rows(
    validation: Any, as_rows: Callable[[Any], Rows], as_codes: Callable[[Any, int], Any]
) -> tuple[Rows, Any] | None:
    """A user's validation pair, checked."""
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise ValueError("validation must be a pair, (X_val, y_val)")
    try:
        rows = as_rows(validation[0])
        squared_norms(rows)
        return rows, as_codes(validation[1], len(rows))
    except ValueError as error:
        raise ValueError(f"in the validation data, {error}") from None


class Blueprint(NamedTuple):
    """What makes the weights that a fit starts from."""

    n_features: int
    n_classes: int
    dtype: np.dtype[Any]
    rule: Rule
    scaling: Scaling | None = None
    unit: float = 1.0
    prior: Floats | None = None  # the intercepts to start from

    def start(self) -> Weights:
        """Weights that have seen no row."""
        weights = new_weights(self.n_features, self.rule, self.n_classes, self.dtype, self.scaling)
        weights.counters = Counters(unit=self.unit)
        if self.prior is not None:
            weights["bias"][:] = self.prior
        return weights


def fit(
    plan: Plan,
    rows: Rows,
    classes: Labels,
    codes: Any,
    sample_weight: Floats | None,
    validation: tuple[Rows, Any] | None = None,
    rows_without: RowsWithout | None = None,
) -> Model:
    """Train a new model on class numbers or `LabelSets`. In `validation`, -1 is no class."""
    target = target_of(codes, len(classes))
    plan = plan._replace(rule=target.rule(plan.rule))
    check_size(rows.n_features, len(classes), rows.dtype, plan.rule)
    check_classes(classes, sample_weight)
    if plan.rule.multilabel and plan.class_weight is not None:
        raise ValueError("class_weight needs one label a row: with several, use sample_weight")
    examples, by_class = Examples(rows, codes, sample_weight), None
    totals = target.totals(sample_weight) if plan.needs_totals else None
    if plan.class_weight is not None and totals is not None:
        by_class = class_weights(plan.class_weight, classes.tolist(), totals)
        if plan.rule.margin is not None:
            examples = examples._replace(sample_weights=target.weighted(by_class, sample_weight))
    blueprint, examples = _measure(plan, examples, len(classes))
    if plan.rule.margin is None and totals is not None:
        prior = target.prior(totals, sample_weight) if plan.centre else None
        blueprint = blueprint._replace(
            rule=fit_rule(blueprint.rule, plan.seed, totals, examples.n_used), prior=prior
        )
    if plan.rule.margin is None and plan.shuffle:
        examples = spread_heavy_rows(examples)
    validate = target.validation_scorer(*validation, plan.n_jobs) if validation else None
    if not plan.probability:
        return with_shift(train(plan, blueprint, examples, classes, validate), by_class)
    model = _calibrated(plan, blueprint, examples, classes, validate, sample_weight, rows_without)
    return with_shift(model, by_class)


def with_shift(model: Model, by_class: Floats | None) -> Model:
    """Make `predict` give the most probable class, once each is multiplied by its weight.

    Under a margin, class weights have been trained on instead, and several labels a row have
    their own threshold.
    """
    weights, calibration = model.weights, model.calibration
    if weights.rule.margin is not None and (by_class is not None or weights.rule.multilabel):
        return model
    if by_class is None and calibration is None:
        return model
    shift = np.zeros(len(model.classes)) if by_class is None else log_weights(by_class)
    if calibration is not None:
        model = replace(model, calibration=Calibration(calibration.slope, -shift))
        shift = (shift + calibration.offsets) / calibration.slope
    weights.set_shift(shift if weights.n_scores > 1 else shift[1] - shift[0])
    return model


def train(
    plan: Plan,
    blueprint: Blueprint,
    examples: Examples,
    classes: Labels,
    validate: Callable[[Weights], float] | None = None,
) -> Model:
    """Run the epochs. With `validate`, keep the first one that scores best."""
    if plan.n_shards > 1:
        return train_on_threads(plan, blueprint, examples, classes, validate, plan.n_shards)
    if plan.rule.multilabel and validate is None and len(classes) > GROUP + 1:
        return train_in_groups(train, plan, blueprint, examples, classes)
    weights, n_rows = blueprint.start(), examples.n_used
    model, best = Model(weights, classes), -1.0
    schedule = Schedule(plan, n_rows, blueprint.n_features, blueprint.n_classes)
    weights.counters = weights.counters._replace(fit_rows=n_rows)
    draw = shuffler(examples, len(classes), plan.seed) if plan.shuffle else None
    if plan.skips:
        examples = examples._replace(leads=np.zeros(len(examples.rows), np.float32))
    with Progress(plan.max_iter or 0, plan.verbose) as progress:
        while not schedule.done:
            if (rule := schedule.next_rule(weights.rule)) is not weights.rule:
                weights.rule = rule
            errors = weights.errors
            updates = skipping_pass(weights, examples, draw() if draw else None)
            model.mistakes.append(updates)
            schedule.report(updates, weights.errors - errors)
            if schedule.done and len(model.mistakes) < schedule.limit:
                weights.skip_rows((schedule.limit - len(model.mistakes)) * n_rows)
            if validate is None:
                progress.advance(schedule.expected, updates=updates)
                continue
            score = validate(weights)
            model.validation_scores.append(score)
            progress.advance(schedule.expected, updates=updates, validation=f"{score:.4f}")
            if score > best:
                model.weights, best = copied(weights), score
    return model


def _measure(plan: Plan, examples: Examples, n_classes: int) -> tuple[Blueprint, Examples]:
    """Check the rows, and find the scaling and the scale."""
    rows, rule = examples.rows, plan.rule
    scaling, unit, scale, norms = None, 1.0, 0.0, None
    if plan.band:
        tally = partial(totals_in_parts, examples, plan.n_jobs)
        scaling, unit, scale = choose_scaling(
            tally, examples.n_used, plan.band, plan.centre, rows.dtype
        )
    if not plan.band or rule.margin is not None:
        norms = norms_in_parts(examples, plan.n_jobs, scaling)
    if rule.margin is None:
        if norms is not None:
            scale = typical_norm(norms[used_rows(len(rows), examples.sample_weights)])
        rule = rule._replace(scale=scale)
    blueprint = Blueprint(rows.n_features, n_classes, rows.dtype, rule, scaling, unit)
    return blueprint, examples._replace(norms=norms)


def _calibrated(
    plan: Plan,
    blueprint: Blueprint,
    examples: Examples,
    classes: Labels,
    validate: Callable[[Weights], float] | None,
    sample_weight: Floats | None,
    rows_without: RowsWithout | None,
) -> Model:
    """Train a model, and one without each fold. They share the threads."""

    def score_held_out(shared: Plan, fold: Fold) -> NDArray[Any]:
        weights = examples.sample_weights
        rest = np.ones(len(examples.rows)) if weights is None else weights.copy()
        rest[fold.held] = 0
        others = examples._replace(sample_weights=rest)
        if rows_without is not None:
            remade = rows_without(fold.held)
            others = others._replace(rows=remade, norms=squared_norms(remade, blueprint.scaling))
        trial = train(shared._replace(verbose=False), blueprint, others, classes)
        return scores(trial.weights, others.rows, None, fold.scored)

    unweighted = examples._replace(sample_weights=sample_weight)
    folds = choose_folds(unweighted, len(classes), blueprint.scaling, plan)
    model: Model
    if validate is None:
        shared = plan._replace(n_jobs=max(plan.n_jobs // (1 + len(folds)), 1))
        jobs: list[Any] = [partial(train, shared, blueprint, examples, classes)]
        jobs += [partial(score_held_out, shared, fold) for fold in folds]
        model, *found = each(call, jobs, plan.n_jobs)
    else:  # the folds have as many epochs as were kept
        model = train(plan, blueprint, examples, classes, validate)
        kept = 1 + int(np.argmax(model.validation_scores))
        shared = plan._replace(max_iter=kept, n_jobs=max(plan.n_jobs // len(folds), 1))
        found = each(partial(score_held_out, shared), folds, plan.n_jobs)
    counters = model.weights.counters
    scale = 1.0 if plan.rule.margin is None else counters.norms / counters.rows
    calibration = calibrate(folds, np.concatenate(found), unweighted, len(classes), scale)
    return replace(model, calibration=calibration)
