"""Ten epochs of `fit`, beside a per-row NumPy loop and scikit-learn."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron import CsrPerceptron, Perceptron
from perceptron.bench.report import Figure
from perceptron.bench.timing import race
from perceptron.bench.workloads import Data, Workload

EPOCHS = 10
LOOP_ROWS = 1000  # the NumPy loop is timed on so many rows, and its time scaled up


def fits(workload: Workload, rounds: int, floor: bool) -> list[Figure]:
    """The plain and the averaged rule. With `floor`, also ten in-order `X @ w` on one thread."""
    data, figures = workload.make(), []
    for task, average in (("fit, plain", False), ("fit, averaged", True)):
        settings: dict[str, Any] = {} if average else {"average": False, "margin": 0}
        learners = {"perceptron": Perceptron(max_iter=EPOCHS, shuffle=workload.shuffle, **settings)}
        if find_spec("sklearn"):
            learners["scikit-learn"] = sklearn_peer(average, workload.shuffle)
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
        figures += _figures(workload, task, seconds, accuracy)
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
    return _figures(workload, "CsrPerceptron.fit", seconds, {"perceptron": accuracy})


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
    from threadpoolctl import ThreadpoolController

    w = np.ones((data.X.shape[1], n_classes) if n_classes > 2 else data.X.shape[1])
    pools = ThreadpoolController()

    def products() -> None:
        with pools.limit(limits=1):
            for _ in range(EPOCHS):
                data.X @ w

    return products


def _figures(
    workload: Workload, task: str, seconds: dict[str, float], accuracy: dict[str, float]
) -> list[Figure]:
    visits, ours = EPOCHS * workload.n_rows, seconds["perceptron"]
    return [
        Figure(str(workload), task, name, time, visits / time, time / ours, accuracy.get(name))
        for name, time in seconds.items()
    ]
