import csv
import json
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas
import pytest

import perceptron


def test_labels_are_those_that_python_predicts(cli, numbers, mail):
    for file, X in (("rows.svm", numbers.X), ("mail.csv", mail.texts)):
        cli("train", file, "-o", "model")
        expected = perceptron.load("model").predict(X)
        assert cli("predict", "model", file).split() == list(map(str, expected))


def test_a_model_from_a_frame_finds_its_columns_by_name(cli, numbers):
    frame = pandas.DataFrame(numbers.X, columns=list("abcdef"))
    model = perceptron.Perceptron().fit(frame, numbers.y)
    model.save("model")
    frame[list("fedcba")].to_csv("rows.csv")
    assert cli("predict", "model", "rows.csv").split() == list(map(str, model.predict(frame)))


@pytest.mark.parametrize("probability", [False, True])
def test_scores_follow_the_label(cli, numbers, probability):
    cli("train", "rows.svm", "-o", "model", *["--margin=2"] * (not probability))
    found = np.loadtxt(cli("predict", "model", "--scores", "rows.svm").splitlines())
    model = perceptron.load("model")
    scores = (model.predict_proba if probability else model.decision_function)(numbers.X)
    np.testing.assert_allclose(found, np.c_[model.predict(numbers.X), scores], rtol=1e-5)


def test_files_narrower_or_wider_than_the_training_file_work(cli):
    Path("rows.svm").write_text("1 0:1 1:1\n2 2:1 3:1\n")
    cli("train", "rows.svm", "-o", "model")
    for rows, labels in (("1:1\n", "1\n"), ("2 2:1 99:-50\n1:1 4:1\n", "2\n1\n"), ("", "")):
        Path("new.svm").write_text(rows)
        assert cli("predict", "model", "new.svm") == labels


@pytest.mark.parametrize(
    ("training", "talk"),
    [
        ("sí\twin cash\nno\tsee notes\n", {"win, cash\n": "sí", "no\tnotes\n": "no"}),
        ("1 1:1\n2 2:1\n", {"1:1\n": "1", "1 2:1\n": "2"}),
        ("x;y;label\n1,5;0;a\n0;1,5;b\n", {"2;0\n": "a", "0;2,5\n": "b"}),
        ("x,y,label\n1,0,a\n0,1,b\n", {"y,x\n": None, "0,2\n": "a", "2,0\n": "b"}),
    ],
)
def test_each_line_of_a_pipe_is_answered_as_it_arrives(cli, start, training, talk):
    Path("rows").write_text(training + training.split("\n", 1)[1] * 3, encoding="utf-8")
    cli("train", "rows", "-o", "model", *["--linear"] * ("label" in training))
    with start("predict", "model", env={"PYTHONIOENCODING": "ascii"}) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        answers = []
        for line, label in talk.items():
            process.stdin.write(line.encode())
            process.stdin.flush()
            answers.append(label and process.stdout.readline().decode().strip())
        watchdog.cancel()
        assert (answers, process.communicate()) == (list(talk.values()), (b"", b""))


def test_a_closed_pipe_ends_quietly(cli, start, numbers):
    cli("train", "rows.svm", "-o", "model")
    Path("many.svm").write_text("1:1\n" * 200_000)
    with start("predict", "model", "many.svm") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_memory_does_not_grow_with_the_file(cli, monkeypatch):
    Path("rows.csv").write_text("x,note,label\n1,one,a\n-1,two,b\n")
    cli("train", "rows.csv", "-o", "model", "--ignore", "note")
    monkeypatch.setattr("perceptron._io.source.BLOCK", 256)
    monkeypatch.setattr("perceptron._cli.output.write", lambda text: True)
    peaks = []
    for n_rows in (2000, 2000, 30_000):  # The first run also imports.
        Path("new.csv").write_text("x,note\n" + '1,"a note\nof\nsome lines"\n' * n_rows)
        tracemalloc.start()
        cli("predict", "model", "new.csv", "--threads", "1")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < os.path.getsize("new.csv") / 4


def test_control_characters_never_reach_the_terminal(cli):
    odd = "\x1b[31m\x07\x9b\u202e\nred"
    Path("rows.csv").write_bytes(("label,a\x1bb\n" + f'"{odd}",go \x1b up\nx,so on\n' * 3).encode())
    cli("train", "rows.csv", "-o", "model")
    outputs = [
        cli("predict", "model", "rows.csv"),
        cli("train", "rows.csv", "-o", "model"),
        cli("evaluate", "model", "rows.csv"),
        cli("explain", "model", "go \x1b up"),
        cli("train", "rows.csv", "-o", "model", "--label", "none", status=1),
        cli("evaluate", "model", "rows.csv", "--json"),
    ]
    assert all(output.replace("\n", "").isprintable() for output in outputs)
    assert len(outputs[0].splitlines()) == 6
    assert odd in json.loads(outputs[-1])["labels"]


