"""`fit` on arrays: with the defaults and for ten epochs, beside scikit-learn and a NumPy loop."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron import CsrPerceptron, Perceptron
from perceptron.bench.report import Figure, figures_of
from perceptron.bench.timing import race
from perceptron.bench.workloads import Data, Workload

EPOCHS = 10
TEXTBOOK = {"average": False, "margin": 0, "standardize": False}
LOOP_ROWS = 1000  # the NumPy loop is timed on so many rows, and its time scaled up


def default_fits(workload: Workload, rounds: int) -> list[Figure]:
    """Every learner as it comes, but for `SGDClassifier`, which averages and runs ten epochs."""
    data, learners = workload.make(), {"perceptron": Perceptron()}
    if find_spec("sklearn"):
        learners["LogisticRegression"] = import_module("sklearn.linear_model").LogisticRegression()
        learners["LinearSVC"] = import_module("sklearn.svm").LinearSVC()
        learners["SGDClassifier"] = sklearn_peer()
    calls = {name: partial(learner.fit, data.X, data.y) for name, learner in learners.items()}
    seconds = {name: timing.seconds for name, timing in race(calls, rounds).items()}
    accuracy = {name: each.score(data.X_test, data.y_test) for name, each in learners.items()}
    return figures_of(workload, "Perceptron.fit", workload.n_rows, seconds, accuracy)


def fits(workload: Workload, rounds: int, floor: bool) -> list[Figure]:
    """Ten epochs of the textbook's rule and of the default one.

    With `floor`, also ten in-order `X @ w`.
    """
    data, figures = workload.make(), []
    for task, average in (("ten epochs, textbook rule", False), ("ten epochs, default rule", True)):
        settings: dict[str, Any] = {} if average else TEXTBOOK
        learners = {"perceptron": Perceptron(max_iter=EPOCHS, shuffle=workload.shuffle, **settings)}
        if find_spec("sklearn"):
            learners["SGDClassifier"] = sklearn_peer(average, workload.shuffle)
        calls: dict[str, Callable[[], Any]] = {
            name: partial(learner.fit, data.X, data.y) for name, learner in learners.items()
        }
        calls["NumPy loop"] = partial(
            numpy_loop, data.X[:LOOP_ROWS], data.y[:LOOP_ROWS], workload.n_classes, average
        )
        if floor and not average:
            calls["floor"] = _floor(data, workload.n_classes)
        seconds = {name: timing.seconds for name, timing in race(calls, rounds).items()}
        seconds["NumPy loop"] *= max(workload.n_rows / LOOP_ROWS, 1)
        accuracy = {name: each.score(data.X_test, data.y_test) for name, each in learners.items()}
        figures += figures_of(workload, task, EPOCHS * workload.n_rows, seconds, accuracy)
    return figures


def csr_fit(workload: Workload, rounds: int) -> list[Figure]:
    """`CsrPerceptron`, whose order of visits is a full shuffle."""
    X, y, X_test, y_test = workload.make()
    signs = 2 * y - 1
    timings = race(
        {
            "perceptron": lambda: CsrPerceptron(X.shape[1]).fit(X.indptr, X.indices, X.data, signs),
            "NumPy loop": partial(numpy_loop, X[:LOOP_ROWS], y[:LOOP_ROWS], 2, True),
        },
        rounds,
    )
    seconds = {name: timing.seconds for name, timing in timings.items()}
    seconds["NumPy loop"] *= workload.n_rows / LOOP_ROWS
    accuracy = float(np.mean((X_test @ timings["perceptron"].result > 0) == y_test))
    return figures_of(
        workload, "CsrPerceptron.fit", EPOCHS * len(y), seconds, {"perceptron": accuracy}
    )


def numpy_loop(X: Any, y: NDArray[np.int64], n_classes: int, average: bool) -> NDArray[np.float64]:
    """The perceptron as one would write it in NumPy, with lazy averaging."""
    w = np.zeros((n_classes if n_classes > 2 else 1, X.shape[1]))
    u, clock, rng, labels = np.zeros(w.shape), 0, np.random.default_rng(0), y.tolist()
    dense, first = isinstance(X, np.ndarray), w[0]
    for _ in range(EPOCHS):
        for row in rng.permutation(len(y)).tolist():
            if dense:
                columns, x = slice(None), X[row]
            else:
                start, stop = X.indptr[row], X.indptr[row + 1]
                columns, x = X.indices[start:stop], X.data[start:stop]
            if n_classes == 2:
                sign = 2 * labels[row] - 1
                steps = [(0, sign)] if sign * (first[columns] @ x) <= 0 else []
            else:
                best = (w[:, columns] @ x).argmax()
                steps = [(labels[row], 1), (best, -1)] if best != labels[row] else []
            for target, step in steps:
                w[target][columns] += step * x
                if average:
                    u[target][columns] += clock * step * x
            clock += 1
    return w


def sklearn_peer(average: bool = True, shuffle: bool = True) -> Any:
    """scikit-learn's perceptron, averaged or plain, set to run every one of the epochs."""
    from sklearn import linear_model

    common = {"max_iter": EPOCHS, "tol": None, "shuffle": shuffle, "random_state": 0}
    if not average:
        return linear_model.Perceptron(**common)
    return linear_model.SGDClassifier(
        loss="perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, **common
    )


def _floor(data: Data, n_classes: int) -> Callable[[], Any]:
    w = np.ones((data.X.shape[1], n_classes) if n_classes > 2 else data.X.shape[1])

    def products() -> None:
        for _ in range(EPOCHS):
            data.X @ w

    return products
