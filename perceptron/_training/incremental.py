"""Starts a stream, or resumes one from any model, and learns batches from it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from perceptron._data.labels import (
    Codes,
    Floats,
    Labels,
    in_use,
    log_weights,
    recode,
    row_weights,
    sort_labels,
    weight_of,
)
from perceptron._data.rows import Rows
from perceptron._model.model import Model
from perceptron._model.rule import Rule, Scaling
from perceptron._model.state import copied, multiply, new_weights
from perceptron._model.weights import Weights
from perceptron._training.epochs import Examples, one_pass, shuffler, used_rows
from perceptron._training.plan import Plan
from perceptron._training.stream import Stream

RECENT = 0.25  # the share of the stream so far that the average remembers
FIT_COUNT = 256  # what `fit` found of a column counts as so many of a stream's measurements
FIRST_SHARE = 0.3  # at first the average lags behind, and corrections are to take at once


def start(plan: Plan, n_features: int, dtype: DTypeLike, *, events: bool = False) -> Model:
    """A model without classes. A stream cannot know the median spread, so it has no band."""
    rule = _stream_rule(plan.rule, plan.seed, band=min(plan.band, 1), events=events)
    weights = new_weights(n_features, rule, 0, dtype)
    weights.counters = weights.counters._replace(share=FIRST_SHARE * rule.follows_drift)
    return Model(weights, np.empty(0))


def resume(model: Model, plan: Plan) -> Model:
    """The model, or one to take its place, ready to learn on under these settings."""
    weights = model.weights
    old = weights.rule
    if model.calibration is not None or old.multilabel:
        raise ValueError(CANNOT_LEARN_ON["labels" if old.multilabel else "calibrated"])
    if plan.rule.average != old.average:
        raise ValueError("average cannot change once training has begun: start a new model")
    fitted = bool(weights.counters.fit_rows)
    if old.band and not plan.band:
        raise ValueError("standardize cannot be turned off in mid-stream: start a new model")
    seed = plan.seed if fitted else old.seed
    rule = _stream_rule(plan.rule, seed, plan.band if fitted else old.band, old.absent_is_centre)
    if fitted:
        weights = _after_fit(weights, rule)
    counters = weights.counters
    if (rule.window, rule.recent) != (old.window, old.recent):
        weights.count_past_as(old.window or old.recent * counters.rows)
    if (rule.margin is None) != (old.margin is None):  # logits, or scores in units of the scale
        scale = counters.norms / max(counters.rows, 1) or 1.0
        multiply(weights, 1 / scale if rule.margin is None else scale)
        weights.set_shift(0)
    if not rule.follows_drift:
        weights["offset"][:] = 0
        weights.counters = weights.counters._replace(share=0.0, slope=1.0)
    weights.rule = rule
    return model if weights is model.weights else replace(model, weights=weights)


CANNOT_LEARN_ON = {
    "labels": "a model of several labels a row cannot be trained further: call fit on all the data",
    "calibrated": (
        "a model with probability=True cannot be trained further, because its probabilities would "
        "go stale: call fit again on all the data (with probability=False, if it is to learn on)"
    ),
}


def _stream_rule(rule: Rule, seed: int, band: float, events: bool) -> Rule:
    by_itself = rule.margin is None and rule.average and not rule.window
    return rule._replace(
        seed=seed,
        band=float(band),
        absent_is_centre=events,
        recent=RECENT * by_itself,
        follows_drift=by_itself,
    )


def _after_fit(fitted: Weights, rule: Rule) -> Weights:
    """However many epochs it had, a fit counts as one pass over its rows."""
    counters, n_rows, scaling = fitted.counters, fitted.counters.fit_rows, fitted.scaling
    if rule.band:  # a column that the fit made no use of is new to the stream
        used: Any = fitted["w"].any(axis=1)
        used |= fitted["u"].any(axis=1) if rule.average else False
        factors, centred, centres = scaling or (None, np.empty(0, np.int64), np.empty(0))
        factors = np.where(used, 1 if factors is None else factors, 0)
        scaling = Scaling(factors, centred[used[centred]], centres[used[centred]])
    weights = copied(fitted, rule=fitted.rule._replace(band=rule.band, scale=0.0), scaling=scaling)
    if rule.band:
        weights["moments"][used, 0] = FIT_COUNT
    per_pass = n_rows / counters.rows
    weights.counters = counters._replace(
        rows=n_rows,
        norms=fitted.rule.scale * n_rows or counters.norms * per_pass,
        sample_weights=counters.sample_weights * per_pass,
        weight_squares=counters.weight_squares * per_pass,
        errors=counters.errors * per_pass,
        fit_rows=0.0,
        share=FIRST_SHARE * rule.follows_drift,
    )
    if not (fitted.rule.window or fitted.rule.recent):
        weights.count_past_as(n_rows)
    return weights


def weights_by_class(plan: Plan, labels: list[Any]) -> Floats | None:
    """These labels' class weights, checked."""
    if plan.class_weight is None:
        return None
    if isinstance(plan.class_weight, Mapping):
        try:
            sort_labels([*plan.class_weight, *labels[:1]])
        except ValueError:
            raise ValueError(
                f"class_weight names {list(plan.class_weight)!r:.80}, but the labels are of "
                f"another type, such as {labels[:1]!r:.40}"
            ) from None
    return np.array([weight_of(label, plan.class_weight) for label in labels])


