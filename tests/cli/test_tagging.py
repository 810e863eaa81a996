import json
import random
from pathlib import Path

import pandas
import pytest

import perceptron

SENTENCES = [
    ("Ann Lee lives in Rome", "B-PER I-PER O O B-LOC"),
    ("Bo likes Oslo", "B-PER O B-LOC"),
    ("it rains", "O O"),
]


def conll(sentences):
    pairs = (zip(tokens.split(), tags.split(), strict=True) for tokens, tags in sentences)
    return "".join("".join(f"{token} X {tag}\n" for token, tag in rows) + "\n" for rows in pairs)


@pytest.fixture
def sentences(cli):
    chosen = random.Random(0).choices(SENTENCES, k=30)
    Path("news.txt").write_text(conll(chosen))
    assert "sentences: 30" in cli("train", "news.txt")
    return [[part.split() for part in parts] for parts in zip(*chosen, strict=True)]


def test_conll_columns_give_the_librarys_model(sentences):
    tokens, expected = ["Ann", "likes", "Paris"], perceptron.Tagger().fit(*sentences)
    assert perceptron.load("news.model").explain(tokens, 2) == expected.explain(tokens, 2)


def test_entities_are_measured_by_type(cli, sentences):
    Path("test").write_text(conll([SENTENCES[1], (SENTENCES[0][0], "B-PER O O O B-LOC")]))
    report = json.loads(cli("evaluate", "news.model", "test", "--json", "--errors=5"))
    assert (report["rows"], report["tokens"], report["accuracy"]) == (2, 8, 7 / 8)
    assert report["entity_f1"] == 0.75
    assert {type: rates["f1"] for type, rates in report["entities"].items()} == {
        "LOC": 1,
        "PER": 0.5,
    }
    assert [(e["line"], e["text"], e["predicted"]) for e in report["errors"]] == [
        (6, "Lee", "I-PER")
    ]
    assert "entity F1: 0.7500" in cli("evaluate", "news.model", "test")


def test_tags_come_as_columns_or_as_a_table(cli, sentences):
    Path("lines").write_text("Bo likes Oslo\nit rains\n")
    expected = "Bo\tB-PER\nlikes\tO\nOslo\tB-LOC\n\nit\tO\nrains\tO\n\n"
    Path("columns").write_text(conll(SENTENCES[1:]))
    assert (
        cli("predict", "news.model", "lines") == cli("predict", "news.model", "columns") == expected
    )
    cli("predict", "news.model", "lines", "-o", "out.csv")
    assert pandas.read_csv("out.csv").values.tolist()[2:4] == [[1, "Oslo", "B-LOC"], [2, "it", "O"]]


def test_a_tagger_is_cross_validated_and_explained(cli, sentences):
    assert "entity F1: 1.0000" in cli("train", "news.txt", "--cv", "3")
    assert "kept: epoch" in cli("train", "news.txt", "--validate", "news.txt", "-o", "other")
    assert cli("explain", "news.model", "Bo likes Oslo", "--top=1").splitlines()[4] == "Oslo: B-LOC"
    assert "kind: Tagger" in cli("info", "news.model")


def test_a_tag_that_is_no_entitys_is_refused_with_its_line(cli, sentences):
    Path("test").write_text(conll([SENTENCES[1], ("it rains", "O 0")]))
    assert "test, line 6: " in cli("evaluate", "news.model", "test", status=1)


def test_a_mistakes_line_counts_the_lines_that_are_no_tokens(cli, sentences):
    rows = [("1-2", "it's", "_"), ("1", "it", "O"), ("2", "rains", "B-LOC")]
    lines = (f"{id}\t{token}\t_\t{tag}" + "\t_" * 6 + "\n" for id, token, tag in rows)
    Path("test").write_text("".join(lines))
    report = json.loads(cli("evaluate", "news.model", "test", "--json", "--errors=5"))
    assert [(error["line"], error["text"]) for error in report["errors"]] == [(3, "rains")]
