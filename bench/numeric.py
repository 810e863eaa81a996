"""Test accuracy of the defaults on public svmlight sets, beside scikit-learn.

Usage: python bench/numeric.py DATA, where DATA/NAME/{train,test}.svm.gz are the sets.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn import linear_model
from sklearn.datasets import load_svmlight_files

from perceptron import Perceptron

SEEDS = range(5)


def load(folder):
    X, y, X_test, y_test = load_svmlight_files([folder / "train.svm.gz", folder / "test.svm.gz"])
    for matrix in (X, X_test):  # scikit-learn's learners refuse what its loader may return
        matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
    return X, y, X_test, y_test


def accuracy(kind, X, y, X_test, y_test):
    return 100 * np.mean([kind(random_state=s).fit(X, y).score(X_test, y_test) for s in SEEDS])


def main(data):
    print("| set | Perceptron() | rows sorted by label | scikit-learn's Perceptron() |")
    print("|---|--:|--:|--:|")
    for folder in sorted(path.parent for path in data.glob("*/train.svm.gz")):
        X, y, *test = load(folder)
        order = np.argsort(y, kind="stable")
        figures = [
            accuracy(Perceptron, X, y, *test),
            accuracy(Perceptron, X[order], y[order], *test),
            accuracy(linear_model.Perceptron, X, y, *test),
        ]
        print(f"| {folder.name} |", " | ".join(f"{figure:.2f}" for figure in figures), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
