import json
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
    cli("train", "rows.svm", "-o", "model", *["--probability"] * probability)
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
    cli("train", "rows", "-o", "model")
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
    monkeypatch.setattr("perceptron._io.source.BLOCK", 4096)
    monkeypatch.setattr("perceptron._cli.predict.write", lambda text: True)
    peaks = []
    for n_rows in (500, 500, 10_000):  # The first run also imports.
        Path("new.csv").write_text("x,note\n" + '1,"a note\nof\nsome lines"\n' * n_rows)
        tracemalloc.start()
        cli("predict", "model", "new.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_explain_lists_what_moved_the_prediction(cli, mail, numbers):
    cli("train", "mail.csv", "-o", "model")
    label, *lines = cli("explain", "model", "free cash", "--top", "3").splitlines()
    expected = perceptron.load("model").explain("free cash", top=3)
    assert label == "spam"
    assert [float(line.split()[-1]) for line in lines] == [round(part, 4) for _, part in expected]
    cli("train", "rows.svm", "-o", "model")
    assert "needs a text model" in cli("explain", "model", "text", status=1)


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
        "sys.exit(bool({'scipy', 'clevercsv', 'tqdm', 'matplotlib'} & set(sys.modules)))"
    )
    root = Path(perceptron.__file__).parents[1]
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[0] = {str(root)!r}; {script}"], check=True
    )


def test_an_empty_first_line_of_a_pipe_does_not_decide_the_format(cli, monkeypatch):
    Path("rows.csv").write_text("x,y,label\n1,0,a\n0,1,b\n")
    cli("train", "rows.csv", "-o", "model")
    Path("new").write_text("\n" * 4 + "0,2\n")
    monkeypatch.setattr("perceptron._io.source.BLOCK", 4)
    monkeypatch.setattr("perceptron._io.source.stat", SimpleNamespace(S_ISREG=lambda mode: False))
    assert cli("predict", "model", "new") == "b\n"
