"""What models show at the prompt and in a notebook."""

import pydoc
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import perceptron
from perceptron import DictPerceptron, Perceptron, TableClassifier, Tagger, TextClassifier
from perceptron._api.display import strongest_columns

MARKUP = '<i onclick="x">&amp;'
MODELS = [Perceptron, DictPerceptron, TableClassifier, TextClassifier, Tagger]


class Page(HTMLParser):
    """The tags and the text that a browser would find."""

    def __init__(self, model):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(model._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def fitted(kind, word):
    """A model that has the word among its labels and, where it shows them, its features."""
    X, y = pd.DataFrame({word: [1.0, 5.0] * 20}), ["plain", word] * 20
    if kind is Tagger:
        return Tagger().fit([["a", "b"]], [y[:2]])
    if kind is TextClassifier:
        return TextClassifier(char_ngrams=(2, 4)).fit(y, y)
    if kind is not DictPerceptron:
        return kind(class_weight={word: 2}).fit(X, y)
    model = DictPerceptron()
    for label in y:
        model.learn_one({"name": label}, label)
    return model


@pytest.mark.parametrize("kind", MODELS)
def test_users_text_stays_text(kind):
    page = Page(fitted(kind, MARKUP))
    assert f"labels: {MARKUP}, plain" in page.text
    assert page.tags <= {"div", "code", "p", "b", "br", "table", "tr", "th", "td"}


def test_control_characters_and_lone_surrogates_are_spelled_out():
    model = Perceptron().fit([[0], [1]], ["a\x1b\u202e", "b\ud800"])
    assert r"a\x1b\u202e, b\ud800" in Page(model).text


@pytest.mark.parametrize("kind", MODELS)
def test_a_loaded_model_looks_the_same(kind, tmp_path):
    model = fitted(kind, "word")
    model.save(tmp_path / "model")
    assert perceptron.load(tmp_path / "model")._repr_html_() == model._repr_html_()


@pytest.mark.parametrize("kind", [*MODELS, perceptron.TextVectorizer])
def test_an_unfitted_model_leaves_the_display_to_repr(kind):
    assert kind()._repr_html_() is None
    assert repr(kind()) == f"{kind.__name__}()"


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        (Perceptron, "strongest for wordword"),
        (DictPerceptron, "strongest for wordname=word"),
        (TableClassifier, "most importantword"),
        (TextClassifier, "<START> word"),
    ],
)
def test_the_strongest_features_are_named(kind, shown):
    assert shown in Page(fitted(kind, "word")).text


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_large_unit_does_not_hide_the_strongest_column(method):
    X = np.random.default_rng(0).normal(size=(3000, 3))
    model = getattr(Perceptron(), method)(X * [1e-3, 1e4, 1], X @ [0.1, 3, -1] > 0)
    assert strongest_columns(model, True, 1) == [(1, model.coef_[0, 1])]
    assert strongest_columns(model, False, 1) == [(2, -model.coef_[0, 2])]


def test_classes_that_came_out_of_order_keep_their_own_features():
    model = DictPerceptron()
    for label in "cab" * 20:
        model.learn_one({"is": label}, label)
    assert all(f"strongest for {label}is={label}" in Page(model).text for label in "abc")


def test_a_model_of_one_class_or_of_several_labels_a_row_is_shown():
    assert "labels: only" in Page(Perceptron().partial_fit([[1]], ["only"])).text
    rows = np.eye(2).repeat(10, axis=0)
    assert "strongest for 1x1" in Page(Perceptron().fit(rows, rows)).text


def test_times_as_labels_are_shown_as_times():
    model = Perceptron().fit([[0], [1]], np.array(["2020", "2021"], "M8[ns]"))
    assert "strongest for 2021-01-01" in Page(model).text


def test_a_large_model_has_a_small_display():
    labels = [f"{number:03}" + "x" * 1000 for number in range(300)]
    model = Perceptron(max_iter=1).fit(np.eye(300), labels)
    assert "and 280 more" in Page(model).text
    assert len(model._repr_html_()) < 10_000


def test_repr_names_only_the_changed_settings():
    assert repr(Perceptron(margin=2, shuffle=True)) == "Perceptron(margin=2)"


@pytest.mark.parametrize("name", perceptron.__all__)
def test_help_spells_out_no_long_types(name):
    lines = pydoc.render_doc(getattr(perceptron, name), renderer=pydoc.plaintext).splitlines()
    assert not [line for line in lines if len(line) > 450 or "_SupportsArray" in line]
