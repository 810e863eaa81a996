"""`TableClassifier` beside default LightGBM and one-hot logistic regression, on one thread.

Usage: python bench/tables.py FOLDER [SET...] [--cache FILE]
       python bench/tables.py --generated [ROWSxCOLUMNS...]
Needs: pip install lightgbm pandas scikit-learn

FOLDER holds SET/train.csv.gz and SET/test.csv.gz. We get each as `pandas.read_csv` gives it. The
peers get, before the clock starts, numbers parsed, ids dropped, categories declared and dates
split into parts. Times are the best of a few runs. --cache keeps the peers' results in a file.

--generated times made-up tables, each fit in a process of its own, for its peak memory (Linux).
"""

import argparse
import json
import multiprocessing
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sets import TABLE_LABELS
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from perceptron import TableClassifier
from perceptron.bench.timing import best_of, once

ALL_CODES = {"amazon"}  # the peers are told that these sets' integers are categories
LARGE = 6000  # rows


def best_time(call, *arguments):
    return best_of(lambda: call(*arguments), 2, 0.5).seconds


def for_peers(train, test, all_codes):
    prepared = {}
    for _, cells in pd.concat([train, test], ignore_index=True).items():
        parts = [cells.astype("category") if all_codes else cells]
        if not pd.api.types.is_numeric_dtype(cells):
            present = cells.where(~cells.isin(["?", " "]))
            numbers = pd.to_numeric(present, errors="coerce")
            if numbers.count() == present.count():
                parts = [numbers] if numbers.count() else []
            elif present.str.match(r"\d{4}-\d\d-\d\d").all():
                dates = pd.to_datetime(present)
                parts = [dates.astype("int64"), dates.dt.weekday, dates.dt.hour, dates.dt.month]
            else:
                parts = [cells.astype("category")] if cells.nunique() < 0.95 * len(cells) else []
        for part in parts:
            prepared[f"c{len(prepared)}"] = part.astype(float) if part.dtype == bool else part
    frame = pd.DataFrame(prepared)
    return frame[: len(train)], frame[len(train) :]


def lightgbm():
    return LGBMClassifier(n_jobs=1, verbose=-1)


def one_hot_regression():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        (numbers, make_column_selector(dtype_include="number")),
    )
    return make_pipeline(encoder, LogisticRegression())


def quality(model, X, y):
    """AUC, or accuracy for more classes, in percent; and log-loss."""
    found = model.predict_proba(X)
    if len(model.classes_) == 2:
        score = roc_auc_score(y == model.classes_[1], found[:, 1])
    else:
        score = np.mean(model.classes_[found.argmax(axis=1)] == y)
    return {"score": 100 * score, "loss": log_loss(y, found, labels=model.classes_)}


def measure(model, X, y, X_test, y_test):
    times = {"fit": best_time(model.fit, X, y), "batch": best_time(model.predict_proba, X_test)}
    if isinstance(model, TableClassifier):
        times["one"] = best_time(model.predict_proba_one, X_test.iloc[0].to_dict())
    else:
        times["one"] = best_time(model.predict_proba, X_test[:1])
    return times | quality(model, X_test, y_test)


def compare(folder, cached):
    X, X_test = (pd.read_csv(folder / f"{part}.csv.gz") for part in ("train", "test"))
    label = TABLE_LABELS.get(folder.name, X.columns[-1])
    y, y_test = X.pop(label).to_numpy(), X_test.pop(label).to_numpy()
    if folder.name not in cached:
        A, A_test = for_peers(X, X_test, folder.name in ALL_CODES)
        cached[folder.name] = [
            measure(lightgbm(), A, y, A_test, y_test),
            quality(one_hot_regression().fit(A, y), A_test, y_test),
        ]
    ours = measure(TableClassifier(), X, y, X_test, y_test)
    theirs, linear = cached[folder.name]
    return {
        "set": folder.name,
        "rows": len(X) + len(X_test),
        "ours": ours["score"],
        "LightGBM": theirs["score"],
        "regression": linear["score"],
        "our log-loss": ours["loss"],
        "LightGBM's log-loss": theirs["loss"],
        "our fit, ms": 1000 * ours["fit"],
        "fit, x faster": theirs["fit"] / ours["fit"],
        "batch, x faster": theirs["batch"] / ours["batch"],
        "one row, x faster": theirs["one"] / ours["one"],
    }


