"""The arrays of a `Weights`, in one table, and how they are made and resized."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from perceptron._common.memory import check_memory
from perceptron._model.rule import Rule, Scaling
from perceptron._model.weights import Weights


class Part(NamedTuple):
    """One array of the state."""

    by_feature: bool  # it has a row for each feature, grows with them, and is saved without zeros
    by_score: bool  # it has a place for each score, and grows with the classes
    linear: bool  # it sums updates, so shards mix it by their mean, and two classes share it


PARTS = {
    "w": Part(by_feature=True, by_score=True, linear=True),  # the last weights
    "u": Part(by_feature=True, by_score=True, linear=True),  # the sum of clock * update
    "bias": Part(by_feature=False, by_score=True, linear=True),  # the intercept on centred rows
    "bias_u": Part(by_feature=False, by_score=True, linear=True),
    "born": Part(by_feature=False, by_score=True, linear=False),  # the clock at a class's start
    "offset": Part(by_feature=False, by_score=True, linear=True),  # a stream learns it for `slope`
    "shift": Part(by_feature=False, by_score=True, linear=False),  # added only to predict
    "moments": Part(by_feature=True, by_score=False, linear=False),  # a stream's column totals
}
STREAM_BYTES = 80  # for each column that is scaled as the rows come


def check_size(n_features: int, n_classes: int, dtype: DTypeLike, rule: Rule) -> None:
    """Refuse a model that does not fit in memory along with its settled weights."""
    size = (n_classes if n_classes > 2 else 1) * np.dtype(dtype).itemsize * (2 + rule.average)
    what = f"a model of {n_features:,} features and {n_classes:,} classes"
    check_memory((n_features + 1) * (size + STREAM_BYTES * bool(rule.band)), what)


def new_weights(
    n_features: int,
    rule: Rule,
    n_classes: int = 2,
    dtype: DTypeLike = np.float64,
    scaling: Scaling | None = None,
    stride: int = 0,
) -> Weights:
    """All zeros, with room for `stride` classes."""
    check_size(n_features, max(n_classes, stride), dtype, rule)
    return Weights(n_features, n_classes, dtype, rule, scaling, stride)


def copied(
    old: Weights, n_features: int = 0, rule: Rule | None = None, scaling: Scaling | None = None
) -> Weights:
    """The same state in new arrays, which may be wider, or learn by another rule or scaling."""
    width, stride = n_features or old.n_features, len(old.arrays["bias"])
    new = new_weights(
        width, rule or old.rule, old.n_classes, old.dtype, scaling or old.scaling, stride
    )
    for name in old.arrays.keys() & new.arrays.keys():
        new[name][: len(old[name])] = old[name]
    new.counters = old.counters
    return new


def with_classes(old: Weights, n_classes: int, *, swap: bool = False) -> Weights:
    """With more classes after the old ones, which average from now on. May change `old`.

    Room is made for half as many again, so that classes that come one by one cost no more than
    the final model. `swap` makes a lone class, which was learned as the negative one, positive.
    """
    while old.n_classes < n_classes <= len(old.arrays["bias"]) and old.add_class():
        pass
    if old.n_classes == n_classes:
        return old
    stride = old.n_classes + old.n_classes // 2
    new = new_weights(old.n_features, old.rule, n_classes, old.dtype, old.scaling, stride)
    new.counters = old.counters
    new["born"][:] = old.counters.clock if n_classes > 2 else 0
    for name in old.arrays:
        part, array = PARTS[name], old[name]
        if part.linear and old.n_classes <= 2:
            array = array * ([-0.5, 0.5][: old.n_classes] if n_classes > 2 else -1 if swap else 1)
        new[name][..., : old.n_classes if part.by_score else None] = array
    return new


def multiply(weights: Weights, factor: float) -> None:
    """Multiply every score, as training sees it."""
    for name in weights.arrays:
        if PARTS[name].linear:
            weights[name][:] *= factor
    weights.counters = weights.counters  # which drops the settled copy
