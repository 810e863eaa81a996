"""`explain` and `info`."""

import numpy as np
import pandas
import pytest

import perceptron


def printed(terms):
    return [f"{name} {part:+.4f}" for name, part in terms]


def lines_of(output):
    return [" ".join(line.split()) for line in output.splitlines()]


@pytest.mark.parametrize(("label", "title"), [(None, "spam"), ("ham", "for ham")])
def test_a_text_is_explained(cli, mail, label, title):
    cli("train", "mail.csv")
    found = cli("explain", "mail.model", "free cash", "--top=3", *[f"--for={label}"] * bool(label))
    expected = perceptron.load("mail.model").explain("free cash", top=3, label=label)
    assert lines_of(found) == [title, *lines_of("\n".join(printed(expected)))]
    assert "no label 'eggs'" in cli("explain", "mail.model", "free", "--for=eggs", status=1)


def test_the_rows_of_a_table_are_explained(cli, churn):
    cli("train", "churn.csv", "--label", "churn")
    model, row = perceptron.load("churn.model"), churn.X.iloc[1].to_dict()
    found = lines_of(cli("explain", "churn.model", "churn.csv", "--top", "3"))
    assert found[4:8] == [f"line 3: {model.predict_one(row)}", *printed(model.explain(row, top=3))]
    assert len(found) == 4 * len(churn.y)


@pytest.mark.parametrize(("file", "names"), [("rows.svm", "id {}"), ("rows.csv", "x{}")])
def test_a_linear_models_terms_are_weights_times_values(cli, numbers, file, names):
    frame = pandas.DataFrame(numbers.X).add_prefix("x").assign(label=numbers.y)
    frame.to_csv("rows.csv", index=False)
    cli("train", file, "--linear")
    model = perceptron.load("rows.model")
    label, weights = model.predict(numbers.X)[0], model.coef_[0]
    parts = label * weights * (numbers.X[0] - numbers.X.mean(axis=0))
    top = np.abs(parts).argmax()
    title, term = lines_of(cli("explain", "rows.model", file, "--top=1"))[:2]
    assert title == f"line {1 + file.endswith('csv')}: {label}"
    name, _, part = term.rpartition(" ")
    assert (name, float(part)) == (names.format(top), pytest.approx(parts[top], abs=0.05))
    strongest = printed([(names.format(weights.argmax()), weights.max())])
    assert lines_of(cli("info", "rows.model", "--top=1"))[-2:] == ["strongest for 1:", *strongest]


def test_info_describes_a_table_model(cli, churn):
    cli("train", "churn.csv", "--label", "churn", "--epochs", "7")
    found = lines_of(cli("info", "churn.model", "--top=2"))
    for line in ("kind: TableClassifier", "label: churn", "category: plan", "labels: 2: no, yes"):
        assert line in found
    assert "max_iter=7" in " ".join(found)
    assert {line.split()[0] for line in found[-2:]} == {"plan", "spend"}


def test_info_lists_a_text_models_strongest_features(cli, mail):
    cli("train", "mail.csv")
    expected = printed(perceptron.load("mail.model").top_features("spam", 3))
    assert lines_of(cli("info", "mail.model", "--top=3"))[-3:] == lines_of("\n".join(expected))
