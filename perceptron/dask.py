"""Train a `Perceptron` on a Dask cluster, by iterative parameter mixing.

In each epoch, every shard makes one pass from the same weights, and the results are averaged
(McDonald, Hall and Mann, 2010).
"""

import copy
from functools import partial
from typing import Any

import numpy as np

try:
    import dask.array as da
    from dask import annotate, compute, delayed, is_dask_collection, persist
    from distributed import get_client
except ImportError as error:
    raise ImportError(f"perceptron.dask needs the [dask] extra: {error}") from error

from perceptron._api.streaming import adopt
from perceptron._common.checks import check_count
from perceptron._common.progress import Progress
from perceptron._data.labels import Floats, class_weights, label_array, numbering, sort_labels
from perceptron._model.model import Model
from perceptron._model.rule import Counters
from perceptron._model.state import check_size
from perceptron._model.weights import Weights
from perceptron._training import shards as tasks
from perceptron._training.fit import Blueprint, check_classes, typical_norm, with_shift
from perceptron._training.plan import Plan, make_plan
from perceptron._training.scaling import choose_scaling
from perceptron._training.schedule import Schedule, fit_rule
from perceptron.estimator import Perceptron

FAN_IN = 4  # of the tree that adds up the shards' weights


def fit(model: Perceptron, X: Any, y: Any, n_shards: int | None = None) -> Perceptron:
    """Train `model` from zero on a Dask array or DataFrame, and return it.

    `y` is a Dask array or Series with the same blocks of rows. By default there is one shard for
    each worker. The same blocks, `n_shards` and `random_state` always give the same model.
    """
    if not isinstance(model, Perceptron):
        raise TypeError(f"model must be a Perceptron, not a {type(model).__name__}")
    for name in ("probability", "window"):
        if getattr(model, name):
            raise ValueError(f"{name} has no meaning across shards: leave it at its default")
    make_plan(vars(model))  # refuse a bad setting before any data is read
    workers = _workers()
    n_shards = len(workers) if n_shards is None else check_count("n_shards", n_shards)
    summaries, pieces = _split(X, y, n_shards)

    dtype = np.result_type(*(summary.dtype for summary in summaries))
    plan, n_features = make_plan(vars(model), dtype), summaries[0].n_features
    labels = sort_labels([label for summary in summaries for label in summary.labels.tolist()])
    classes = label_array(labels, np.result_type(*(summary.labels for summary in summaries)))
    check_classes(classes)
    check_size(n_features, len(classes), dtype, plan.rule)
    numbers = numbering(labels)
    tables = [np.array([numbers[x] for x in each.labels.tolist()], np.int32) for each in summaries]
    counts = np.bincount(
        np.concatenate(tables), np.concatenate([each.label_counts for each in summaries])
    )
    by_class = (
        None if plan.class_weight is None else class_weights(plan.class_weight, labels, counts)
    )

    trained_on = None if plan.rule.margin is None else by_class
    sizes = np.sum([summary.shard_sizes for summary in summaries], axis=0)
    shards = []
    for number in np.flatnonzero(sizes):
        with annotate(workers=workers[number % len(workers)], allow_other_workers=True):
            shards.append(
                delayed(tasks.join)([each[number] for each in pieces], tables, dtype, trained_on)
            )
    shards, pieces = persist(shards)[0], []
    n_rows = int(counts.sum(where=True if trained_on is None else trained_on > 0))
    scaling, unit, scale = None, 1.0, 0.0
    if plan.band:
        tally = partial(_column_totals, shards)
        scaling, unit, scale = choose_scaling(tally, n_rows, plan.band, plan.centre, dtype)
    if scaling is not None:
        shards = persist([delayed(tasks.standardised)(shard, scaling) for shard in shards])[0]
    blueprint = Blueprint(n_features, len(classes), dtype, plan.rule, scaling, unit)
    if plan.rule.margin is None:
        scale = scale or np.mean(compute([delayed(typical_norm)(s.norms) for s in shards])[0])
        rule = fit_rule(plan.rule._replace(scale=float(scale)), plan.seed, counts.astype(float))
        blueprint = blueprint._replace(rule=rule._replace(recent=0.0))
    weights, mistakes = _train(plan, blueprint, shards, sizes[sizes > 0] / sizes.sum(), n_rows)
    trained = Model(weights, classes, summaries[0].names, mistakes=mistakes)
    return adopt(model, with_shift(trained, by_class))


def predict(model: Perceptron, X: Any) -> Any:
    """A lazy Dask array of each row's label, from the model as it is now."""
    dtype, frozen = model.classes_.dtype, delayed(copy.deepcopy(model), traverse=False)
    blocks = _blocks(X)
    lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(blocks)
    labels = [delayed(_predict)(frozen, block, number) for number, block in enumerate(blocks)]
    return da.concatenate(
        [da.from_delayed(each, (n,), dtype) for each, n in zip(labels, lengths, strict=True)]
    )


def _predict(model: Perceptron, X: Any, block: int) -> Any:
    with tasks.naming(block):
        return model.predict(X)


def _workers() -> list[list[str]]:
    """Where each shard should lie. Without a cluster, there is one place: anywhere."""
    try:
        return [[address] for address in sorted(get_client().nthreads())] or [[]]
    except ValueError:
        return [[]]


