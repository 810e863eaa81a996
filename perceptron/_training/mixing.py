"""Iterative parameter mixing (McDonald, Hall and Mann, 2010), on threads or on a cluster.

In a round, every shard makes one pass from the same weights, and the results are averaged. With n
shards, that goes only an nth as far as a pass over all the rows. Two things make up for it, each
by the square root of n: a round starts further along the direction of the last one (Nesterov's
momentum), and an epoch has several rounds. Two or three shards have one round, so the momentum does
more. With one shard, this is what `fit` does.

The steps are pure functions, so a cluster may run them anywhere, and run them again.
"""

from collections.abc import Callable
from functools import reduce
from math import isqrt, sqrt
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from perceptron._common.archive import Arrays
from perceptron._common.progress import Progress
from perceptron._common.threads import in_turns
from perceptron._data.labels import Codes, Floats, Labels
from perceptron._model.model import Model
from perceptron._model.rule import Counters, Rule
from perceptron._model.state import PARTS, multiply
from perceptron._model.weights import Weights
from perceptron._training.epochs import Examples, Order, one_pass, shuffler, used_rows
from perceptron._training.plan import Plan
from perceptron._training.schedule import RECENT, Schedule

if TYPE_CHECKING:
    from perceptron._training.fit import Blueprint

TIMED = {"w": "u", "bias": "bias_u"}  # each array of weights, and its sum of clock * update


class Mixed(NamedTuple):
    """A mean over shards, or one shard's share of it.

    The timed sums are divided by the clock, since each shard's clock runs at its own pace.
    """

    arrays: Arrays
    counters: Floats
    updates: int
    errors: float


class Shards(Protocol):
    """Rows in shards, wherever they lie. Each shard is a sample of them all."""

    n_shards: int
    n_rows: int

    def mix(self, rule: Rule) -> tuple[int, float]:
        """Run a round, with `look_ahead`, `visit` and `add`. Return its updates and errors."""

    def result(self) -> Mixed:
        """The mean that the last round gave."""


def train_on_threads(
    plan: Plan,
    blueprint: "Blueprint",
    examples: Examples,
    classes: Labels,
    validate: Callable[[Weights], float] | None,
    n_shards: int,
) -> Model:
    """As `fit.train`, in shards that share the data. `plan.n_jobs` changes no result."""
    shards = _OnThreads(plan, blueprint, examples, n_shards)
    return train_mixed(plan, blueprint, shards, classes, validate)


def train_mixed(
    plan: Plan,
    blueprint: "Blueprint",
    shards: Shards,
    classes: Labels,
    validate: Callable[[Weights], float] | None = None,
) -> Model:
    """Run the epochs. With `validate`, keep the first one that scores best."""
    rule, n_rounds = _shard_rule(blueprint.rule, shards.n_shards), isqrt(shards.n_shards)
    schedule, best = Schedule(plan, shards.n_rows, blueprint.n_features, blueprint.n_classes), None
    mistakes, scores = list[int](), list[float]()
    with Progress(plan.max_iter or 0, plan.verbose) as progress:
        while not schedule.done:
            first = schedule.next_rule(rule)
            rule = first._replace(restart=False)
            # The mean of many shards is steady already, and their average would only lag.
            rounds = [shards.mix(first if n_rounds == 1 else rule) for _ in range(n_rounds)]
            updates, errors = np.mean(rounds, axis=0).tolist()
            mistakes.append(int(np.ceil(updates)))
            schedule.report(mistakes[-1], errors)
            progress.advance(schedule.expected, updates=mistakes[-1])
            if validate is None and not schedule.done:
                continue
            weights = _whole(blueprint, shards, rule.rate)
            if schedule.done:
                weights.skip_rows((schedule.limit - len(mistakes)) * shards.n_rows)
            if validate is not None:
                scores.append(validate(weights))
            if best is None or scores[-1] > max(scores[:-1]):
                best = weights
    assert best is not None
    return Model(best, classes, mistakes=mistakes, validation_scores=scores)


def stratified_split(codes: Codes, n_shards: int) -> list[Order]:
    """Each shard's rows, rising. Every shard must be a sample of the whole, or they do not mix."""
    small = codes.astype(np.min_scalar_type(codes.max(initial=0)))  # which sorts in linear time
    by_class = np.argsort(small, kind="stable").astype(np.int64, copy=False)
    return [np.sort(by_class[number::n_shards]) for number in range(n_shards)]


