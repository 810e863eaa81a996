import os
import signal
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import perceptron
from perceptron import Perceptron, TableClassifier, TextClassifier


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("", {}),
        ("--epochs 3 --margin 0.5 --seed 7", {"max_iter": 3, "margin": 0.5, "random_state": 7}),
        ("--no-average --balanced --threads 2", {"average": False, "class_weight": "balanced"}),
        ("--probability", {"probability": True}),
    ],
)
def test_an_svmlight_file_gives_the_librarys_model(cli, numbers, options, settings):
    cli("train", "rows.svm", "-o", "model", *options.split())
    expected = Perceptron(**settings).fit(*perceptron.load_svmlight("rows.svm"))
    model = perceptron.load("model")
    assert model.get_params() == expected.get_params()
    np.testing.assert_array_equal(model.coef_, expected.coef_)


def test_a_linear_table_gives_the_librarys_model(cli, numbers):
    np.savetxt("rows.csv", np.c_[numbers.X, numbers.y], delimiter=",")
    cli("train", "rows.csv", "-o", "model", "--label", "7", "--linear")
    expected = Perceptron().fit(numbers.X, numbers.y)
    np.testing.assert_array_equal(perceptron.load("model").coef_, expected.coef_)


def test_a_table_of_texts_gives_the_librarys_model(cli, mail):
    cli("train", "mail.csv", "-o", "model")
    expected = TextClassifier().fit(mail.texts, mail.labels)
    found = perceptron.load("model").decision_function(mail.texts)
    np.testing.assert_array_equal(found, expected.decision_function(mail.texts))


def test_rows_spooled_to_disk_give_the_same_model(cli, numbers, monkeypatch):
    cli("train", "rows.svm", "-o", "in memory")
    monkeypatch.setattr("perceptron._io.spool.IN_MEMORY", 100)
    cli("train", "rows.svm", "-o", "on disk")
    first, second = perceptron.load("in memory"), perceptron.load("on disk")
    np.testing.assert_array_equal(first.coef_, second.coef_)


def test_it_says_what_it_read(cli, mail):
    said = " ".join(cli("train", "mail.csv", "-o", "model").split())
    assert "delimiter ','" in said
    assert "header: yes label: column 2 ('kind') text: column 1 ('Body') rows: 60" in said
    assert f"ham {mail.labels.count('ham')} spam {mail.labels.count('spam')}" in said


@pytest.mark.parametrize("row", ["BODY,KIND", "Exported on 3 May,by Ann"])
def test_a_stray_header_or_footer_is_pointed_out(cli, mail, row):
    assert "note" not in cli("train", "mail.csv", "-o", "model")
    with open("mail.csv", "a") as file:
        file.write(row)
    said = cli("train", "mail.csv", "-o", "model")
    assert f"only one row has the label {row.split(',')[1]!r}" in said


def test_validation_keeps_the_best_epoch(cli, numbers):
    Path("held.svm").write_text("1 0:1 1:1 9:5\n-1 0:-1\n-1 2:1\n1 3:1\n")
    said = cli("train", "rows.svm", "-o", "model", "--validate", "held.svm")
    validation = perceptron.load_svmlight("held.svm", 6)
    expected = Perceptron().fit(*perceptron.load_svmlight("rows.svm"), validation=validation)
    assert f"epoch {expected.best_iter_}," in said
    np.testing.assert_array_equal(perceptron.load("model").coef_, expected.coef_)


def test_a_fault_in_the_validation_labels_names_that_file(cli, numbers):
    Path("held.svm").write_text("1 0:1\n0 1:1\n")
    message = cli("train", "rows.svm", "-o", "model", "--validate", "held.svm", status=1)
    assert message.startswith("perceptron: held.svm: ")


