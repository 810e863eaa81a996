import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perceptron import Perceptron
from perceptron._data.labels import encode

X = [[0], [0.1], [5], [6]]


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series])
@pytest.mark.parametrize(
    "pair",
    [
        ("spam", "ham"),
        (True, False),
        (2.0, 1.0),
        (7, -3),
        (2**70, 1),
        (b"y", b"n"),
        (datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)),
    ],
)
def test_predictions_have_the_type_of_the_labels(container, pair):
    y = [pair[0], pair[0], pair[1], pair[1]]
    model = Perceptron().fit(X, container(y))
    assert model.classes_.tolist() == sorted(pair)
    assert model.predict(X).tolist() == y
    assert type(model.predict(X).tolist()[0]) is type(model.predict_one(X[0])) is type(y[0])
    assert model.score(X, container(y)) == 1


@pytest.mark.parametrize("y", [pd.Series(list("aabb"), dtype="category"), pl.Series(list("aabb"))])
def test_series_of_categories_and_strings_work(y):
    assert Perceptron().fit(X, y).predict(X).tolist() == list("aabb")


@given(
    st.one_of(
        st.lists(st.integers(-(2**62), 2**62)),
        st.lists(st.text("abé", max_size=7)),
        st.lists(st.sampled_from([0.0, -0.0, 1.0])),
    ).filter(len)
)
def test_encoding_agrees_with_numpy(labels):
    classes, codes = np.unique(labels, return_inverse=True)
    for form in (labels, np.array(labels), np.repeat(labels, 2)[::2]):
        found = encode(form, len(labels))
        assert (found[0].tolist(), found[1].tolist()) == (classes.tolist(), codes.tolist())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1, 1], "one class: 1"),
        ([0, 1, 0.5, 1], "continuous. Row 2"),
        (np.array([0, 1, np.inf, 1]), "continuous. Row 2"),
        (np.array([0, 1, np.nan, 1]), "row 2 is missing"),
        (["a", "b", None, "a"], "row 2 is missing"),
        (pd.Series(["a", "b", None, "a"], dtype="string"), "row 2 is missing"),
        (["a", "b", 1, "a"], "int and str"),
        (2 * np.eye(4), "row 0 has 2.0 in column 0"),
        ([["a", "b"]] * 4, "only 0 and 1"),
        ([0, 1, 0], "4 rows but 3 labels"),
        (None, "y is None"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        Perceptron().fit(X, y)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1, -1, 1], "row 2"),
        ([1, np.nan, 1, 1], "row 1"),
        ([1, 1], "2 sample weights"),
        ([0] * 4, "all zero"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        Perceptron().fit(X, [0, 0, 1, 1], weights)


def test_score_weighs_rows_and_counts_unknown_labels_as_errors():
    model = Perceptron().fit(X, list("aabb"))
    assert model.score(X, list("aabz"), [1, 1, 1, 5]) == 3 / 8
