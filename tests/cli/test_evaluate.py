import json
import os
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import perceptron


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_figures_are_scikit_learns(cli, numbers, monkeypatch, n_classes):
    monkeypatch.setattr("perceptron._io.source.BLOCK", 999)
    X, y = numbers.X, numbers.y + 9 * (numbers.X[:, 0] > 1) * (n_classes == 3) * (numbers.y > 0)
    np.savetxt("rows.csv", np.c_[y, X], "%g", ",", header="label,a,b,c,d,e,f", comments="")
    cli("train", "rows.csv", "-o", "model", "--linear")
    report = json.loads(cli("evaluate", "model", "rows.csv", "--json"))

    model = perceptron.load("model")
    expected = metrics.classification_report(y, model.predict(X), output_dict=True)
    assert report["rows"] == 400
    assert report["accuracy"] == expected["accuracy"]
    assert report["macro_f1"] == pytest.approx(expected["macro avg"]["f1-score"])
    assert report["log_loss"] == pytest.approx(metrics.log_loss(y, model.predict_proba(X)))
    assert len(report["labels"]) == n_classes
    for label, rates in report["labels"].items():
        assert list(rates.values()) == pytest.approx(list(expected[label].values()))
    if n_classes == 2:
        assert report["auc"] == pytest.approx(metrics.roc_auc_score(y, model.decision_function(X)))
        chances = model.predict_proba(X)[:, 1]
        assert report["average_precision"] == pytest.approx(
            metrics.average_precision_score(y, chances)
        )
        precision, recall, _ = metrics.precision_recall_curve(y, chances)
        assert report["best_f1"] == pytest.approx(
            max(2 * precision * recall / (precision + recall))
        )
        cut = cli("predict", "model", "rows.csv", f"--threshold={report['best_threshold']:.6g}")
        assert metrics.f1_score(y, list(map(int, cut.split()))) == pytest.approx(report["best_f1"])
    assert f"accuracy: {report['accuracy']:.4f}" in cli("evaluate", "model", "rows.csv")


def test_a_label_that_the_model_lacks_is_an_error(cli, mail):
    cli("train", "mail.csv", "-o", "model", "--probability")
    Path("new.tsv").write_text("eggs\twin free cash\nspam\twin free cash\n")
    report = json.loads(cli("evaluate", "model", "new.tsv", "--json"))
    assert (report["accuracy"], report["unknown_labels"]) == (0.5, ["eggs"])
    assert report["labels"]["eggs"] == {"precision": 0, "recall": 0, "f1": 0, "support": 1}
    assert report["labels"]["spam"]["precision"] == 0.5


def test_a_model_from_python_is_measured_too(cli, numbers):
    X, y = perceptron.load_svmlight("rows.svm")
    model = perceptron.Perceptron().fit(X, y)
    model.save("model")
    assert json.loads(cli("evaluate", "model", "rows.svm", "--json"))["accuracy"] == model.score(
        X, y
    )


def test_labels_stay_text_in_the_plot(cli):
    Path("rows.csv").write_text("label,x\n$\\bad{$,1\n\x1b[2J,-1\n")
    cli("train", "rows.csv", "-o", "model")
    cli("evaluate", "model", "rows.csv", "--plot", "confusion.png")
    assert Path("confusion.png").read_bytes().startswith(b"\x89PNG")
    assert "is an input" in cli("evaluate", "model", "rows.csv", "--plot", "model", status=1)


def test_a_file_that_is_no_model_or_has_no_rows_is_refused(cli, numbers):
    cli("train", "rows.svm", "-o", "model")
    Path("empty").write_text("")
    assert "not a perceptron model" in cli("evaluate", "rows.svm", "model", status=1)
    assert "no rows" in cli("evaluate", "model", "empty", status=1)


@pytest.mark.parametrize("layout", [3, {"features": [9]}, {"names": [1]}, {"colour": "red"}])
def test_damaged_columns_in_a_model_are_refused(cli, numbers, layout):
    model = perceptron.Perceptron().fit(numbers.X, numbers.y)
    model.metadata["layout"] = layout
    model.save("model")
    assert "model is inconsistent" in cli("evaluate", "model", "rows.svm", status=1)