def test_an_encoding_holds_for_its_file_only(cli):
    rows = "sí\tcon café\nno\tsin té\n" * 5
    Path("old.tsv").write_bytes(rows.encode("latin-1"))
    Path("new.tsv").write_bytes(rows.encode())
    train = ["train", "old.tsv", "-o", "model", "--encoding", "latin-1"]
    assert "--encoding" in cli(*train[:4], status=1)
    assert "--validate-encoding" in cli(*train, "--validate", "old.tsv", status=1)
    cli(*train, "--validate", "new.tsv")
    assert cli("predict", "model", "new.tsv") == "sí\nno\n" * 5


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "no rows"),
        ("1\n-1\n", "no features"),
        ("1 1:1\n1 2:1\n", "two classes"),
        ("1 1:1\n-1 2:abc\n", "line 2"),
        ("1 1:1\n-1 2:1e200\n", "rescale"),
        ("0.31 1:1\n0.72 2:1\n", "not classes"),
        ("label,x\na,1\nb,2\nTotal,3\n", "is a total"),
        ("who,x,label\na,1,1\nb,2,1\nc,2,0\nTotal,5,2\n", "is a total"),
        (
            "label,text\nd,string\nrole,meta\n" + "a,one two\nb,two\n" * 9,
            "more lines of the header",
        ),
        ("label,x,y\n-,-,-\n" + "0,1,2\n1,2,3\n" * 9, "line 2"),
        ("label,x\n" + "".join(f"id{i},1\n" for i in range(200)), "not classes"),
    ],
)
def test_a_failed_run_gives_one_message_and_leaves_the_model_alone(cli, content, fault):
    Path("rows").write_text(content)
    Path("model").write_text("old")
    (message,) = cli("train", "rows", "-o", "model", status=1).splitlines()
    assert message.startswith("perceptron: rows")
    assert fault in message
    assert Path("model").read_text() == "old"


@pytest.mark.parametrize("output", ["rows", "./rows", "linked", "held", ".", "new/", "no/model"])
def test_the_output_path_is_checked_before_the_file_is_read(cli, output):
    for name in ("rows", "held"):
        Path(name).write_text("1 1:bad\n")
    os.link("rows", "linked")
    message = cli("train", "rows", "--validate", "held", "-o", output, status=1)
    assert output in message
    assert "1:bad" not in message


@pytest.mark.parametrize(
    "option", ["--epochs=0", "--margin=nan", "--seed=-1", "--delimiter=ab", "--encoding=hex"]
)
def test_a_bad_option_is_named(cli, option):
    assert f"argument {option.split('=')[0]}" in cli("train", "rows", "-o", "m", option, status=2)


