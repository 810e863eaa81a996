import csv
import os
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
from sklearn.datasets import dump_svmlight_file

import perceptron
from perceptron._cli import run

WORDS = {"spam": "win free prize cash now", "ham": "lunch meeting notes tomorrow now"}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. It must end with `status`."""

    def cli(*argv, status=0):
        try:
            found = run(argv)
        except SystemExit as exit:
            found = exit.code
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else out

    return cli


@pytest.fixture
def start():
    """Start a command in its own process, with pipes."""

    def start(*argv, **options):
        path = str(Path(perceptron.__file__).parents[1])
        env = {**os.environ, "PYTHONPATH": path, **options.pop("env", {})}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [sys.executable, "-m", "perceptron", *argv]
        return subprocess.Popen(command, env=env, **{**pipes, **options})

    return start


@pytest.fixture
def numbers():
    """Two noisy classes in rows.svm."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6)).round(3)
    y = np.where(X @ rng.normal(size=6) + rng.normal(size=400) > 0, 1, -1)
    dump_svmlight_file(X, y, "rows.svm")
    return SimpleNamespace(X=X, y=y)


@pytest.fixture
def mail():
    """Short texts in mail.csv."""
    rng = random.Random(0)
    labels = rng.choices(list(WORDS), k=60)
    texts = [" ".join(rng.choices(WORDS[label].split(), k=4)) for label in labels]
    with open("mail.csv", "w", newline="") as file:
        csv.writer(file).writerows([("Body", "kind"), *zip(texts, labels, strict=True)])
    return SimpleNamespace(texts=texts, labels=labels)


@pytest.fixture
def churn():
    """A mixed table in churn.csv, as pandas reads it."""
    rng, n = np.random.default_rng(0), 600
    frame = pandas.DataFrame(
        {
            "id": [f"c{i:04}" for i in range(n)],
            "plan": rng.choice(["free", "pro", "team", None], n),
            "spend": np.where(rng.random(n) < 0.1, np.nan, rng.lognormal(3, 1, n).round(2)),
            "member": rng.random(n) < 0.5,
            "joined": np.datetime64("2024-01-01") + rng.integers(0, 300, n),
        }
    )
    risk = 2 * (frame.plan == "free") - np.log(frame.spend.fillna(20) / 20) + rng.normal(size=n)
    frame.assign(churn=np.where(risk > 1, "yes", "no")).to_csv("churn.csv", index=False)
    frame = pandas.read_csv("churn.csv")
    return SimpleNamespace(X=frame.drop(columns="churn"), y=frame.churn)


@pytest.fixture
def topics():
    """Texts of one or two labels in topics.txt."""
    rng = random.Random(0)
    words = {"bake": "oven dough", "fish": "cod salmon", "soup": "broth ladle", "tea": "pot leaf"}
    labels = [sorted(rng.sample(list(words), rng.randint(1, 2))) for _ in range(120)]
    texts = [" ".join(rng.choice(words[label].split()) for label in row) + " how" for row in labels]
    labels[::10] = [["tea"]] * 12
    lines = (
        " ".join(f"__label__{x}" for x in row) + f" {t}\n"
        for row, t in zip(labels, texts, strict=True)
    )
    Path("topics.txt").write_text("".join(lines))
    return SimpleNamespace(texts=texts, labels=labels)
