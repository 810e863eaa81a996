"""Times the file readers and the command line beside their peers, and prints Markdown tables.

    python bench/files.py DATA [PART ...] [--work FOLDER]

DATA has numeric/NAME/{train,test}.svm.gz and text/NAME/{train,test}.tsv.gz. Generated files go to
the work folder. `capped` makes 6 GB of them, and runs only if it is named. It and `memory` need
Linux. The peers are scikit-learn, svmloader, vowpalwabbit, pyarrow and LightGBM; polars writes
the generated tables.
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
from functools import partial
from pathlib import Path

import numpy as np

import perceptron
from perceptron._io.formats import open_reader
from perceptron._io.options import Options
from perceptron.bench.timing import best_of

OURS = [sys.executable, "-m", "perceptron"]
VW = [sys.executable, "-m", "vowpalwabbit", "--quiet"]
WIDTH, PAIRS, CHUNK = 1 << 18, 30, 50_000
LARGE = 10  # Chunks in the 200 MB file.
MIXED_ROWS = 1_050_000  # They make 100 MB.


def seconds(job, budget=1.0):
    """The best of as many runs as fit the budget, and of three unless they are slow."""
    return best_of(job, 3, budget).seconds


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

    show("file", "MB", "ours, MB/s", "x svmloader", "x scikit-learn", "n_jobs=2", header=True)
    packed = sorted(data.glob("numeric/*/train.svm.gz"))
    plain = [
        *(unpacked(path, work) for path in packed),
        sparse_file(work / "large.svm", range(LARGE)),
    ]
    gains = []
    for path in plain + packed:
        ours, *peers = (
            seconds(partial(loader, str(path)), 0.4)
            for loader in (perceptron.load_svmlight, svmloader.load_svmfile, load_svmlight_file)
        )
        text = gzip.decompress(path.read_bytes()) if path in packed else None
        size = (len(text) if text else path.stat().st_size) / 1e6
        name = f"{path.parent.name}, gzip" if text else path.stem.removesuffix("-train")
        gain = ours / seconds(partial(perceptron.load_svmlight, path, n_jobs=2), 0.4)
        show(name, size, round(size / ours), *(peer / ours for peer in peers), gain)
        gains.append(gain)
    gain = gains[len(plain) - 1]
    return f"a large svmlight file 1.6x as fast on two threads: {gain:.2f}x", gain >= 1.6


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


def mixed_table(path, seed, n_rows, n_parts=1):
    """Customers: an id, numbers with gaps, categories, a flag and a date, 100 bytes a row."""
    if path.exists():
        return path
    import polars

    effects = np.random.default_rng(0).normal(size=500)
    with path.open("wb") as file:
        for part in range(n_parts):
            rng, n = np.random.default_rng([seed, part]), n_rows
            city, plan = rng.integers(0, 500, n), rng.integers(0, 4, n)
            age, spend, x = rng.integers(18, 80, n), rng.lognormal(4, 1, n), rng.normal(size=(5, n))
            risk = (
                effects[city] + (plan == 0) * (age < 35) * 2 + np.sin(2 * x[0]) + x[1] * (x[2] > 0)
            )
            columns = {
                "id": np.arange(part * n, (part + 1) * n),
                "city": polars.Series([f"City {i}" for i in range(500)])[city],
                "plan": polars.Series(["free", "basic", "pro", "team"])[plan],
                "device": polars.Series(["phone", "tablet", "desktop"])[rng.integers(0, 3, n)],
                "age": age,
                "spend": np.where(rng.random(n) < 0.1, np.nan, spend.round(2)),
                "visits": rng.poisson(5, n),
                "member": rng.random(n) < 0.3,
                "joined": np.datetime64("2020-01-01") + rng.integers(0, 1500, n),
                **{f"x{i}": column.round(4) for i, column in enumerate(x)},
                "label": (risk - np.log(spend / 30) + rng.logistic(size=n) > 0).astype(int),
            }
            frame = polars.DataFrame(columns, nan_to_null=True)
            frame.write_csv(file, include_header=not part)
    return path


def read_table(path):
    with open_reader(str(path), Options(threads=-1)) as reader:
        return reader.read()


def reading(data, work):
    """Both sides use every core, and end with what a model takes."""
    from pyarrow import csv as arrow

    texts = work / "imdb.csv"
    with texts.open("w", newline="", encoding="utf-8") as file:
        rows = text_rows(data / "text" / "imdb" / "train.tsv.gz")
        csv.writer(file, lineterminator="\n").writerows([("label", "text"), *rows * 3])
    mixed, windows = mixed_table(work / "mixed.csv", 1, MIXED_ROWS), work / "mixed-crlf.csv"
    windows.write_bytes(mixed.read_bytes().replace(b"\n", b"\r\n"))
    quoted = arrow.ParseOptions(newlines_in_values=True)
    peers = {
        mixed: arrow.read_csv,
        windows: arrow.read_csv,
        number_table(work / "numbers.csv", 1, 250_000): arrow.read_csv,
        texts: lambda path: arrow.read_csv(path, None, quoted)["text"].to_pylist(),
        mixed_table(work / "small.csv", 2, 10_000): arrow.read_csv,
    }
    show("reading", "MB", "ours, s", "pyarrow.csv, s", "our time over its", header=True)
    ratios = []
    for path, peer in peers.items():
        ours, theirs = (seconds(partial(read, path), 1.5) for read in (read_table, peer))
        show(path.name, path.stat().st_size / 1e6, ours, theirs, ours / theirs)
        ratios.append(ours / theirs)
    worst = max(ratios[:-1])
    return f"a large table within 1.3x of pyarrow.csv: {worst:.2f}x at worst", worst <= 1.3


TABLE_PEER = """
import sys, lightgbm, numpy as np, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv
def read(path):
    table = pyarrow.csv.read_csv(path)
    X, categories = np.empty((len(table), table.num_columns - 2), np.float32, "F"), []
    for i, column in enumerate(table.columns[1:-1]):
        if column.type == pa.string():
            column = pc.index_in(column, column.unique().sort())
            categories.append(i)
        X[:, i] = (column.cast(pa.int32()) if column.type == pa.date32() else column).to_numpy()
    return X, table["label"].to_numpy(), categories