def test_a_missing_file_is_named(cli):
    assert cli("train", "nothing.csv", "-o", "model", status=1).startswith(
        "perceptron: nothing.csv"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_only_the_old_model(start, numbers, stop):
    Path("model").write_text("old")
    with start("train", "rows.svm", "-o", "model", "--epochs", "999999999") as process:
        next(line for line in process.stdout if line.startswith(b"labels"))
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + stop
    assert Path("model").read_text() == "old"
    assert sorted(os.listdir()) == ["model", "rows.svm"]


def test_training_reads_standard_input_and_outlives_a_closed_output(start, numbers):
    with start("train", "-", "-o", "model") as process:
        process.stdout.close()
        process.stdin.write(Path("rows.svm").read_bytes())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert perceptron.load("model").n_features_in_ == 6


def test_progress_shows_on_a_terminal_only(numbers, capsys, monkeypatch):
    perceptron._cli.run(["train", "rows.svm", "-o", "model"])
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    perceptron._cli.run(["train", "rows.svm", "-o", "model"])
    assert "epoch" in capsys.readouterr().err
    assert not perceptron.load("model").verbose


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_of_unknown_size(start, numbers):
    screen, terminal = os.openpty()
    with open(screen, "rb", 0) as shown, open(terminal, "wb", 0) as writer:
        with start("train", "rows.svm", "-o", "model", "--epochs=1", stderr=terminal) as process:
            process.communicate()
        writer.write(b"\0")
        assert b"epoch" in b"".join(iter(lambda: shown.read(1), b"\0"))


@pytest.mark.parametrize("in_memory", [1 << 27, 100])
def test_a_mixed_table_gives_the_librarys_model(cli, churn, monkeypatch, in_memory):
    monkeypatch.setattr("perceptron._io.spool.IN_MEMORY", in_memory)
    said = cli("train", "churn.csv", "--label", "churn")
    for line in ("category: plan", "number: spend", "boolean: member", "date: joined"):
        assert line in said
    assert "left out (id): id" in said
    expected = TableClassifier().fit(churn.X, churn.y).decision_function(churn.X)
    np.testing.assert_array_equal(
        perceptron.load("churn.model").decision_function(churn.X), expected
    )


def test_the_default_output_never_replaces_a_file(cli, mail):
    Path("mail.model").write_text("old")
    assert "mail.model exists" in cli("train", "mail.csv", status=1)
    assert Path("mail.model").read_text() == "old"


def test_a_row_number_that_gives_the_label_away_is_left_out(cli):
    Path("rows").write_text("".join(f"{i + 1},{i * 7 % 10 / 2},{i // 70}\n" for i in range(210)))
    assert "left out (id): column 1" in cli("train", "rows", "--label", "3")


def test_a_column_can_be_declared_a_category(cli, churn):
    cli("train", "churn.csv", "--label", "churn", "--category", "SPEND")
    assert perceptron.load("churn.model").column_types_["spend"] == "category"


def test_a_table_is_validated_on_another(cli, churn):
    churn.X.assign(churn=churn.y).iloc[:200, ::-1].to_parquet("held.parquet")
    cli("train", "churn.csv", "--label", "churn", "--validate", "held.parquet")
    expected = TableClassifier().fit(churn.X, churn.y, validation=(churn.X[:200], churn.y[:200]))
    found = perceptron.load("churn.model").decision_function(churn.X)
    np.testing.assert_array_equal(found, expected.decision_function(churn.X))


@pytest.mark.parametrize(
    ("file", "option"),
    [("churn.csv", "--margin=1"), ("churn.csv", "--max-features=5"), ("mail.csv", "--no-average")],
)
def test_an_option_that_does_not_apply_is_refused(cli, churn, mail, file, option):
    message = cli("train", file, "--label", "kind" if "mail" in file else "churn", option, status=1)
    assert f"{option.split('=')[0]} does not apply" in message


def test_a_text_model_can_be_kept_small(cli, mail):
    cli("train", "mail.csv", "--max-features", "5")
    expected = TextClassifier(max_features=5).fit(mail.texts, mail.labels)
    assert perceptron.load("mail.model").top_features("spam") == expected.top_features("spam")


@pytest.mark.parametrize("format", ["svm", "table", "linear", "text"])
def test_cross_validation_measures_rows_that_the_model_did_not_see(cli, format):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 80)).round(2), [*rng.integers(0, 2, 59), 2]
    if format == "svm":
        rows = (" ".join(f"{i}:{x}" for i, x in enumerate(row)) for row in X)
        Path("rows").write_text("".join(map("{} {}\n".format, y, rows)))
    else:
        frame = pandas.DataFrame(X).add_prefix("x")
        if format == "text":
            frame = pandas.DataFrame({"text": [f"w{i} is v{i}" for i in range(60)]})
        frame.assign(label=y).to_csv("rows", index=False)
    options = ["--cv", "4", *["--linear"] * (format == "linear")]
    said = cli("train", "rows", *options)
    assert os.listdir() == ["rows"]
    assert said == cli("train", "rows", *options, "--threads", "1")
    figures = dict(line.split(": ") for line in said.split("4 folds")[1].splitlines()[1:3])
    assert figures["rows"] == "60" and float(figures["accuracy"]) < 0.7


def test_cross_validation_finds_what_can_be_learned(cli, mail):
    said = cli("train", "mail.csv", "--cv", "3", "-o", "model")
    assert "accuracy: 1.0000" in said and "saved: model" in said


def test_a_linear_model_knows_its_columns_in_python_and_after_a_refit(cli, numbers):
    frame = pandas.DataFrame(numbers.X, columns=list("abcdef"))
    frame.assign(kind=numbers.y).to_csv("rows.csv", index=False)
    cli("train", "rows.csv", "--label", "kind", "--linear", "-o", "model")
    model, backwards = perceptron.load("model"), frame[list("fedcba")]
    with pytest.raises(ValueError, match="same order"):
        model.predict(backwards)
    model.fit(backwards, numbers.y).save("model")
    assert f"accuracy: {model.score(backwards, numbers.y):.4f}" in cli(
        "evaluate", "model", "rows.csv"
    )


def test_an_unknown_option_is_escaped(cli):
    assert "\\x1b[2J" in cli("train", "rows", "--x\x1b[2J", status=2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX descriptors")
def test_training_outlives_a_closed_standard_error(start, numbers):
    with start("train", "rows.svm", "-o", "model", preexec_fn=lambda: os.close(2)) as process:
        process.communicate()
    assert process.returncode == 0 and perceptron.load("model").n_features_in_ == 6