def test_an_svmlight_run_imports_no_heavy_library(numbers):
    script = (
        "import sys; from perceptron._cli import run; run(['train', 'rows.svm', '-o', 'model']);"
        "sys.exit(bool({'scipy', 'pyarrow', 'tqdm', 'matplotlib'} & set(sys.modules)))"
    )
    root = Path(perceptron.__file__).parents[1]
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[0] = {str(root)!r}; {script}"], check=True
    )


def test_an_empty_first_line_of_a_pipe_does_not_decide_the_format(cli, monkeypatch):
    Path("rows.csv").write_text("x,y,label\n1,0,a\n0,1,b\n")
    cli("train", "rows.csv", "-o", "model", "--linear")
    Path("new").write_text("\n" * 4 + "0,2\n")
    monkeypatch.setattr("perceptron._io.source.BLOCK", 4)
    monkeypatch.setattr("perceptron._io.source.stat", SimpleNamespace(S_ISREG=lambda mode: False))
    assert cli("predict", "model", "new") == "b\n"


@pytest.fixture
def three(cli, numbers):
    """A model of three classes, with its rows in rows.csv."""
    frame = pandas.DataFrame(numbers.X, columns=list("abcdef"))
    frame["label"] = np.where(frame.a > 0.8, 5, numbers.y)
    frame.to_csv("rows.csv", index=False)
    cli("train", "rows.csv", "-o", "model")
    return perceptron.load("model"), frame


def test_the_best_labels_come_with_their_probabilities(cli, three):
    model, frame = three
    labels, chances = model.predict_top(frame, 2)
    found = np.loadtxt(cli("predict", "model", "rows.csv", "--top", "2").splitlines())
    np.testing.assert_array_equal(found[:, ::2], labels)
    np.testing.assert_allclose(found[:, 1::2], chances, rtol=1e-5)


def test_a_label_below_the_threshold_is_withheld(cli, three):
    model, frame = three
    is_sure = model.predict_proba(frame).max(axis=1) >= 0.8
    assert 0 < is_sure.mean() < 1
    expected = np.where(is_sure, model.predict(frame).astype(str), "").tolist()
    assert cli("predict", "model", "rows.csv", "--threshold", "0.8").split("\n")[:-1] == expected
    cli("predict", "model", "rows.csv", "--threshold", "0.8", "-o", "out.parquet")
    assert pandas.read_parquet("out.parquet").prediction.notna().tolist() == is_sure.tolist()


def test_a_threshold_needs_probabilities(cli, mail):
    cli("train", "mail.csv")
    assert "--probability" in cli("predict", "mail.model", "mail.csv", "--threshold=.5", status=1)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_output_file_has_named_columns(cli, churn, monkeypatch, name):
    cli("train", "churn.csv", "--label", "churn")
    monkeypatch.setattr("perceptron._io.source.BLOCK", 200)
    options = ["--keep", "ID", "--scores", "--output", name]
    assert cli("predict", "churn.model", "churn.csv", *options) == ""
    read = pandas.read_csv if name.endswith("csv") else pandas.read_parquet
    found, model = read(name), perceptron.load("churn.model")
    assert list(found) == ["id", "prediction", "probability", "probability_no", "probability_yes"]
    assert found.id.tolist() == churn.X.id.tolist()
    assert found.prediction.tolist() == model.predict(churn.X).tolist()
    np.testing.assert_allclose(found.iloc[:, 3:], model.predict_proba(churn.X), rtol=1e-5)

    churn.X[:0].to_csv("none.csv", index=False)
    cli("predict", "churn.model", "none.csv", *options)
    assert (list(read(name)), len(read(name))) == (list(found), 0)


def test_a_failed_run_leaves_the_old_output(cli, three, monkeypatch):
    monkeypatch.setattr("perceptron._io.source.BLOCK", 200)
    Path("new.csv").write_text(Path("rows.csv").read_text() + "x,1,1,1,1,1,1\n")
    Path("out.csv").write_text("old")
    before = sorted(os.listdir())
    assert "line 402" in cli("predict", "model", "new.csv", "-o", "out.csv", status=1)
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("old", before)
    assert "is an input" in cli("predict", "model", "rows.csv", "-o", "rows.csv", status=1)


