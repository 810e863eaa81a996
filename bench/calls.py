"""Every other call on arrays and lists, at three sizes, beside the best alternative.

Usage: python bench/calls.py [WORD...], to run only the rows whose names hold one of the words.
A cell is the alternative's time over ours. Peak memory is what Python traces at the largest size.
"""

import os
import pickle
import sys
import tempfile
import tracemalloc
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

import perceptron
from perceptron import LightPerceptron, Perceptron, averaged, plain
from perceptron.bench.timing import race
from perceptron.bench.training import sklearn_peer
from perceptron.bench.workloads import Workload

SIZES = (200, 20_000, 200_000)


@cache
def data(n_rows, dense=False, n_classes=2):
    workload = (
        Workload(n_rows, 90, None, n_classes) if dense else Workload(n_rows, 70_000, 45, n_classes)
    )
    return workload.make(seed=7)[:2]


def fit(change=lambda X, y: (X, y), weighted=False, **shape):
    def make(n_rows):
        X, y = change(*data(n_rows, **shape))
        weights = 1.0 + y if weighted else None
        models = Perceptron(), sklearn_peer()
        return [partial(model.fit, X, y, sample_weight=weights) for model in models]

    return make


def with_int64(n_rows):
    X, y = data(n_rows)
    wide = X.copy()
    wide.indices, wide.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    theirs = partial(sklearn_peer().fit, X, y)  # it takes only int32
    return partial(Perceptron().fit, wide, y), theirs


