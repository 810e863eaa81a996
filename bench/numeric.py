"""`Perceptron()` on raw public sets, beside `StandardScaler` with `LogisticRegression`.

Usage: python bench/numeric.py DATA [numeric] [tables] [rare] [text]

Tables go through `pandas.get_dummies`, without ids, with gaps as 0 and with nothing scaled. `rare`
thins each two-class training set to 1% positive. `text` is scikit-learn's TF-IDF, beside the margin
rule. Ours is the mean of five seeds, and quality is AUC, or accuracy for more than two classes.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sets import TABLE_LABELS, read_texts
from sklearn.datasets import load_svmlight_files
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from perceptron import Perceptron

DENSE_CELLS = 20_000_000  # larger sets stay sparse, and the peer does not centre them


def numeric(data):
    for folder in sorted((data / "numeric").iterdir()):
        yield folder.name, *load_svmlight_files([folder / "train.svm.gz", folder / "test.svm.gz"])


def tables(data):
    for name, label in TABLE_LABELS.items():
        paths = (data / "tables" / name / f"{part}.csv.gz" for part in ("train", "test"))
        train, test = (pd.read_csv(path, na_values=["?", " "]) for path in paths)
        y, y_test = train.pop(label).to_numpy(), test.pop(label).to_numpy()
        ids = [c for c in train if train[c].dtype.kind != "f" and train[c].nunique() > 0.8 * len(y)]
        both = pd.concat([train, test]).drop(columns=ids)
        numbers = both.select_dtypes(["number", "bool"])
        X = sparse.csr_array(numbers.fillna(0).to_numpy(float))
        if len(numbers.columns) < len(both.columns):
            flags = pd.get_dummies(both.drop(columns=numbers.columns), sparse=True, dtype=float)
            X = sparse.hstack([X, flags.astype(pd.SparseDtype(float, 0)).sparse.to_coo()], "csr")
        yield f"{name} table", X[: len(y)], y, X[len(y) :], y_test


def rare(data):
    for name, X, y, X_test, y_test in (*numeric(data), *tables(data)):
        labels, counts = np.unique(y, return_counts=True)
        if len(labels) == 2:
            positive = y == labels[counts.argmin()]
            kept = np.flatnonzero(~positive | (np.cumsum(positive) <= np.ceil(counts.max() / 99)))
            yield name, X[kept], y[kept], X_test, y_test


def text(data):
    for folder in sorted((data / "text").iterdir()):
        (texts, y), (others, y_test) = (read_texts(folder, part) for part in ("train", "test"))
        words = TfidfVectorizer()
        yield folder.name, words.fit_transform(texts), y, words.transform(others), y_test


def measure(model, X, y):
    """Quality and accuracy in percent, and the log-loss on the labels that the model knows."""
    accuracy = 100 * np.mean(model.predict(X) == y)
    if not hasattr(model, "predict_proba"):
        return accuracy, accuracy, np.nan
    chances, truth = model.predict_proba(X), np.asarray(y)[:, None] == model.classes_
    two = len(model.classes_) == 2
    quality = 100 * roc_auc_score(y, model.decision_function(X)) if two else accuracy
    return quality, accuracy, -np.log(chances[truth].clip(1e-15)).mean()


def main():
    warnings.simplefilter("ignore")  # the peer often stops at its iteration limit
    data = Path(sys.argv[1])
    for part in sys.argv[2:] or ["numeric", "tables", "rare", "text"]:
        print(f"\n| {part} | rows | quality | peer's | accuracy | peer's | log-loss | peer's |")
        print("|---|" + "--:|" * 7)
        found = []
        for name, X, y, X_test, y_test in globals()[part](data):
            dense = part != "text" and X.shape[0] * X.shape[1] <= DENSE_CELLS
            X, X_test = (X.toarray(), X_test.toarray()) if dense else (X, X_test)
            peers = [make_pipeline(StandardScaler(with_mean=dense), LogisticRegression())]
            if part == "text":
                peers = [Perceptron(margin=2, standardize=False, random_state=s) for s in range(5)]
            models = [Perceptron(random_state=seed) for seed in range(5)]
            ours, theirs = (
                np.mean([measure(model.fit(X, y), X_test, y_test) for model in side], axis=0)
                for side in (models, peers)
            )
            ours[0] = ours[1] if part == "text" else ours[0]
            found.append((ours[0] - theirs[0], ours[2] / theirs[2], len(y)))
            cells = [
                f"{side[at]:.{n}f}" for at, n in enumerate((1, 1, 3)) for side in (ours, theirs)
            ]
            print(f"| {name} | {len(y):,} | {' | '.join(cells)} |", flush=True)
        leads, losses, sizes = np.array(found).T
        worst = leads[sizes >= 3000].min()
        print(
            f"\nOur lead: {leads.mean():+.2f} on average, and {worst:+.2f} at",
            end=" ",
        )
        print(f"worst from 3,000 rows. Log-loss: {np.median(losses):.3f} of the peer's (median).")


if __name__ == "__main__":
    main()
