import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import perceptron


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_figures_are_scikit_learns(cli, numbers, monkeypatch, n_classes):
    monkeypatch.setattr("perceptron._io.source.BLOCK", 999)
    X, y = numbers.X, numbers.y + 9 * (numbers.X[:, 0] > 1) * (n_classes == 3) * (numbers.y > 0)
    np.savetxt("rows.csv", np.c_[y, X], "%g", ",", header="label,a,b,c,d,e,f", comments="")
    cli("train", "rows.csv", "-o", "model", "--probability")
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
