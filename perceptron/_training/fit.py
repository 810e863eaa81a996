"""What `Perceptron.fit` does: standardise, run the epochs, keep the best one, and calibrate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import ClassWeight, Codes, Floats, Labels, class_weights, row_weights
from perceptron._data.rows import Rows
from perceptron._model.model import Model
from perceptron._model.state import (
    Rule,
    Scaling,
    check_size,
    copied,
    new_engine,
    scale_of,
    skip_rows,
)
from perceptron._model.weights import Engine, squared_norms
from perceptron._training.calibration import Calibration, calibrate
from perceptron._training.epochs import Examples, Order, best_classes, epochs, scores
from perceptron._training.metrics import auc
from perceptron._training.scaling import choose_scaling, columns_of
from perceptron._training.shuffle import Shuffler

RowsWithout: TypeAlias = Callable[[Order], Rows]
"""For features made with the help of labels: all the rows, made without those of the given ones."""


@dataclass(frozen=True)
class Plan:
    """An estimator's settings, checked."""

    rule: Rule
    max_iter: int | None
    shuffle: bool
    standardize: bool | None  # None: only if the columns are unequal
    class_weight: ClassWeight
    probability: bool
    seed: int
    n_jobs: int | None
    verbose: bool

    @property
    def centre(self) -> bool:
        """Without an intercept, nothing could make up for centring a column."""
        return bool(self.rule.bias_step or self.rule.bias_share)

    def epochs_for(self, n_rows: int) -> int:
        """Ten epochs do not learn four rows, so small data gets more."""
        return self.max_iter or max(10, min(1000, -(-50_000 // n_rows)))


def as_seed(random_state: Any) -> int:
    """64 bits from a whole number, from a NumPy generator, or from the system for None."""
    if isinstance(random_state, int | Integral) and int(random_state) >= 0:
        return int(random_state) % 2**64
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(8))
    raise ValueError(
        "random_state must be None, a whole number of at least 0 or a NumPy generator, "
        f"got {random_state!r}"
    )


def check_classes(classes: Labels) -> None:
    """`fit` needs something to tell apart."""
    if len(classes) == 0:
        raise ValueError("the sample weights are all zero, so no class has anything to learn from")
    if len(classes) == 1:
        raise ValueError(
            f"fit needs at least two classes, but the data has one class: {classes.tolist()[0]!r}"
        )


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
    examples = Examples(rows, norms, codes, weights)
    scaling = choose_scaling(
        partial(columns_of, examples), plan.standardize, plan.centre, rows.dtype
    )
    if scaling is not None:
        squared_norms(rows, scaling, out=norms)
    limit = plan.epochs_for(_count_used(examples))
    judge = _judge(*validation, len(classes), plan.n_jobs) if validation else None
    model = _train(plan, examples, classes, scaling, limit, judge)
    if not plan.probability:
        return model
    if judge:
        limit = 1 + int(np.argmax(model.validation_scores))

    def score_held_out(held: Order, scored: Order) -> NDArray[Any]:
        rest = np.ones(len(rows)) if weights is None else weights.copy()
        rest[held] = 0
        fold = examples._replace(weights=rest)
        if rows_without is not None:
            remade = rows_without(held)
            fold = fold._replace(rows=remade, norms=squared_norms(remade, scaling))
        trial = _train(plan, fold, classes, scaling, limit)
        return scores(trial.engine, fold.rows, plan.n_jobs, scored)

    weighted = plan.class_weight is not None
    calibration = calibrate(
        score_held_out,
        codes,
        len(classes),
        sample_weight,
        plan.seed,
        scale=scale_of(model.engine),
        class_weighted=weighted,
    )
    return with_calibration(model, calibration, class_weighted=weighted)


def with_calibration(model: Model, calibration: Calibration, *, class_weighted: bool) -> Model:
    """Without class weights, move the intercept so that `predict` gives the likelier class."""
    slope, offsets = calibration
    if len(offsets) == 2 and not class_weighted:
        model.engine.shift_intercept((offsets[1] - offsets[0]) / slope)
        calibration = Calibration(slope, np.zeros(2))
    return replace(model, calibration=calibration)


def _count_used(examples: Examples) -> int:
    weights = examples.weights
    return len(examples.rows) if weights is None else int(np.count_nonzero(weights))


def _judge(
    rows: Rows, codes: Codes, n_classes: int, n_jobs: int | None
) -> Callable[[Engine], float]:
    if n_classes > 2:
        if not (codes >= 0).any():
            raise ValueError("the validation data has no row with one of the training labels")
        return lambda engine: float(np.mean(best_classes(engine, rows, n_jobs) == codes))
    if set(np.unique(codes).tolist()) != {0, 1}:
        raise ValueError("for AUC, the validation labels must be the two classes, and include both")
    return lambda engine: auc(codes == 1, scores(engine, rows, n_jobs))


def _train(
    plan: Plan,
    examples: Examples,
    classes: Labels,
    scaling: Scaling | None,
    limit: int,
    judge: Callable[[Engine], float] | None = None,
) -> Model:
    rows = examples.rows
    engine = new_engine(rows.n_features, plan.rule, len(classes), rows.dtype, scaling)
    draw = Shuffler(examples.codes, len(classes), plan.seed).draw if plan.shuffle else None
    model, best = Model(engine, classes), -1.0
    with Progress(limit, plan.verbose) as progress:
        for updates in epochs(engine, examples, limit, draw):
            model.mistakes.append(updates)
            if not updates:
                skip_rows(engine, (limit - len(model.mistakes)) * _count_used(examples))
            if judge is None:
                progress.advance(updates=updates)
                continue
            score = judge(engine)
            model.validation_scores.append(score)
            progress.advance(updates=updates, validation=f"{score:.4f}")
            if score > best:
                model.engine, best = copied(engine), score
    return model


class Progress:
    """A bar over the epochs. tqdm is imported only when it is shown."""

    def __init__(self, n_epochs: int, shown: bool) -> None:
        self.bar = None
        if shown:
            from tqdm.auto import tqdm

            self.bar = tqdm(total=n_epochs, unit="epoch", nrows=20)  # shown at any terminal size

    def advance(self, **figures: object) -> None:
        """One more epoch is done."""
        if self.bar is not None:
            self.bar.set_postfix(figures, refresh=False)
            self.bar.update()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
