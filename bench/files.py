"""Times the file readers and the command line beside their peers, and prints Markdown tables.

    python bench/files.py DATA [PART ...] [--work FOLDER]

DATA has numeric/NAME/{train,test}.svm.gz and text/NAME/{train,test}.tsv.gz. Generated files,
4 GB of them for `capped`, go to the work folder. `memory` and `capped` need Linux.
The peers are scikit-learn, svmloader, vowpalwabbit, pandas, pyarrow and polars.
"""

import argparse
import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import perceptron
from perceptron._io.formats import open_reader
from perceptron._io.labels import LabelList
from perceptron._io.options import Options

OURS = [sys.executable, "-m", "perceptron"]
VW = [sys.executable, "-m", "vowpalwabbit", "--quiet"]
WIDTH, PAIRS, CHUNK = 1 << 18, 30, 50_000
LARGE = 10  # Chunks in the 200 MB file.


def seconds(job, budget=1.0):
    """The best of as many runs as fit the budget, and of three unless they are slow."""
    times = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command, **options):
    command = list(map(str, command))
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def show(*cells, header=False):
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")
    if header:
        print("|---" * len(cells) + "|")


def accuracy_of(model, test):
    return 100 * json.loads(run(*OURS, "evaluate", model, test, "--json"))["accuracy"]


def sparse_chunks(seeds):
    """Yield the labels and lines of rows with Zipf-like ids, a linear rule and noise."""
    weights = np.random.default_rng(0).normal(size=WIDTH)
    ids_text = np.array([b" %d:" % i for i in range(WIDTH)], "S8")
    values_text = np.array([b"%.6f" % (i / 1e6) for i in range(10**6)], "S8")
    for seed in seeds:
        rng = np.random.default_rng(seed + 1)
        ids = np.sort((WIDTH - PAIRS) ** rng.random((CHUNK, PAIRS))).astype(int) + np.arange(PAIRS)
        values = rng.integers(1, 10**6, ids.shape)
        y = (weights[ids] * values / 1e6).sum(axis=1) + rng.normal(size=CHUNK) > 0
        pairs = np.stack([ids_text[ids], values_text[values]], axis=2).reshape(CHUNK, -1)
        yield y, np.column_stack([np.where(y, b"1", b"-1"), pairs, np.full(CHUNK, b"\n")])


def as_bytes(lines):
    return lines.tobytes().translate(None, b"\0")


def sparse_file(path, seeds):
    if not path.exists():
        with path.open("wb") as file:
            file.writelines(as_bytes(lines) for _, lines in sparse_chunks(seeds))
    return path


def unpacked(packed, work):
    path = work / f"{packed.parent.name}-{packed.stem}"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


def as_vw(path):
    converted = path.with_suffix(".vw")
    if not converted.exists():
        with path.open("rb") as lines, converted.open("wb") as file:
            file.writelines(line.replace(b" ", b" | ", 1) for line in lines)
    return converted


def load(data, work):
    import svmloader
    from sklearn.datasets import load_svmlight_file

    show("file", "MB", "ours, MB/s", "x svmloader", "x scikit-learn", header=True)
    packed = sorted(data.glob("numeric/*/train.svm.gz"))
    plain = [
        *(unpacked(path, work) for path in packed),
        sparse_file(work / "large.svm", range(LARGE)),
    ]
    for path in plain + packed:
        ours, *peers = (
            seconds(partial(loader, str(path)), 0.4)
            for loader in (perceptron.load_svmlight, svmloader.load_svmfile, load_svmlight_file)
        )
        text = gzip.decompress(path.read_bytes()) if path in packed else None
        size = (len(text) if text else path.stat().st_size) / 1e6
        name = f"{path.parent.name}, gzip" if text else path.stem.removesuffix("-train")
        show(name, size, round(size / ours), *(peer / ours for peer in peers))


MEMORY = """
import sys, scipy.sparse, perceptron, svmloader, sklearn.datasets
def megabytes(key):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if key in line) * 1024e-6
before = megabytes("VmRSS")
X, y = {}(sys.argv[1])
print(megabytes("VmHWM") - before, sum(a.nbytes for a in (X.data, X.indices, X.indptr, y)) / 1e6)
"""