def test_formulas_stay_text_in_a_csv_and_kept_cells_stay_as_written(cli):
    notes = {"@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+x": "'+x", "-1.5": "-1.5", "007": "007"}
    notes |= {"NA": "NA", "a=b": "a=b"}
    rows = [("=1+1" if i % 2 else "-1", i % 2, note) for i, note in enumerate(notes)]
    with open("rows.csv", "w", newline="") as file:
        csv.writer(file).writerows([("label", "x", "=note"), *rows])
    cli("train", "rows.csv", "--linear", "--ignore", "3")
    cli("predict", "rows.model", "rows.csv", "--keep", "3", "-o", "out.csv")
    with open("out.csv", newline="") as file:
        kept, labels, _ = zip(*csv.reader(file), strict=True)
    assert kept == ("'=note", *notes.values())
    assert set(labels[1:]) == {"'=1+1", "-1"}


def test_each_batch_is_scored_once(cli, three, monkeypatch):
    calls, score = [], perceptron.TableClassifier.decision_function
    monkeypatch.setattr(
        perceptron.TableClassifier, "decision_function", lambda *a: calls.append(1) or score(*a)
    )
    for name in ("predict", "predict_proba", "predict_top"):
        monkeypatch.setattr(perceptron.TableClassifier, name, None)
    cli("predict", "model", "rows.csv", "--top=2", "--scores", "--threshold=.5")
    cli("evaluate", "model", "rows.csv", "--errors=3")
    assert len(calls) == 2


def test_a_text_model_knows_its_header_on_standard_input(cli, start, mail):
    cli("train", "mail.csv")
    Path("new.csv").write_text('Body,kind\n"win\ncash",spam\nlunch notes,ham\n')
    with open("new.csv") as rows, start("predict", "mail.model", stdin=rows) as process:
        assert process.communicate()[0].split() == [b"spam", b"ham"]


def test_different_labels_never_print_alike(cli):
    Path("rows.csv").write_text('label,x\n"a\tb",1\na\\tb,-1\n')
    cli("train", "rows.csv", "--linear")
    assert cli("predict", "rows.model", "rows.csv") == "a\\tb\na\\\\tb\n"


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_table_model_without_names_takes_columns_by_position(cli, numbers, as_frame):
    X = np.c_[np.arange(400), numbers.X]
    model = perceptron.TableClassifier().fit(pandas.DataFrame(X) if as_frame else X, numbers.y)
    model.save("model")
    np.savetxt("rows.csv", X, "%g", ",")
    assert cli("predict", "model", "rows.csv").split() == list(map(str, model.predict(X)))
    np.savetxt("rows.csv", np.c_[X, numbers.y], "%g", ",")
    said = cli("evaluate", "model", "rows.csv", "--label", "8")
    assert f"accuracy: {model.score(X, numbers.y):.4f}" in said


def test_an_empty_file_has_no_answers(cli, three):
    Path("empty").write_text("")
    assert cli("predict", "model", "empty", "--keep", "a") == ""


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    "cells",
    [["None", "NA", "?"], pandas.to_timedelta([100, 400, 700], "ms")],
    ids=["words", "time"],
)
def test_a_file_gets_the_answers_that_its_frame_gets(cli, cells, suffix):
    frame = pandas.DataFrame({"x": list(cells) * 40})
    if suffix == "csv" and frame.x.dtype.kind == "m":
        frame["x"] = frame.x.dt.total_seconds()
    perceptron.TableClassifier().fit(frame, list("abc") * 40).save("model")
    getattr(frame, f"to_{suffix}")("rows", index=False)
    assert cli("predict", "model", "rows").split() == list("abc") * 40


@pytest.mark.parametrize(
    ("trained", "later"),
    [
        ("1 2 3", "1.0 2.0 3.0"),
        ("01 02 3+", "1 2 3+"),
        ("True False x", "TRUE FALSE x"),
        ("1.1 1.10 x", "1.1 1.10 x"),
    ],
)
def test_categories_are_found_as_another_program_spells_them(cli, trained, later):
    rows = [f"{cell},{label}\n" for cell, label in zip(trained.split(), "abc", strict=True)]
    Path("train.csv").write_text("x,label\n" + "".join(rows) * 40)
    Path("new.csv").write_text("\n".join(["x", *later.split()]))
    cli("train", "train.csv", "--category", "x")
    assert cli("predict", "train.model", "new.csv").split() == list("abc")


def test_a_parquet_file_with_no_rows_gets_no_answers(cli, churn):
    cli("train", "churn.csv", "--label", "churn")
    churn.X[:0].to_parquet("none.parquet")
    assert cli("predict", "churn.model", "none.parquet") == ""
