"""The arrays of a `Weights`, in one table, and how they are made and resized."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from perceptron._common.memory import check_memory
from perceptron._model.rule import Rule, Scaling
from perceptron._model.weights import Weights


class Part(NamedTuple):
    """An array with a place for each score."""

    by_feature: bool  # it has a row for each feature, grows with them, and is saved without zeros
    linear: bool  # it sums updates, so shards mix it by their mean, and two classes share it


PARTS = {
    "w": Part(by_feature=True, linear=True),  # the last weights
    "u": Part(by_feature=True, linear=True),  # the sum of clock * update, if the rule averages
    "bias": Part(by_feature=False, linear=True),  # the last intercept, on centred columns
    "bias_u": Part(by_feature=False, linear=True),
    "born": Part(by_feature=False, linear=False),  # the clock when the class appeared
}


def check_size(n_features: int, n_classes: int, dtype: DTypeLike, rule: Rule) -> None:
    """Refuse a model that does not fit in memory along with its settled weights."""
    size = (n_features + 1) * (n_classes if n_classes > 2 else 1) * np.dtype(dtype).itemsize
    what = f"a model of {n_features:,} features and {n_classes:,} classes"
    check_memory((2 + rule.average) * size, what)


def new_weights(
    n_features: int,
    rule: Rule,
    n_classes: int = 2,
    dtype: DTypeLike = np.float64,
    scaling: Scaling | None = None,
) -> Weights:
    """All zeros."""
    check_size(n_features, n_classes, dtype, rule)
    return Weights(n_features, n_classes, dtype, rule, scaling)


def copied(old: Weights, n_features: int | None = None) -> Weights:
    """The same state in new arrays, which may be wider."""
    new = new_weights(n_features or old.n_features, old.rule, old.n_classes, old.dtype, old.scaling)
    for name in old.arrays:
        new[name][: len(old[name])] = old[name]
    new.counters = old.counters
    return new


def with_classes(old: Weights, places: list[int], n_classes: int) -> Weights:
    """Add classes: the old ones move to `places`, and the new ones average from now on."""
    new = new_weights(old.n_features, old.rule, n_classes, old.dtype, old.scaling)
    new.counters = old.counters
    new["born"][:] = old.counters.clock if n_classes > 2 else 0
    for name in old.arrays:
        shared = PARTS[name].linear and old.n_classes <= 2
        if n_classes == 2:  # a lone class was learned as the negative one
            new[name][:] = -old[name] if shared and places == [1] else old[name]
        else:
            new[name][..., places] = old[name] * [-0.5, 0.5][: len(places)] if shared else old[name]
    return new