def memory(data, work):
    path = sparse_file(work / "large.svm", range(LARGE))
    show("loader", "peak, MB", "result, MB", header=True)
    for loader in (
        "perceptron.load_svmlight",
        "svmloader.load_svmfile",
        "sklearn.datasets.load_svmlight_file",
    ):
        sizes = run(sys.executable, "-c", MEMORY.format(loader), path).split()
        show(f"`{loader}`", *map(float, sizes))


def number_table(path, seed, n_rows):
    if not path.exists():
        import polars

        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows, 50)).round(5)
        y = X @ np.random.default_rng(0).normal(size=50) + 2 * rng.normal(size=n_rows) > 0
        polars.DataFrame(X).with_columns(label=y.astype(int)).write_csv(path)
    return path


def read_table(path):
    with open_reader(str(path), Options()) as reader:
        return reader.read(LabelList().extend)


TABLE_PEER = """
import sys, pickle, polars
from sklearn.linear_model import SGDClassifier
frame = polars.read_csv(sys.argv[1])
model = SGDClassifier(average=True, max_iter=10, tol=None, random_state=0)
model.fit(frame.drop("label").to_numpy(order="c"), frame["label"].to_numpy())
pickle.dump(model, open(sys.argv[2], "wb"))
"""


def tables(data, work):
    import pickle

    import pandas
    import polars
    from pyarrow import csv as arrow

    numbers = number_table(work / "numbers.csv", 1, 250_000)
    paths = [number_table(work / "few-numbers.csv", 2, 2_000), numbers]
    for packed in (data / "text" / name / "train.tsv.gz" for name in ("banking77", "imdb")):
        paths.append(work / f"{packed.parent.name}.csv")
        with paths[-1].open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([("label", "text"), *text_rows(packed)])

    show("reading", "MB", "ours, MB/s", "x pandas", "x pyarrow", "x polars", header=True)
    for path in paths:
        # Each reader ends with what a model takes: a matrix, or a list of strings.
        if "numbers" in path.name:
            peers = [
                lambda p: pandas.read_csv(p).drop(columns="label").to_numpy(),
                lambda p: np.column_stack(arrow.read_csv(p).columns[:-1]),
                lambda p: polars.read_csv(p).drop("label").to_numpy(order="c"),
            ]
        else:
            peers = [
                lambda p: pandas.read_csv(p)["text"].tolist(),
                lambda p: arrow.read_csv(p, None, arrow.ParseOptions(newlines_in_values=True))[
                    "text"
                ].to_pylist(),
                lambda p: polars.read_csv(p)["text"].to_list(),
            ]
        ours, *times = (seconds(partial(read, path)) for read in (read_table, *peers))
        size = path.stat().st_size / 1e6
        show(path.name, size, round(size / ours), *(peer / ours for peer in times))

    print()
    show("CSV to model", "ours, s", "accuracy", "polars + SGD, s", "accuracy", "ratio", header=True)
    test, model, pickled = number_table(work / "test.csv", 3, 20_000), work / "model", work / "peer"
    frame = polars.read_csv(test)
    for path in paths[:2]:
        ours = seconds(partial(run, *OURS, "train", path, "-o", model, "--epochs", 10), 2)
        peer = seconds(partial(run, sys.executable, "-c", TABLE_PEER, path, pickled), 3)
        theirs = pickle.loads(pickled.read_bytes())
        score = 100 * theirs.score(frame.drop("label").to_numpy(), frame["label"].to_numpy())
        show(path.name, ours, accuracy_of(model, test), peer, score, peer / ours)


def vw_accuracy(model, test, work):
    run(*VW, "-t", "-i", model, "-d", as_vw(test), "-p", work / "predictions")
    return 100 * np.mean(
        np.sign(np.loadtxt(work / "predictions")) == perceptron.load_svmlight(test)[1]
    )


def vw_training(path, model, *options):
    settings = ["--passes", 10, "-c", "--holdout_off", "--loss_function", "logistic", *options]
    return partial(run, *VW, "-d", as_vw(path), "-f", model, *settings)