def print_table(rows):
    def cell(name, value):
        if isinstance(value, float):
            return f"{value:.3f}" if "loss" in name else f"{value:,.1f}"
        return f"{value:,}" if isinstance(value, int) else value

    print("| " + " | ".join(rows[0]) + " |\n|---|" + "--:|" * (len(rows[0]) - 1))
    for row in rows:
        print("| " + " | ".join(cell(*item) for item in row.items()) + " |")


def print_summary(table):
    large, small = table[table.rows >= LARGE], table[table.rows < LARGE]
    gaps, loss = large.ours - large.LightGBM, table["our log-loss"] / table["LightGBM's log-loss"]
    print("\nScores are AUC, or accuracy for more than two classes, in percent.\n")
    for name, value, target in [
        ("large sets, mean points over LightGBM", gaps.mean(), -0.5),
        ("large sets, worst", gaps.min(), -3.5),
        ("small sets, mean points over LightGBM", (small.ours - small.LightGBM).mean(), 0),
        ("small sets, mean points over regression", (small.ours - small.regression).mean(), 0),
        ("log-loss, median percent under LightGBM's", 100 - 100 * loss.median(), -5),
        ("fit, median x faster", table["fit, x faster"].median(), 5),
        ("fit, worst", table["fit, x faster"].min(), 2),
        ("batch predict_proba, median x faster", table["batch, x faster"].median(), 5),
        ("one row, median x faster", table["one row, x faster"].median(), 20),
    ]:
        if not np.isnan(value):
            print(
                f"- {name}: {value:.2f} (target {target}: {'met' if value >= target else 'MISSED'})"
            )


def generated(n_rows, n_columns, seed):
    """Numbers, and every fourth column a category. The label has curves and two interactions."""
    rng = np.random.default_rng(seed)
    names = [f"kind {code}" for code in range(30)]
    columns = {
        f"c{place}": pd.Categorical.from_codes(rng.integers(30, size=n_rows, dtype=np.int8), names)
        if place % 4 == 3
        else rng.standard_normal(n_rows, np.float32)
        for place in range(n_columns)
    }
    a, b, c, kind, d = (columns[f"c{place}"] for place in range(5))
    logits = a + np.abs(b) - 1 + a * c + np.where(kind.codes % 3, d, -d) + kind.codes % 2
    return pd.DataFrame(columns, copy=False), logits > rng.logistic(size=n_rows)


def megabytes(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) / 1024


def fit_generated(make, n_rows, n_columns):
    threadpool_limits(1)
    X, y = generated(n_rows, n_columns, 0)
    Path("/proc/self/clear_refs").write_text("5")  # restarts this process's record of its peak
    before = megabytes("VmRSS")
    seconds, model = once(lambda: make().fit(X, y))
    peak = megabytes("VmHWM") - before
    return seconds, peak, quality(model, *generated(20_000, n_columns, 1))["score"]


def compare_generated(shape):
    row = {"rows x columns": shape}
    for name, make in (("ours", TableClassifier), ("LightGBM", lightgbm)):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            found = pool.apply(fit_generated, (make, *map(int, shape.split("x"))))
        row |= dict(zip((f"{name}, s", f"{name}, MB", f"{name}, AUC"), found, strict=True))
    return row | {"x faster": row["LightGBM, s"] / row["ours, s"]}


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--generated", action="store_true")
    given = parser.parse_args()
    if given.generated:
        shapes = given.words or ["1000000x20", "10000000x20", "20000x200", "20000x2000"]
        print_table([compare_generated(shape) for shape in shapes])
        print("\nMemory is the peak during fit, beyond the frame. Target: no more than LightGBM's.")
        return
    if not given.words:
        parser.error("name the folder of tables")
    folder, *names = given.words
    cached = json.loads(given.cache.read_text()) if given.cache and given.cache.exists() else {}
    warnings.simplefilter("ignore")  # the regression's, on reaching its iteration limit
    with threadpool_limits(1):
        sets = [Path(folder, name) for name in names] or sorted(Path(folder).iterdir())
        rows = sorted((compare(path, cached) for path in sets), key=lambda row: -row["rows"])
    if given.cache:
        given.cache.write_text(json.dumps(cached))
    print_table(rows)
    print_summary(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