def _blocks(data: Any, name: str = "X") -> list[Any]:
    if not is_dask_collection(data):
        raise TypeError(f"{name} must be a Dask array or DataFrame, not a {type(data).__name__}")
    if isinstance(data, da.Array):
        data = data.rechunk(dict.fromkeys(range(1, data.ndim), -1))
    # Optimised apart, X and y would each be read, and might be cut or ordered differently.
    blocks = data.to_delayed(optimize_graph=False)
    return list(blocks.ravel() if isinstance(data, da.Array) else blocks)


def _split(X: Any, y: Any, n_shards: int) -> tuple[list[tasks.Summary], list[Any]]:
    """Read and check the data, once. Returns each non-empty block's summary and pieces."""
    if isinstance(X, da.Array) and not np.isnan(X.shape[0]) and not hasattr(y, "divisions"):
        y = da.asarray(y)
        if y.shape[0] == X.shape[0]:
            y = y.rechunk({0: X.chunks[0]})
        elif not np.isnan(y.shape[0]):
            raise ValueError(f"there are {X.shape[0]} rows but {y.shape[0]} labels")
    blocks, labels = _blocks(X), _blocks(y, "y")
    if len(blocks) != len(labels):
        raise ValueError(f"X has {len(blocks)} blocks of rows but y has {len(labels)}: rechunk y")
    split = delayed(tasks.split, nout=1 + n_shards)
    done = persist(
        [
            list(split(*pair, at, n_shards))
            for at, pair in enumerate(zip(blocks, labels, strict=True))
        ]
    )[0]
    summaries = compute([each[0] for each in done])[0]
    used = [at for at, summary in enumerate(summaries) if len(summary.labels)]
    if not used or not summaries[used[0]].n_features:
        raise ValueError("X has no rows or no features")
    first = summaries[used[0]]
    for at in used:
        if summaries[at].n_features != first.n_features or np.any(
            summaries[at].names != first.names
        ):
            raise ValueError(f"block {at} has other columns than block {used[0]}")
    return [summaries[at] for at in used], [done[at][1:] for at in used]


def _tree_sum(parts: list[Any]) -> Any:
    while len(parts) > 1:
        parts = [
            delayed(tasks.add)(*parts[at : at + FAN_IN]) for at in range(0, len(parts), FAN_IN)
        ]
    return parts[0]


def _column_totals(shards: list[Any], bounds: Floats | None) -> Any:
    parts = compute([delayed(tasks.totals)(shard, bounds) for shard in shards])[0]
    totals, seen = np.sum(parts, axis=0), np.array(parts)[..., 0] > 0
    totals[:, 3] = np.min(np.array(parts)[..., 3], axis=0, where=seen, initial=np.inf)
    totals[:, 4] = np.max(np.array(parts)[..., 4], axis=0, where=seen, initial=-np.inf)
    return totals


def _train(
    plan: Plan, blueprint: Blueprint, shards: list[Any], shares: Floats, n_rows: int
) -> tuple[Weights, list[int]]:
    n_shards, limit = len(shards), Schedule(plan, plan.rule._replace(margin=0.0), n_rows).limit
    # Mixing shrinks each update by the number of shards, so the margin shrinks too. And as mixed
    # epochs learn more slowly, the average leans on the later ones.
    rule, factor = blueprint.rule, 1
    if rule.margin is not None:
        rule, factor = rule._replace(margin=rule.margin / n_shards), n_shards
    shared = delayed(blueprint._replace(rule=rule), traverse=False).persist()
    epoch_weights = np.arange(1.0, limit + 1) if n_shards > 1 else np.ones(limit)
    epoch_weights /= epoch_weights.sum()
    rng, visit = np.random.default_rng(plan.seed), delayed(tasks.visit, nout=3)
    mixed: Any = None
    means, mistakes = [None] * n_shards, list[int]()
    with Progress(limit, plan.verbose) as progress:
        while len(mistakes) < limit and mistakes[-1:] != [0]:
            seeds = (
                rng.integers(2**63, size=n_shards).tolist() if plan.shuffle else [None] * n_shards
            )
            epoch_weight = float(epoch_weights[len(mistakes)])
            visits = [
                visit(shard, shared, seed, mixed, mean, share, epoch_weight)
                for shard, seed, mean, share in zip(
                    shards, seeds, means, shares.tolist(), strict=True
                )
            ]
            states, means, updates = map(list, zip(*visits, strict=True))
            mixed, means, count = persist(_tree_sum(states), means, delayed(sum)(updates))
            mistakes.append(count.compute())
            progress.advance(updates=mistakes[-1])

    # Scaled back up, the result trains on under the model's own margin.
    weights, (w, bias, totals) = blueprint.start(), mixed.compute()
    clock, skipped = float(limit * n_rows), epoch_weights[len(mistakes) :].sum()
    weights["w"][:], weights["bias"][:] = factor * w, factor * bias
    weights.counters = Counters(
        clock, *(n_shards * totals).tolist(), unit=blueprint.unit, fit_rows=n_rows
    )
    if plan.rule.average:
        mean_w, mean_bias = _tree_sum(means).compute()
        weights.set_average(factor * (mean_w + skipped * w), factor * (mean_bias + skipped * bias))
    return weights, mistakes