X, y, categories = read(sys.argv[1])
if len(sys.argv) == 3:
    rows = lightgbm.Dataset(X, y, categorical_feature=categories)
    lightgbm.train({"objective": "binary", "verbose": -1}, rows).save_model(sys.argv[2])
else:
    print(np.mean((lightgbm.Booster(model_file=sys.argv[2]).predict(X) > 0.5) == y))
"""


def tables(data, work):
    """Whole processes, each with every core."""
    test, model, booster = mixed_table(work / "test.csv", 3, 50_000), work / "model", work / "peer"
    every_core = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    peer = partial(run, sys.executable, "-c", TABLE_PEER, env=every_core)
    titles = ["ours, s", "accuracy", "pyarrow + LightGBM, s", "accuracy", "its time over ours"]
    show("CSV to model", "MB", *titles, header=True)
    for path in (
        mixed_table(work / "small.csv", 2, 10_000),
        mixed_table(work / "mixed.csv", 1, MIXED_ROWS),
    ):
        ours = seconds(partial(run, *OURS, "train", path, "-o", model), 2)
        theirs = seconds(partial(peer, path, booster), 2)
        scores = accuracy_of(model, test), 100 * float(peer(test, booster, "score"))
        show(
            path.name, path.stat().st_size / 1e6, ours, scores[0], theirs, scores[1], theirs / ours
        )
    return f"100 MB of CSV to a model, 3x LightGBM: {theirs / ours:.1f}x", theirs >= 3 * ours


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
    jobs["`train`, a table of 10,000 rows"] = partial(
        run, *OURS, "train", mixed_table(work / "small.csv", 2, 10_000), "-o", model
    )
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
    show("data segment capped at 1 GB", "GB", "s", "accuracy", header=True)
    table = mixed_table(work / "huge.csv", 4, MIXED_ROWS, 20)
    tests = {shuffled: test, ordered: test, table: mixed_table(work / "test.csv", 3, 50_000)}
    for path, test in tests.items():
        spent = seconds(partial(run, *OURS, "train", path, "-o", model, preexec_fn=cap))
        size = path.stat().st_size / 1e9
        show(path.name, size, spent, f"{accuracy_of(model, test):.2f}")


def text_rows(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.rstrip("\n").split("\t", 1) for line in lines]


def main():
    parts = {part.__name__: part for part in (load, memory, reading, tables, train, start, capped)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--work", type=Path, help="keep generated files here, for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = args.work or Path(scratch)
        os.makedirs(work, exist_ok=True)
        targets = []
        for name in args.parts or list(parts)[:-1]:
            targets.append(parts[name](args.data, work))
            print()
    for target, is_met in filter(None, targets):
        print(f"{'met' if is_met else 'MISSED'}: {target}")


if __name__ == "__main__":
    main()