def look_ahead(last: Mixed | None, before: Mixed | None, n_shards: int) -> Mixed | None:
    """Where a round starts, from the means of the last two. The average stays where it is."""
    if last is None or before is None or n_shards == 1:
        return last
    arrays = dict(last.arrays)
    for name, timed in TIMED.items():
        jump = last.arrays[name] - before.arrays[name]
        jump *= max(1 - 1 / sqrt(n_shards), 0.5)
        if timed in arrays:
            arrays[timed] = arrays[timed] + jump
        arrays[name] = np.add(arrays[name], jump, out=jump)
    return last._replace(arrays=arrays)


def visit(
    blueprint: "Blueprint",
    rule: Rule,
    start: Mixed | None,
    examples: Examples,
    order: Order | None,
    number: int,
    share: float,
) -> Mixed:
    """The pass of the shard with this number, which has this share of the rows."""
    weights = blueprint._replace(rule=rule._replace(seed=(rule.seed + number) % 2**64)).start()
    if start is not None:
        _load(weights, start.arrays, Counters(*start.counters.tolist()))
    errors, updates = weights.errors, one_pass(weights, examples, order)
    arrays = {name: weights[name] for name in weights.arrays if PARTS[name].linear}
    for name, array in arrays.items():
        array *= share if name in TIMED else share / (weights.counters.clock or 1)
    return Mixed(arrays, share * np.array(weights.counters), updates, weights.errors - errors)


def add(first: Mixed, *others: Mixed) -> Mixed:
    """In a fixed order, so that the bits do not depend on which shard ended first."""
    for other in others:
        arrays = {name: array + other.arrays[name] for name, array in first.arrays.items()}
        counts = first.updates + other.updates, first.errors + other.errors
        first = Mixed(arrays, first.counters + other.counters, *counts)
    return first


def _shard_rule(rule: Rule, n_shards: int) -> Rule:
    """Mixing shrinks each update by the number of shards, so a margin shrinks too.

    The first rounds are far from the end, so the average leans on the later ones.
    """
    if rule.margin is not None and n_shards > 1:
        rule = rule._replace(margin=rule.margin / n_shards, recent=0.0 if rule.window else RECENT)
    return rule._replace(window=rule.window and max(rule.window / isqrt(n_shards), 1.0))


def _load(weights: Weights, arrays: Arrays, counters: Counters) -> None:
    for name, array in arrays.items():
        np.multiply(array, 1 if name in TIMED else counters.clock, out=weights[name])
    weights.counters = counters


def _whole(blueprint: "Blueprint", shards: Shards, rate: float) -> Weights:
    """The mean as weights that have seen every row, and can learn on under their own rule."""
    mixed, weights = shards.result(), blueprint.start()
    counters = Counters(*(shards.n_shards * mixed.counters).tolist())
    _load(
        weights,
        mixed.arrays,
        counters._replace(unit=blueprint.unit, slope=1.0, fit_rows=shards.n_rows),
    )
    weights.rule = weights.rule._replace(rate=rate)
    if weights.rule.margin is not None:
        multiply(weights, shards.n_shards)
    return weights


class _OnThreads:
    """A shard is a slice of the round's order, so the rows stay where they are."""

    def __init__(
        self, plan: Plan, blueprint: "Blueprint", examples: Examples, n_shards: int
    ) -> None:
        self.blueprint, self.examples, self.n_jobs = blueprint, examples, plan.n_jobs
        self.n_rows = examples.n_used
        self.n_shards = min(n_shards, self.n_rows)
        self.orders: Callable[[], list[Order]]
        if plan.shuffle:
            draw = shuffler(examples, blueprint.n_classes, plan.seed)
            self.orders = lambda: np.array_split(draw(), self.n_shards)
        else:
            used = used_rows(len(examples.rows), examples.sample_weights)
            codes = examples.first_codes()
            fixed = [used[part] for part in stratified_split(codes[used], self.n_shards)]
            self.orders = lambda: fixed
        self.last: Mixed | None = None
        self.before: Mixed | None = None

    def mix(self, rule: Rule) -> tuple[int, float]:
        start, orders = look_ahead(self.last, self.before, self.n_shards), self.orders()

        def visit_shard(number: int) -> Mixed:
            order, share = orders[number], len(orders[number]) / self.n_rows
            return visit(self.blueprint, rule, start, self.examples, order, number, share)

        self.before = self.last
        self.last = reduce(add, in_turns(visit_shard, range(self.n_shards), self.n_jobs))
        return self.result().updates, self.result().errors

    def result(self) -> Mixed:
        assert self.last is not None
        return self.last