def test_the_surest_mistakes_are_listed_with_their_lines(cli, churn, monkeypatch):
    monkeypatch.setattr("perceptron._io.source.BLOCK", 200)
    cli("train", "churn.csv", "--label", "churn")
    Path("spaced.csv").write_text(Path("churn.csv").read_text().replace("\n", "\n\n"))
    model = perceptron.load("churn.model")
    sure = model.predict_proba(churn.X).max(axis=1) * (model.predict(churn.X) != churn.y)
    rows = np.argsort(-sure.to_numpy(), kind="stable")[:5]
    for file, lines in (("churn.csv", rows + 2), ("spaced.csv", 2 * rows + 3)):
        errors = json.loads(cli("evaluate", "churn.model", file, "--errors=5", "--json"))["errors"]
        assert [error["line"] for error in errors] == lines.tolist()
        assert [error["true"] for error in errors] == churn.y[rows].tolist()
    last = cli("evaluate", "churn.model", "churn.csv", "--errors=1").splitlines()[-1]
    assert last.split()[:2] == [str(rows[0] + 2), churn.y[rows[0]]]


@pytest.mark.parametrize("first_is_empty", [False, True])
def test_ids_that_another_loader_shifted_are_not_misread(cli, numbers, first_is_empty):
    dump_svmlight_file(numbers.X, numbers.y, "rows.svm", zero_based=False)
    X, y = load_svmlight_file("rows.svm")
    model = perceptron.Perceptron().fit(X.toarray() * [not first_is_empty, 1, 1, 1, 1, 1], y)
    model.save("model")
    assert "--first-id 1" in cli("evaluate", "model", "rows.svm", status=1)
    said = cli("evaluate", "model", "rows.svm", "--first-id", "1")
    assert f"accuracy: {model.score(X, y):.4f}" in said

    X, y = perceptron.load_svmlight("rows.svm")
    model.fit(X, y).save("model")
    assert f"accuracy: {model.score(X, y):.4f}" in cli("evaluate", "model", "rows.svm")


def test_a_table_model_from_python_needs_no_column_option(cli, churn):
    y = churn.y == "yes"
    model = perceptron.TableClassifier().fit(churn.X, y)
    model.save("model")
    churn.X.drop(columns="id").assign(target=np.where(y, "TRUE", "FALSE")).to_csv("rows.csv")
    assert f"accuracy: {model.score(churn.X, y):.4f}" in cli("evaluate", "model", "rows.csv")


@pytest.mark.parametrize(("row", "fault"), [("NA,1", "among numbers"), ("0|1,1", "gives one")])
def test_a_label_that_cannot_be_measured_is_refused(cli, row, fault):
    Path("rows.csv").write_text("label,x\n0,1\n1,2\n")
    cli("train", "rows.csv", "--linear")
    Path("new.csv").write_text(f"label,x\n0,1\n{row}\n")
    message = cli("evaluate", "rows.model", "new.csv", "--label-separator=|", status=1)
    assert "line 3" in message and fault in message


def test_a_plot_that_fails_leaves_the_old_one(cli, numbers, monkeypatch):
    def fill_the_disk(_, file, **__):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    cli("train", "rows.svm")
    Path("plot.png").write_text("old")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fill_the_disk)
    assert "No space" in cli("evaluate", "rows.model", "rows.svm", "--plot", "plot.png", status=1)
    assert Path("plot.png").read_text() == "old" and len(os.listdir()) == 3


@pytest.mark.parametrize("name", ["numbers.csv", "texts.tsv"])
def test_a_model_from_the_first_release_gives_the_same_answers(cli, name):
    file = Path(__file__).with_name("released") / name
    model, expected = str(file.with_suffix(".model")), file.with_suffix(".out").read_text()
    assert cli("predict", model, str(file), "--scores") == expected
    labels = [line.replace(";", "\t").split("\t")[-1] for line in file.read_text().splitlines()]
    predicted = [line.split()[0] for line in expected.splitlines()]
    accuracy = metrics.accuracy_score(labels[-len(predicted) :], predicted)
    assert json.loads(cli("evaluate", model, str(file), "--json"))["accuracy"] == accuracy
    assert "kind: " in cli("info", model)
