"""What a second thread gains, and `fit` beside its peers when each has two cores.

Usage: python bench/threads.py [gains] [shards] [peers]
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from files import LARGE, sparse_file
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import perceptron
from perceptron import Perceptron, TableClassifier, Tagger, TextClassifier, TextVectorizer
from perceptron._data.matrices import as_rows
from perceptron._features.table import encoder
from perceptron._features.table.frames import Frame
from perceptron._training.epochs import Examples
from perceptron._training.measuring import norms_in_parts, totals_in_parts
from perceptron.bench import raw
from perceptron.bench.timing import race
from perceptron.bench.training import sklearn_peer
from perceptron.bench.workloads import Workload

SHAPES = [
    Workload(1_000_000, 54),
    Workload(200_000, 100, None, 10),
    Workload(400_000, 47_000, 76),
    Workload(1_000_000, 2**20, 30),
]


def label_matrix(n_rows=30_000, n_labels=256):
    """Rows with about three labels each, and held-out ones."""
    X, _, X_test, _ = Workload(n_rows, 5000, 40).make()
    truth = np.random.default_rng(0).normal(size=(X.shape[1], n_labels))
    bars = np.quantile(X @ truth, 1 - 3 / n_labels, axis=0)
    return X, (X @ truth > bars).astype(np.int8), X_test, X_test @ truth > bars


def table(n_rows):
    columns, y = raw.table(n_rows)
    return pa.table(columns), y


def jobs(folder):
    """Each job's name, and a call that takes the number of threads."""

    def calling(model, method, *data):
        return lambda n: getattr(model.set_params(n_jobs=n), method)(*data)

    for shape in SHAPES[0], SHAPES[2]:
        X = shape.make().X
        for name, work in ("measuring columns", totals_in_parts), ("checking rows", norms_in_parts):
            yield f"{name}, {shape}", lambda n, X=X, f=work: f(Examples(as_rows(X), None), n, None)
    X, y = Workload(80_000, 100).make()[:2]
    yield "`fit` with `probability=True`", calling(Perceptron(probability=True), "fit", X, y)
    yield "`fit` with 256 labels", calling(Perceptron(), "fit", *label_matrix()[:2])
    texts, y = raw.texts(60_000)
    yield "`TextVectorizer.fit_transform`", calling(TextVectorizer(), "fit_transform", texts)
    short = [text[:60] for text in texts]
    yield "the same, of short texts", calling(TextVectorizer(), "fit_transform", short)
    yield "`TextClassifier.predict`", calling(TextClassifier().fit(texts, y), "predict", texts)
    frame, y = table(1_000_000)
    yield "encoding a table", partial(encoder.learn, Frame(frame), None, {})
    yield "`TableClassifier.fit`", calling(model := TableClassifier(), "fit", frame, y)
    yield "`TableClassifier.predict`", calling(model, "predict", frame)
    tokens, tags = raw.sentences(40_000)
    yield "`Tagger.predict`", calling(Tagger(max_iter=1).fit(tokens, tags), "predict", tokens)
    path = sparse_file(folder / "large.svm", range(LARGE))
    yield "`load_svmlight`", lambda n: perceptron.load_svmlight(path, n_jobs=n)


def gains():
    print("| job | one thread, ms | times as fast on two |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name, job in jobs(Path(folder)):
            one, two = race({n: partial(job, n) for n in (1, 2)}, 7, 2).values()
            print(f"| {name} | {1000 * one.seconds:.0f} | {one.seconds / two.seconds:.2f} |")


def shards():
    print("| data | one shard, ms | times as fast in two | change in accuracy |\n|---|--:|--:|--:|")
    for shape in SHAPES:
        X, y, *test = shape.make()
        fits = {n: partial(Perceptron(n_shards=n, n_jobs=n).fit, X, y) for n in (1, 2)}
        one, two = (timing.seconds for timing in race(fits, 7, 2).values())
        alone, mixed = (
            np.mean(
                [Perceptron(n_shards=n, random_state=s).fit(X, y).score(*test) for s in range(5)]
            )
            for n in (1, 2)
        )
        print(f"| {shape} | {1000 * one:.0f} | {one / two:.2f} | {100 * (mixed - alone):+.2f} |")


def peers():
    print("| data | peer | our time, ms | times as fast | our accuracy | peer's |")
    print("|---|---|" + "--:|" * 4)

    def show(name, ours, theirs, X, y, X_test, y_test, X_peer=None, X_peer_test=None):
        fits = partial(ours.fit, X, y), partial(theirs.fit, X if X_peer is None else X_peer, y)
        mine, other = (timing.seconds for timing in race(dict(enumerate(fits))).values())
        answers = ours.predict(X_test), theirs.predict(X_test if X_peer is None else X_peer_test)
        cells = " | ".join(f"{100 * np.mean(each == y_test):.1f}" for each in answers)
        peer = type(theirs).__name__
        print(f"| {name} | {peer} | {1000 * mine:.0f} | {other / mine:.1f} | {cells} |")

    with threadpool_limits(2):
        for shape in SHAPES[:3]:
            peer = sklearn_peer() if shape.per_row else LogisticRegression()
            show(shape, Perceptron(n_shards=2, n_jobs=2), peer, *shape.make())
        peer = OneVsRestClassifier(LinearSVC(), n_jobs=2)
        show("256 labels", Perceptron(n_jobs=2), peer, *label_matrix())
        frame, y = table(550_000)
        made, n = frame.to_pandas(strings_to_categorical=True), 500_000
        models = TableClassifier(n_jobs=2), LGBMClassifier(n_jobs=2, verbose=-1)
        show("table of 500k rows", *models, frame[:n], y[:n], frame[n:], y[n:], made[:n], made[n:])


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers often stop at their iteration limit
    for part in sys.argv[1:] or ["gains", "shards", "peers"]:
        globals()[part]()
        print()