def many_classes(n_rows):
    X, y = Workload(n_rows // 20, 5000, 20, 1000).make(seed=7)[:2]
    return partial(Perceptron().fit, X, y), partial(sklearn_peer().fit, X, y)


def unsorted(X, y):
    flipped = (part.reshape(len(y), -1)[:, ::-1].ravel() for part in (X.data, X.indices))
    return sparse.csr_array((*flipped, X.indptr), X.shape), y


def predict(change=lambda X: X, n_jobs=None, **shape):
    def make(n_rows):
        X, y = data(2000, **shape)
        ours, theirs = (
            Perceptron(max_iter=1, n_jobs=n_jobs).fit(change(X), y),
            sklearn_peer().set_params(max_iter=1).fit(change(X), y),
        )
        rows = n_rows // 10 if shape.get("n_classes", 2) > 100 else n_rows
        X = change(data(rows, shape.get("dense", False))[0])
        return partial(ours.predict, X), partial(theirs.predict, X)

    return make


def python_loop(rows, labels, n_features, average=False):
    """Ten epochs on rows of (index, value) pairs, as one would write them."""
    weights, lags, bias, clock = [0.0] * n_features, [0.0] * n_features, 0.0, 0
    for _ in range(10):
        for row, label in zip(rows, labels, strict=True):
            score = bias
            for index, value in row:
                score += weights[index] * value
            if label * score <= 0:
                bias += label
                for index, value in row:
                    weights[index] += label * value
                for index, value in row if average else ():
                    lags[index] += clock * label * value
                clock += 1


def from_lists(variant):
    def make(n_rows):
        X, y = data(n_rows // 10, variant == "plain")
        signs = np.where(
            np.random.default_rng(0).random(len(y)) < 0.1, 1 - 2 * y, 2 * y - 1
        ).tolist()
        if variant == "plain":
            lists = X.tolist()
            ours, pairs = (
                partial(plain.fit, lists, signs, epochs=10),
                [list(enumerate(x)) for x in lists],
            )
            return ours, partial(python_loop, pairs, signs, X.shape[1])
        indices, values = (part.reshape(len(y), -1).tolist() for part in (X.indices, X.data))
        pairs = [list(zip(*row, strict=True)) for row in zip(indices, values, strict=True)]
        ours = partial(averaged.fit, list(zip(indices, values, strict=True)), signs, X.shape[1])
        if variant == "light":
            examples = [(row, int(sign > 0)) for row, sign in zip(indices, signs, strict=True)]
            ours = partial(LightPerceptron(X.shape[1]).train, examples, max_epochs=10)
        return ours, partial(python_loop, pairs, signs, X.shape[1], variant == "averaged")

    return make


def files(loading):
    def make(n_rows):
        X, y = data(n_rows, n_classes=20)
        ours, theirs = (
            Perceptron(max_iter=2).fit(X, y),
            sklearn_peer().set_params(max_iter=1).fit(X, y),
        )
        path, other = FOLDER / "model", FOLDER / "pickle"
        saves = partial(ours.save, path), lambda: durable_pickle(theirs, other)
        for save in saves:
            save()
        return (
            (partial(perceptron.load, path), lambda: pickle.loads(other.read_bytes()))
            if loading
            else saves
        )

    return make


def durable_pickle(model, path):
    with open(path, "wb") as file:
        pickle.dump(model, file, protocol=5)
        file.flush()
        os.fsync(file.fileno())


ROWS = {
    "fit, rows sorted by label": fit(lambda X, y: (X[np.argsort(y)], np.sort(y))),
    "fit, string labels": fit(lambda X, y: (X, np.array(["no", "yes"], object)[y])),
    "fit, int64 indices": with_int64,
    "fit, unsorted columns": fit(unsorted),
    "fit, sample weights": fit(weighted=True),
    "fit, float32": fit(lambda X, y: (X.astype(np.float32), y)),
    "fit, CSC": fit(lambda X, y: (X.tocsc(), y)),
    "fit, 3 classes": fit(n_classes=3),
    "fit, 1,000 classes (a twentieth of the rows)": many_classes,
    "fit, dense DataFrame": fit(lambda X, y: (pd.DataFrame(X), pd.Series(y)), dense=True),
    "fit, dense Fortran order": fit(lambda X, y: (np.asfortranarray(X), y), dense=True),
    "fit, dense and far from zero": fit(lambda X, y: (X + 1000, y), dense=True),
    "predict, sparse": predict(),
    "predict, sparse, two threads": predict(n_jobs=2),
    "predict, sparse, 20 classes": predict(n_classes=20),
    "predict, dense": predict(dense=True),
    "predict, dense, 20 classes": predict(dense=True, n_classes=20),
    "predict, dense, 300 classes (a tenth of the rows)": predict(dense=True, n_classes=300),
    "predict, dense Fortran order": predict(np.asfortranarray, dense=True),
    "predict, dense DataFrame": predict(pd.DataFrame, dense=True),
    "plain.fit on lists (a tenth of the rows)": from_lists("plain"),
    "averaged.fit on lists (a tenth of the rows)": from_lists("averaged"),
    "LightPerceptron.train (a tenth of the rows)": from_lists("light"),
    "save, 20 classes": files(loading=False),
    "load, 20 classes": files(loading=True),
}


def peak(call):
    tracemalloc.start()
    call()
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{size / 1e6:.1f}"


def main(words):
    print("| call |", " | ".join(f"{size:,} rows" for size in SIZES), "| our peak MB | peer's |")
    print("|---|" + "--:|" * (2 + len(SIZES)))
    for name, make in ROWS.items():
        if not words or any(word in name for word in words):
            ratios = []
            for size in SIZES:
                ours, theirs = make(size)
                times = race({"ours": ours, "theirs": theirs}, rounds=3, budget=0.1)
                ratios.append(f"{times['theirs'].seconds / times['ours'].seconds:.1f}")
            slow_to_trace = isinstance(theirs, partial) and theirs.func is python_loop
            print(
                f"| {name} |",
                " | ".join(ratios),
                f"| {peak(ours)} | {'not traced' if slow_to_trace else peak(theirs)} |",
                flush=True,
            )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore"),
    ):
        FOLDER = Path(folder)
        main(sys.argv[1:])