def adopt_classes(stream: Stream, model: Model, plan: Plan, values: Labels) -> Model:
    """Keep the model in the stream, with a class for each of these labels."""
    model = model.with_labels(values)
    if model.labels and (model is not stream.model or stream.plan is not plan):
        stream.keep(model, plan)
        if plan.rule.margin is None:
            by_class = weights_by_class(plan, model.labels)
            shift = np.zeros(len(model.labels)) if by_class is None else log_weights(by_class)
            model.weights.set_shift(shift if len(shift) > 2 else shift[-1] - shift[0])
    return model


def learn_batch(
    stream: Stream,
    model: Model,
    plan: Plan,
    rows: Rows,
    labels: tuple[Labels, Codes],
    sample_weight: Floats | None,
    named: Labels | None,
) -> None:
    """One pass. `labels` are as `distinct` gives them. Everything is checked before any change."""
    values, places = labels
    norms = model.weights.measure(rows)
    present = in_use(values, places, sample_weight)
    wanted = present.tolist() + ([] if named is None else named.tolist())
    new = [label for label in wanted if label not in model.codes]
    if new:
        sort_labels(model.labels + new)
    by_class = weights_by_class(plan, values.tolist())
    if by_class is not None and plan.rule.margin is not None:
        sample_weight = row_weights(by_class, places, sample_weight)
    model = adopt_classes(stream, model, plan, values[:0] if named is None else named)
    examples, updates = Examples(rows, places, sample_weight, norms), 0
    if plan.shuffle or not new:
        model = adopt_classes(stream, model, plan, present)
        examples = examples._replace(codes=recode(values, places, model.codes, 0))
        order = None
        if plan.shuffle and len(rows) > 1:
            seed = (model.weights.rule.seed + int(model.weights.counters.rows)) % 2**64
            order = shuffler(examples, max(len(model.labels), 1), seed)()
        updates = one_pass(model.weights, examples, order) if model.labels else 0
    else:  # a class begins at its first row, so that the cut into batches makes no difference
        used, codes = used_rows(len(rows), sample_weight), np.zeros(len(rows), np.int32)
        firsts = np.sort(np.unique(places[used], return_index=True)[1]).tolist()
        for first, stop in pairwise([*firsts, len(used)]):
            part = used[first:stop]
            model = adopt_classes(stream, model, plan, values[places[part[:1]]])
            codes[part] = recode(values, places[part], model.codes, 0)
            updates += one_pass(model.weights, examples._replace(codes=codes), part)
    model.mistakes, model.validation_scores = [updates], []
