"""Calls on one row of 30 non-zeros, beside river, scikit-learn and the obvious line of NumPy.

Every call gets a row that its model has not seen, built just before as a program would build it.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import starmap
from operator import mul
from statistics import median
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from perceptron import AveragedPerceptron, DictPerceptron, LightPerceptron, Perceptron, plain
from perceptron.bench.report import Figure, figures_of
from perceptron.bench.timing import once
from perceptron.bench.workloads import Workload

BATCH = 20  # calls between two looks at the clock


class Call(NamedTuple):
    """A function, and how to make its arguments from a row's number."""

    function: Callable[..., Any]
    arguments: Callable[[int], tuple[Any, ...]]

    def seconds(self, rows: range) -> float:
        """The mean time of a call on these rows."""
        given = [self.arguments(row) for row in rows]
        return once(lambda: deque(starmap(self.function, given), maxlen=0)).seconds / len(given)


Tasks: TypeAlias = Iterator[tuple[str, dict[str, Call]]]


def one_row_calls(n_features: int, n_learned: int, n_calls: int) -> list[Figure]:
    """The median time of a call, on models that have learned `n_learned` rows."""
    X, y, *_ = Workload(n_learned + n_calls, n_features, 30).make()
    name, figures = f"one row of 30 in 2^{n_features.bit_length() - 1} features", []
    for task, calls in [*_estimators(X, y, n_learned), *_variants(X, y, n_learned)]:
        times: dict[str, list[float]] = {who: [] for who in calls}
        for start in range(n_learned, n_learned + n_calls, BATCH):
            for who, call in calls.items():
                times[who].append(call.seconds(range(start, start + BATCH)))
        seconds = {who: median(each) for who, each in times.items()}
        figures += figures_of(name, task, 1, seconds, {})
    return figures


def _pair(X: Any, row: int) -> tuple[Any, Any]:
    span = slice(X.indptr[row], X.indptr[row + 1])
    return X.indices[span].copy(), X.data[span].copy()


def _estimators(X: Any, y: Any, n_learned: int) -> Tasks:
    labels = (y == 1).tolist()

    def event(row: int) -> tuple[dict[str, float], bool]:
        indices, values = _pair(X, row)
        return dict(zip([f"f{j}" for j in indices.tolist()], values.tolist(), strict=True)), labels[
            row
        ]

    def matrix(row: int) -> tuple[Any, list[bool]]:
        return X[row : row + 1], labels[row : row + 1]

    def pair(row: int) -> tuple[Any, bool]:
        return _pair(X, row), labels[row]

    def streamed(model: Any) -> Any:
        Call(model.learn_one, event).seconds(range(n_learned))
        return model

    def batched(model: Any) -> Any:
        return model.partial_fit(X[:n_learned], labels[:n_learned], classes=[False, True])

    for kind, prepare, example, methods, peer in [
        (DictPerceptron, streamed, event, ("predict_one", "learn_one"), "river"),
        (Perceptron, batched, pair, ("predict_one", "learn_one"), "river"),
        (Perceptron, batched, matrix, ("predict", "partial_fit"), "sklearn"),
    ]:
        models: dict[str, tuple[Any, Any]] = {"perceptron": (prepare(kind()), example)}
        if find_spec(peer):
            theirs = import_module(f"{peer}.linear_model").Perceptron()
            if peer == "river":
                models["river"] = streamed(theirs), event
            else:
                models["scikit-learn"] = batched(theirs), matrix
        for method, n_arguments in zip(methods, (1, 2), strict=True):
            yield (
                f"{kind.__name__}.{method}",
                {
                    who: Call(getattr(model, method), partial(_first, n_arguments, make))
                    for who, (model, make) in models.items()
                },
            )


def _first(count: int, make: Callable[[int], tuple[Any, ...]], row: int) -> tuple[Any, ...]:
    return make(row)[:count]


def _variants(X: Any, y: Any, n_learned: int) -> Tasks:
    n_features, short = X.shape[1], [0.5] * 30
    by_hand, light = AveragedPerceptron(n_features), LightPerceptron(n_features)
    light.train([(_pair(X, row)[0], y[row]) for row in range(n_learned)], max_epochs=1)
    w, u = np.ones(n_features), np.ones(n_features)
    by_hand.weights = w

    def update(indices: Any, values: Any, label: int) -> None:
        w[indices] += label * values
        u[indices] += (7 * label) * values

    def predict(weights: list[float], bias: float, x: list[float]) -> int:
        return 1 if sum(map(mul, weights, x)) + bias > 0 else -1

    tasks: list[tuple[str, Any, Any, Any]] = [
        ("AveragedPerceptron.score", by_hand.score, lambda i, x: w[i] @ x, partial(_pair, X)),
        ("AveragedPerceptron.update", by_hand.update, update, lambda row: (*_pair(X, row), 1)),
        (
            "Light predict_sparse",
            light.predict_sparse,
            lambda i, _: w[i].sum() + 1 > 0,
            lambda row: (_pair(X, row)[0].tolist(), n_features),
        ),
        (
            "plain.predict",
            plain.predict,
            predict,
            lambda row: (short, 1.0, _pair(X, row)[1].tolist()),
        ),
    ]
    for task, ours, obvious, make in tasks:
        yield task, {"perceptron": Call(ours, make), "the obvious line": Call(obvious, make)}
