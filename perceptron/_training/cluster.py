"""`fit` on a Dask cluster: the graphs that make the shards, measure them and mix them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from dask import annotate, compute, delayed, persist
from distributed import get_client

from perceptron._data.labels import Floats, class_weights, label_array, numbering, sort_labels
from perceptron._model.model import Model
from perceptron._model.rule import Rule
from perceptron._model.state import check_size
from perceptron._training import shards as tasks
from perceptron._training.fit import Blueprint, check_classes, with_shift
from perceptron._training.measuring import add_totals
from perceptron._training.mixing import Mixed, add, look_ahead, train_mixed
from perceptron._training.plan import Plan
from perceptron._training.scaling import choose_scaling
from perceptron._training.schedule import fit_rule
from perceptron._training.shards import Summary
from perceptron._training.targets import target_of

FAN_IN = 4  # of the trees that add up what the shards give


def workers() -> list[list[str]]:
    """Where shards can lie. Without a cluster, there is one place: anywhere."""
    try:
        return [[address] for address in sorted(get_client().nthreads())] or [[]]
    except ValueError:
        return [[]]


def fit_blocks(plan_for: Callable[[np.dtype[Any]], Plan], blocks: list[list[Any]]) -> Model:
    """Train on what `shards.split` gives for each block, still to be computed."""
    summaries, blocks = _read(blocks)
    dtype = np.result_type(*(summary.dtype for summary in summaries))
    plan, n_features = plan_for(dtype), summaries[0].n_features
    labels = sort_labels([label for summary in summaries for label in summary.labels.tolist()])
    classes = label_array(labels, np.result_type(*(summary.labels for summary in summaries)))
    check_classes(classes)
    check_size(n_features, len(classes), dtype, plan.rule)
    numbers = numbering(labels)
    tables = [np.array([numbers[x] for x in each.labels.tolist()], np.int32) for each in summaries]
    totals = np.bincount(
        np.concatenate(tables), np.concatenate([each.label_counts for each in summaries])
    ).astype(np.float64)
    by_class = None
    if plan.class_weight is not None:
        by_class = class_weights(plan.class_weight, labels, totals)
    trained_on = None if plan.rule.margin is None else by_class

    sizes = np.sum([summary.shard_sizes for summary in summaries], axis=0)
    shards, places = [], workers()
    for number in np.flatnonzero(sizes):
        with annotate(workers=places[number % len(places)], allow_other_workers=True):
            pieces = [block[1 + number] for block in blocks]
            shards.append(delayed(tasks.join)(pieces, tables, dtype, trained_on))
    n_rows = int(totals.sum(where=True if trained_on is None else trained_on > 0))
    cluster = _OnCluster(plan, persist(shards)[0], sizes[sizes > 0] / sizes.sum(), n_rows)
    del blocks, pieces, shards  # which lets the workers drop the pieces

    blueprint = cluster.prepare(Blueprint(n_features, len(classes), dtype, plan.rule), totals)
    model = train_mixed(plan, blueprint, cluster, classes)
    return with_shift(replace(model, feature_names=summaries[0].names), by_class)


def _read(blocks: list[list[Any]]) -> tuple[list[Summary], list[list[Any]]]:
    """Read and check the data, once. Blocks without rows are left out."""
    done = persist(blocks)[0]
    summaries = compute([block[0] for block in done])[0]
    used = [at for at, summary in enumerate(summaries) if len(summary.labels)]
    if not used or not summaries[used[0]].n_features:
        raise ValueError("X has no rows or no features")
    first = summaries[used[0]]
    for at in used:
        own = summaries[at]
        if own.n_features != first.n_features or np.any(own.names != first.names):
            raise ValueError(f"block {at} has other columns than block {used[0]}")
    return [summaries[at] for at in used], [done[at] for at in used]


def _tree(combine: Callable[..., Any], parts: list[Any]) -> Any:
    while len(parts) > 1:
        parts = [delayed(combine)(*parts[at : at + FAN_IN]) for at in range(0, len(parts), FAN_IN)]
    return parts[0]


class _OnCluster:
    """Shards on workers. The weights stay there too, until the end."""

    def __init__(self, plan: Plan, shards: list[Any], shares: Floats, n_rows: int) -> None:
        self.plan, self.shards, self.shares = plan, shards, shares.tolist()
        self.n_shards, self.n_rows, self.n_rounds = len(shards), n_rows, 0
        self.blueprint: Any = None
        self.last: Any = None
        self.before: Any = None

    def prepare(self, blueprint: Blueprint, totals: Floats) -> Blueprint:
        """Find the scaling, the scale and the first intercepts, as `fit` does."""
        plan, scaling, unit, scale = self.plan, None, 1.0, 0.0
        if plan.band:
            scaling, unit, scale = choose_scaling(
                self._column_totals, self.n_rows, plan.band, plan.centre, blueprint.dtype
            )
        if scaling is not None:
            self.shards = persist(self._each(tasks.standardised, scaling))[0]
        blueprint = blueprint._replace(scaling=scaling, unit=unit)
        if plan.rule.margin is None:
            if not plan.band:
                scale = float(np.mean(compute(self._each(tasks.scale))[0]))
            target = target_of(range(self.n_rows), len(totals))  # the prior only counts the rows
            blueprint = blueprint._replace(
                rule=fit_rule(plan.rule._replace(scale=scale), plan.seed, totals, self.n_rows),
                prior=target.prior(totals, None) if plan.centre else None,
            )
        self.blueprint = delayed(blueprint, traverse=False).persist()
        return blueprint

    def mix(self, rule: Rule) -> tuple[int, float]:
        start, visits = delayed(look_ahead)(self.last, self.before, self.n_shards), []
        for number, (shard, share) in enumerate(zip(self.shards, self.shares, strict=True)):
            shuffle = ((self.plan.seed + number) % 2**64, self.n_rounds)
            arguments = shard, shuffle if self.plan.shuffle else None, number, share
            visits.append(delayed(tasks.visit_shard)(self.blueprint, rule, start, *arguments))
        self.before, self.last = self.last, _tree(add, visits).persist()
        self.n_rounds += 1
        updates, errors = self.last[2:].compute()
        return updates, errors

    def result(self) -> Mixed:
        return Mixed(*self.last.compute())

    def _each(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        shared = [delayed(argument, traverse=False) for argument in arguments]
        return [delayed(task)(shard, *shared) for shard in self.shards]

    def _column_totals(self, bounds: Floats | None) -> Any:
        return _tree(add_totals, self._each(tasks.totals, bounds)).compute()
