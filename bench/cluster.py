"""Parameter mixing: its accuracy, and its time beside dask-ml.

Usage: python bench/cluster.py accuracy DATA [SET ...], where DATA holds a9a/ and letter/
       python bench/cluster.py speed WORKERS [ROWS]
"""

import sys
from functools import partial
from pathlib import Path

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from scipy import sparse
from sklearn.metrics import log_loss

import perceptron.dask
from perceptron import Perceptron, load_svmlight
from perceptron.bench.timing import race
from perceptron.bench.workloads import Workload

SHARDS = (2, 8, 64)
SEEDS = range(3)
EPOCHS = 10


def accuracy(data, *names):
    print("| data | one machine |", " | ".join(f"{n} shards" for n in SHARDS), "|")
    print("|---|" + "--:|" * (1 + len(SHARDS)))
    worst = 0
    for name in names or ("a9a", "letter"):
        X, y = load_svmlight(data / name / "train.svm.gz")
        X_test, y_test = load_svmlight(data / name / "test.svm.gz", X.shape[1])
        lazy = da.from_array(X, (len(y) // 4 + 1, -1), name=False, asarray=False)
        models = [[Perceptron(random_state=seed).fit(X, y) for seed in SEEDS]]
        with dask.config.set(scheduler="sync"):  # the model does not depend on the scheduler
            models += [
                [perceptron.dask.fit(Perceptron(random_state=s), lazy, y, n_shards) for s in SEEDS]
                for n_shards in SHARDS
            ]
        means = [100 * np.mean([m.score(X_test, y_test) for m in each]) for each in models]
        losses = [
            np.mean([log_loss(y_test, m.predict_proba(X_test)) for m in each]) for each in models
        ]
        cells = [f"{mean:.2f}; {loss:.3f}" for mean, loss in zip(means, losses, strict=True)]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
        worst = max(worst, means[0] - min(means))
    print(f"\nAccuracy; log-loss. Shards cost at most {worst:.2f} point (target: under 1).")


def speed(n_workers, n_rows=5_000_000):
    from dask_ml.wrappers import Incremental
    from sklearn import linear_model

    X, y, *test = Workload(n_rows, 2**20, 30).make()

    def report(name, fit):
        seconds, model = race({name: fit})[name]
        accuracy = 100 * model.score(*test)
        print(f"| {n_workers} | {name} | {seconds:.2f} s | {accuracy:.1f} |", flush=True)

    report("one process, without Dask", partial(Perceptron(max_iter=EPOCHS).fit, X, y))
    starts = range(0, n_rows, n_rows // 32)
    with (
        LocalCluster(
            n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):

        def on_workers(data, meta):
            parts = [data[start : start + starts.step] for start in starts]
            futures = client.scatter(parts, hash=False)
            blocks = [
                da.from_delayed(future, part.shape, meta=meta)
                for future, part in zip(futures, parts, strict=True)
            ]
            return wait(lazy := da.concatenate(blocks).persist()) and lazy

        lazy_X, lazy_y = (
            on_workers(sparse.csr_matrix(X), sparse.csr_matrix((0, 0))),
            on_workers(y, y[:0]),
        )
        del X

        def incremental():
            model = Incremental(linear_model.Perceptron(), random_state=0)
            for _ in range(EPOCHS):
                model.partial_fit(lazy_X, lazy_y, classes=[0, 1])
            return model.estimator_

        def ours(**settings):
            return perceptron.dask.fit(Perceptron(max_iter=EPOCHS, **settings), lazy_X, lazy_y)

        client.run(
            lambda: __import__("perceptron.dask") and __import__("dask_ml.wrappers") and None
        )
        report("perceptron, plain", partial(ours, average=False, margin=0))
        report("perceptron, defaults", ours)
        report("dask-ml Incremental", incremental)


if __name__ == "__main__":
    if sys.argv[1] == "accuracy":
        accuracy(Path(sys.argv[2]), *sys.argv[3:])
    else:
        speed(*map(int, sys.argv[2:]))
