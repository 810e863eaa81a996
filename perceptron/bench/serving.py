"""Calls on one row of 30 non-zeros, beside river, scikit-learn and the obvious line of NumPy."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np

from perceptron import AveragedPerceptron, DictPerceptron, LightPerceptron, Perceptron, plain
from perceptron.bench.report import Figure
from perceptron.bench.timing import race
from perceptron.bench.workloads import Workload

Calls: TypeAlias = tuple[Callable[..., Any], list[tuple[Any, ...]]]  # a function and its arguments
Tasks: TypeAlias = Iterator[tuple[str, dict[str, Calls]]]


def one_row_calls(n_features: int, n_rows: int, budget: float) -> list[Figure]:
    """Each model has learned `n_rows` rows, and is then called on as many others."""
    X, y, *_ = Workload(2 * n_rows, n_features, 30).make()
    name, figures = f"one row of 30 in 2^{n_features.bit_length() - 1} features", []
    for task, learners in [*_estimators(X, y), *_variants(X[n_rows:], y[n_rows:])]:
        timings = race(
            {who: partial(_call_all, *calls) for who, calls in learners.items()}, 2, budget
        )
        seconds = {who: timings[who].seconds / len(calls[1]) for who, calls in learners.items()}
        ours = seconds["perceptron"]
        figures += [Figure(name, task, who, t, 1 / t, t / ours, None) for who, t in seconds.items()]
    return figures


def _call_all(function: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> None:
    deque(starmap(function, arguments), maxlen=0)


def _pairs(X: Any) -> list[tuple[Any, Any]]:
    return list(
        zip(np.split(X.indices, X.indptr[1:-1]), np.split(X.data, X.indptr[1:-1]), strict=True)
    )


def _estimators(X: Any, y: Any) -> Tasks:
    half, labels, pairs = len(y) // 2, (y == 1).tolist(), _pairs(X)
    events = [
        ({f"f{j}": v for j, v in zip(i.tolist(), x.tolist(), strict=True)}, label)
        for (i, x), label in zip(pairs, labels, strict=True)
    ]
    numbered, named = Perceptron().partial_fit(X[:half], labels[:half]), DictPerceptron()
    _call_all(named.learn_one, events[:half])
    peers: dict[str, dict[str, Calls]] = {
        "predict_one": {},
        "learn_one": {},
        "predict": {},
        "partial_fit": {},
    }
    rows = [(X[at : at + 1], labels[at : at + 1]) for at in range(half, half + min(half, 100))]
    if find_spec("river"):
        from river.linear_model import Perceptron as RiverPerceptron

        river: Any = RiverPerceptron()
        _call_all(river.learn_one, events[:half])
        peers["predict_one"]["river"] = river.predict_one, [each[:1] for each in events[half:]]
        peers["learn_one"]["river"] = river.learn_one, list(events[half:])
    if find_spec("sklearn"):
        from sklearn.linear_model import Perceptron as SklearnPerceptron

        sklearn = SklearnPerceptron().partial_fit(X[:half], labels[:half], classes=[False, True])
        peers["predict"]["scikit-learn"] = sklearn.predict, [row[:1] for row in rows]
        peers["partial_fit"]["scikit-learn"] = sklearn.partial_fit, list(rows)
    arguments: list[tuple[Any, str, list[Any]]] = [
        (named, "predict_one", [each[:1] for each in events[half:]]),
        (numbered, "predict_one", [(pair,) for pair in pairs[half:]]),
        (numbered, "predict", [row[:1] for row in rows]),
        (named, "learn_one", events[half:]),
        (numbered, "learn_one", list(zip(pairs, labels, strict=True))[half:]),
        (numbered, "partial_fit", rows),
    ]
    for model, method, given in arguments:
        ours = {"perceptron": (getattr(model, method), given)}
        yield f"{type(model).__name__}.{method}", ours | peers[method]


def _variants(X: Any, y: Any) -> Tasks:
    n_features, pairs = X.shape[1], _pairs(X)
    signed = [(i, x, 2 * label - 1) for (i, x), label in zip(pairs, y.tolist(), strict=True)]
    active = [(i.tolist(), n_features) for i, _ in pairs]
    by_hand, light = AveragedPerceptron(n_features), LightPerceptron(n_features)
    light.train(zip([i for i, _ in active], y, strict=True), max_epochs=1)
    w, u, short = np.ones(n_features), np.ones(n_features), [0.5] * 30
    lists = [(short, 1.0, x.tolist()) for _, x in pairs]

    def update(indices: Any, values: Any, label: int) -> None:
        w[indices] += label * values
        u[indices] += (7 * label) * values

    def predict(weights: list[float], bias: float, x: list[float]) -> int:
        return 1 if sum(map(float.__mul__, weights, x)) + bias > 0 else -1

    tasks: list[tuple[str, Any, Any, list[Any]]] = [
        ("AveragedPerceptron.score", by_hand.score, lambda i, x: w[i] @ x, pairs),
        ("AveragedPerceptron.update", by_hand.update, update, signed),
        ("Light predict_sparse", light.predict_sparse, lambda i, _: w[i].sum() + 1 > 0, active),
        ("plain.predict", plain.predict, predict, lists),
    ]
    for task, ours, obvious, given in tasks:
        yield task, {"perceptron": (ours, given), "the obvious line": (obvious, given)}
