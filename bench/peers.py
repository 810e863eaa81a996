"""Training time and accuracy beside Vowpal Wabbit, LIBLINEAR, mlpack and river, on one thread.

Usage: python bench/peers.py [WORD...], to run only the workloads whose names hold one of the words.
Needs: pip install vowpalwabbit liblinear-official mlpack river

Each peer gets the data in its own form, made before the clock starts, and the fastest of a few
settings that comes within a point of its best accuracy.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import mlpack
import numpy as np
import vowpalwabbit
from liblinear import liblinearutil as liblinear
from river import linear_model
from scipy import sparse
from threadpoolctl import threadpool_limits

from perceptron import Perceptron
from perceptron.bench import timing
from perceptron.bench.workloads import Workload

WORKLOADS = [
    Workload(200_000, 2**18, 40),
    Workload(100_000, 60),
    Workload(30_000, 50_000, 60, 10),
    Workload(30_000, 30, None, 20),
]


def timed(call, *arguments, **options):
    return timing.once(lambda: call(*arguments, **options))


def entries(X):
    X = sparse.csr_array(X)
    for start, stop in zip(X.indptr[:-1], X.indptr[1:], strict=True):
        yield zip(X.indices[start:stop].tolist(), X.data[start:stop].tolist(), strict=True)


def ours(X, y, X_test):
    for epochs in (1, 2, 3, 5, 10):
        model = Perceptron(max_iter=epochs)
        yield (
            f"max_iter={epochs}",
            min(timed(model.fit, X, y)[0] for _ in range(2)),
            model.predict(X_test),
        )


def with_liblinear(X, y, X_test):
    def form(X):
        return sparse.csr_matrix(X)

    problem = liblinear.problem(y.astype(float), form(X))
    for options in (
        "-s 2 -c 0.01 -e 0.1",
        "-s 1 -c 0.01 -e 1",
        "-s 3 -c 0.01 -e 1",
        "-s 3 -c 0.1 -e 1",
        "-s 4 -c 0.03 -e 3",
    ):
        seconds, model = timed(liblinear.train, problem, f"{options} -q")
        yield options, seconds, np.array(liblinear.predict([], form(X_test), model, "-q")[0])


def with_vowpal_wabbit(X, y, X_test):
    """It reads its own binary cache, which an untimed run has written, in a second thread."""
    n_classes = y.max() + 1
    labels = y + 1 if n_classes > 2 else 2 * y - 1
    task = f"--oaa {n_classes}" if n_classes > 2 else "--binary"
    bits = int(X.shape[1] * n_classes).bit_length()

    def text(row):
        return "| " + " ".join(f"{index}:{value:.6g}" for index, value in row)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train")
        path.write_text(
            "".join(f"{label} {text(row)}\n" for label, row in zip(labels, entries(X), strict=True))
        )
        common = f"--quiet --holdout_off -b {bits} {task} --cache_file {path}.cache"
        vowpalwabbit.Workspace(f"{common} -d {path}").finish()
        for options in (
            "--loss_function hinge",
            "--loss_function logistic",
            "--loss_function logistic --passes 3",
        ):
            seconds, model = timed(vowpalwabbit.Workspace, f"{common} -d {path} {options}")
            found = np.array([model.predict(text(row)) for row in entries(X_test)])
            model.finish()
            yield options, seconds, found - 1 if n_classes > 2 else found > 0


def with_mlpack(X, y, X_test):
    if not sparse.issparse(X):  # its Python binding takes dense data only
        for epochs in (1, 10):
            seconds, result = timed(
                mlpack.perceptron, training=X.copy(), labels=y.copy(), max_iterations=epochs
            )
            found = mlpack.perceptron(input_model=result["output_model"], test=X_test.copy())
            yield f"perceptron, {epochs} epochs", seconds, found["predictions"]


def with_river(X, y, X_test):
    if y.max() == 1:  # its linear models for more classes are many times slower still
        events, model = [dict(row) for row in entries(X)], linear_model.LogisticRegression()
        seconds, _ = timed(list, map(model.learn_one, events, (y == 1).tolist()))
        yield (
            "LogisticRegression, one pass",
            seconds,
            [model.predict_one(dict(row)) for row in entries(X_test)],
        )


PEERS = {
    "LIBLINEAR": with_liblinear,
    "Vowpal Wabbit": with_vowpal_wabbit,
    "mlpack": with_mlpack,
    "river": with_river,
}


def line(workload, learner, setting, seconds, accuracy, ratio):
    cells = workload, learner, f"`{setting}`", f"{1e3 * seconds:.0f} ms", f"{accuracy:.1f}", ratio
    return f"| {' | '.join(map(str, cells))} |"


def main(words):
    print("| workload | learner | setting | time | accuracy | x ours at that accuracy |")
    print("|---|---|---|--:|--:|--:|")
    for workload in WORKLOADS:
        if words and not any(word in str(workload) for word in words):
            continue
        X, y, X_test, y_test = workload.make(seed=3)

        def results(learner, X=X, y=y, X_test=X_test, y_test=y_test):
            return [
                (seconds, 100 * np.mean(found == y_test), setting)
                for setting, seconds, found in learner(X, y, X_test)
            ]

        own = results(ours)
        for at, (seconds, accuracy, setting) in enumerate(own):
            print(line("" if at else workload, "perceptron", setting, seconds, accuracy, ""))
        for name, learner in PEERS.items():
            if runs := results(learner):
                best = max(accuracy for _, accuracy, _ in runs)
                seconds, accuracy, setting = min(run for run in runs if run[1] >= best - 1)
                matching = [run[0] for run in own if round(run[1], 1) >= round(accuracy, 1)]
                ratio = f"{seconds / min(matching):.1f}" if matching else "we are less accurate"
                print(
                    line("", name, setting, seconds, accuracy, ratio),
                    flush=True,
                )


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:])