def train(data, work):
    path, test = (
        sparse_file(work / "large.svm", range(LARGE)),
        sparse_file(work / "test.svm", [999]),
    )
    model = work / "model"
    show(f"{path.stat().st_size / 1e6:.0f} MB, ten epochs", "s", "accuracy", "ratio", header=True)
    ours = seconds(partial(run, *OURS, "train", path, "-o", model, "--epochs", 10), 3)
    show("`perceptron train`", ours, accuracy_of(model, test), "")
    for name, options in {
        "Vowpal Wabbit, making its cache": ["-k"],
        "Vowpal Wabbit, cache already made": [],
        "the same, with `--sgd`": ["--sgd"],
    }.items():
        peer = seconds(vw_training(path, model, *options), 3)
        show(name, peer, vw_accuracy(model, test, work), peer / ours)


SMALL_PEER = """
import sys, pickle
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron
X, y = load_svmlight_file(sys.argv[1])
X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
pickle.dump(Perceptron().fit(X, y), open(sys.argv[2], "wb"))
"""


def start(data, work):
    small = unpacked(data / "numeric" / "heart_scale" / "train.svm.gz", work)
    texts = unpacked(data / "text" / "sms_spam" / "train.tsv.gz", work)
    python, model, text_model = sys.executable, work / "model", work / "text-model"
    jobs = {
        "`python -c 'import numpy'`": partial(run, python, "-c", "import numpy"),
        "`train`, heart_scale": partial(run, *OURS, "train", small, "-o", model),
        "`predict`, heart_scale": partial(run, *OURS, "predict", model, small),
        "`train`, sms_spam": partial(run, *OURS, "train", texts, "-o", text_model),
        "`predict`, one text": partial(run, *OURS, "predict", text_model, input="call now\n"),
        "scikit-learn script, heart_scale": partial(run, python, "-c", SMALL_PEER, small, model),
        "`python -m vowpalwabbit`, heart_scale": vw_training(small, model),
    }
    if shutil.which("liblinear-train"):
        jobs["`liblinear-train`, heart_scale"] = partial(run, "liblinear-train", small, model)
    show("whole process", "ms", header=True)
    for name, job in jobs.items():
        show(name, round(1000 * seconds(job, 2)))


def capped(data, work):
    import resource

    n_chunks, gigabyte = 10 * LARGE, 1 << 30
    shuffled, ordered = sparse_file(work / "shuffled.svm", range(n_chunks)), work / "sorted.svm"
    if not ordered.exists():
        with ordered.open("wb") as file:
            for label in (b"-1 ", b"1 "):
                with shuffled.open("rb") as lines:
                    file.writelines(line for line in lines if line.startswith(label))
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (gigabyte, gigabyte))
    test, model = sparse_file(work / "test.svm", [999]), work / "model"
    show("data segment capped at 1 GB", "GB", "rows", "s", "accuracy", header=True)
    for path in (shuffled, ordered):
        spent = seconds(partial(run, *OURS, "train", path, "-o", model, preexec_fn=cap))
        size = path.stat().st_size / 1e9
        show(path.stem, size, n_chunks * CHUNK, spent, f"{accuracy_of(model, test):.2f}")


def text_rows(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.rstrip("\n").split("\t", 1) for line in lines]


def accuracy(data, work):
    show("set", "command", "library", header=True)
    for path in sorted(data.glob("*/*/train.*.gz")):
        test = path.with_name(path.name.replace("train", "test"))
        if ".svm" in path.name:
            model = perceptron.Perceptron().fit(*perceptron.load_svmlight(path))
            X, y = perceptron.load_svmlight(test, model.n_features_in_)
        else:
            labels, texts = zip(*text_rows(path), strict=True)
            model = perceptron.TextClassifier().fit(texts, labels)
            y, X = zip(*text_rows(test), strict=True)
        run(*OURS, "train", path, "-o", work / "model")
        found = accuracy_of(work / "model", test)
        show(path.parent.name, f"{found:.2f}", f"{100 * model.score(X, y):.2f}")


def main():
    parts = {part.__name__: part for part in (load, memory, tables, train, start, capped, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--work", type=Path, help="keep generated files here, for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = args.work or Path(scratch)
        os.makedirs(work, exist_ok=True)
        for name in args.parts or parts:
            parts[name](args.data, work)
            print()


if __name__ == "__main__":
    main()
