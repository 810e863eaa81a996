"""The quality and the cost of `probability=True`, beside logistic regression.

Usage: python bench/probability.py DATA, where DATA holds a9a/ and letter/
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from numeric import load
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from perceptron import Perceptron
from perceptron.bench.timing import race
from perceptron.bench.workloads import Workload


def calibration_error(model, X, y):
    """The mean gap between confidence and accuracy, over ten equal bands of confidence."""
    chances = model.predict_proba(X)
    confidence, right = chances.max(axis=1), model.classes_[chances.argmax(axis=1)] == y
    bands = np.minimum(10 * confidence, 9).astype(int)
    return 100 * np.abs(np.bincount(bands, confidence - right)).sum() / len(y)


def with_rare_class(X, y, rate):
    rare, common = np.flatnonzero(y == y.max()), np.flatnonzero(y != y.max())
    kept = np.sort(np.concatenate([common, rare[: round(len(common) * rate / (1 - rate))]]))
    return X[kept], y[kept]


def main(data):
    for name in ("a9a", "letter"):
        X, y, X_test, y_test = load(data / name)
        for model in (
            Perceptron(probability=True),
            LogisticRegression(),
            LogisticRegression(max_iter=5000),
        ):
            loss = log_loss(y_test, model.fit(X, y).predict_proba(X_test))
            error = calibration_error(model, X_test, y_test)
            print(f"{name}, {model}: log-loss {loss:.3f}, calibration error {error:.1f} points")

    X, y, X_test, y_test = load(data / "a9a")
    model = Perceptron(probability=True, class_weight="balanced").fit(*with_rare_class(X, y, 0.03))
    X_test, y_test = with_rare_class(X_test, y_test, 0.03)
    mean, rate = model.predict_proba(X_test)[:, 1].mean(), np.mean(y_test == y_test.max())
    print(f"a9a with a rare class, balanced: mean probability {mean:.2%}, true rate {rate:.2%}")

    for workload in (
        Workload(1_000_000, 2**20, 30),
        Workload(1_000_000, 20),
        Workload(1_000_000, 16, None, 26),
    ):
        X, y, *_ = workload.make()
        models = {"with": Perceptron(probability=True), "without": Perceptron()}
        times = race(
            {name: lambda m=model, X=X, y=y: m.fit(X, y) for name, model in models.items()}
        )
        print(
            f"{workload}: costs {times['with'].seconds / times['without'].seconds:.2f} plain fits"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # the default peer stops early on letter
    main(Path(sys.argv[1]))
