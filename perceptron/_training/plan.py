"""A model's settings, checked, as the training code takes them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from perceptron._common.checks import as_seed, check_count, check_flag, check_number
from perceptron._common.threads import thread_count
from perceptron._data.labels import ClassWeight
from perceptron._model.jobs import largest_norm
from perceptron._model.rule import Rule

BAND = 2.0


class Plan(NamedTuple):
    """What `fit` is to do."""

    rule: Rule
    max_iter: int | None
    shuffle: bool
    band: float  # columns are scaled to within this factor of each other's median; 0 for not at all
    class_weight: ClassWeight
    probability: bool
    seed: int
    n_jobs: int
    verbose: bool
    n_shards: int = 1
    skips: bool = False  # under a margin above 0, rows that lead by far sit out some epochs

    @property
    def centre(self) -> bool:
        """Without an intercept, nothing could make up for centring a column."""
        return bool(self.rule.bias_step or self.rule.bias_share)

    @property
    def needs_totals(self) -> bool:
        """Whether the classes' sizes matter: for their weights, or for the first intercepts."""
        return self.class_weight is not None or self.rule.margin is None


def make_plan(settings: Mapping[str, Any], dtype: DTypeLike = np.float64) -> Plan:
    """From settings named as on `Perceptron`. A model may lack any of them."""
    max_iter, standardize = settings.get("max_iter"), settings.get("standardize", False)
    return Plan(
        make_rule(settings, dtype),
        None if max_iter is None else check_count("max_iter", max_iter),
        check_flag("shuffle", settings.get("shuffle", True)),
        BAND if _is_auto(standardize) else check_flag("standardize, unless 'auto',", standardize),
        settings.get("class_weight"),
        check_flag("probability", settings.get("probability", False)),
        as_seed(settings.get("random_state", 0)),
        thread_count(settings.get("n_jobs")),
        bool(settings.get("verbose")),
        check_count("n_shards", settings.get("n_shards", 1)),
    )


def make_rule(settings: Mapping[str, Any], dtype: DTypeLike) -> Rule:
    """The part of the plan that the kernels see."""
    average, window = check_flag("average", settings.get("average", True)), settings.get("window")
    window = 0 if window is None else check_count("window", window)
    if window and not average:
        raise ValueError("window sets how far back the average looks, so it needs average=True")
    check_number("window", window, zero=True, maximum=1e15)
    step, share, constant = 0.0, 0.1, settings.get("intercept_scaling", "auto")
    if not _is_auto(constant):
        name, limit = "intercept_scaling, unless 'auto',", largest_norm(dtype) ** 0.5
        step, share = check_number(name, constant, maximum=limit) ** 2, 0.0
    if not check_flag("fit_intercept", settings.get("fit_intercept", True)):
        step = share = 0.0
    margin = settings.get("margin")
    if margin is not None:
        margin = check_number("margin", margin, zero=True, maximum=1e9)
    return Rule(margin, step, share, average, float(window))


def _is_auto(setting: object) -> bool:
    return isinstance(setting, str) and setting == "auto"
