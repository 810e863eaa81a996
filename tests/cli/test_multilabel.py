"""Several labels a row."""

import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import MultiLabelBinarizer

import perceptron


@pytest.mark.parametrize("file", ["topics.txt", "topics.csv", "topics.jsonl", "topics.parquet"])
def test_every_format_gives_the_librarys_model(cli, topics, file):
    frame = pandas.DataFrame({"text": topics.texts, "labels": topics.labels})
    frame.to_parquet("topics.parquet")
    frame.to_json("topics.jsonl", orient="records", lines=True)
    frame.assign(labels=frame.labels.str.join("|")).to_csv("topics.csv", index=False)
    cli("train", file, *["--label-separator=|"] * file.endswith("csv"))
    expected = perceptron.TextClassifier().fit(topics.texts, topics.labels).predict(topics.texts)
    separator = "|" if file.endswith("csv") else ","
    assert cli("predict", "topics.model", file).splitlines() == list(map(separator.join, expected))
    cli("predict", "topics.model", file, "-o", "out.parquet")
    assert list(map(list, pandas.read_parquet("out.parquet").prediction)) == list(expected)


def test_the_figures_are_scikit_learns(cli, topics, monkeypatch):
    monkeypatch.setattr("perceptron._io.source.BLOCK", 500)
    cli("train", "topics.txt")
    report = json.loads(cli("evaluate", "topics.model", "topics.txt", "--json", "--errors=99"))
    model, binarizer = perceptron.load("topics.model"), MultiLabelBinarizer().fit(topics.labels)
    Y, found = binarizer.transform(topics.labels), binarizer.transform(model.predict(topics.texts))
    assert report["accuracy"] == metrics.accuracy_score(Y, found) < 1
    for average in ("micro", "macro"):
        assert report[f"{average}_f1"] == pytest.approx(metrics.f1_score(Y, found, average=average))
    best = model.decision_function(topics.texts).argmax(axis=1)
    assert report["precision_at_1"] == pytest.approx(Y[np.arange(len(Y)), best].mean())
    assert report["precision_at_5"] == pytest.approx(Y.sum(axis=1).mean() / 5)
    wrong = np.flatnonzero((found != Y).any(axis=1)) + 1
    assert sorted(error["line"] for error in report["errors"]) == wrong.tolist()


def test_svmlight_gives_the_librarys_model(cli, numbers):
    Y = numbers.X[:, :3] > 0.3
    dump_svmlight_file(numbers.X, Y, "rows.svm", multilabel=True)
    cli("train", "rows.svm")
    expected = perceptron.Perceptron().fit(*perceptron.load_svmlight("rows.svm", multilabel=True))
    np.testing.assert_array_equal(perceptron.load("rows.model").coef_, expected.coef_)
    report = json.loads(cli("evaluate", "rows.model", "rows.svm", "--json"))
    assert report["accuracy"] == pytest.approx(expected.score(numbers.X, Y))
    assert "micro F1" in cli("train", "rows.svm", "--cv=2")
    assert "kept" in cli("train", "rows.svm", "--validate", "rows.svm", "-o", "other")


def test_a_table_of_numbers_keeps_the_names_of_its_labels(cli):
    Path("rows.csv").write_text("x,y,label\n" + "1,0,wide\n0,1,tall\n1,1,tall wide\n" * 30)
    cli("train", "rows.csv", "--label-separator", "space")
    rows = cli("predict", "rows.model", "rows.csv").splitlines()[:3]
    assert [sorted(row.split()) for row in rows] == [["wide"], ["tall"], ["tall", "wide"]]


def test_the_other_options_serve_several_labels(cli, topics):
    cli("train", "topics.txt", "--probability")
    Path("new").write_text("oven cod how\n")
    assert set(cli("predict", "topics.model", "new", "--top=2").split()[::2]) == {"bake", "fish"}
    Path("odd").write_text("oven salmon broth leaf\nzzz\n")
    assert all(cli("predict", "topics.model", "odd").split("\n")[:2])
    assert cli("predict", "topics.model", "new", "--threshold=1") == "\n"
    assert cli("explain", "topics.model", "oven cod how", "--top=1").split("\n")[:4:2] == [
        "bake",
        "fish",
    ]
    assert "several labels a row" in cli("info", "topics.model")
    assert "--plot" in cli("evaluate", "topics.model", "topics.txt", "--plot=a.png", status=1)
