"""Several labels a row."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import LAYOUTS, make_data, same_bits
from scipy import sparse
from sklearn.metrics import accuracy_score

import perceptron
from perceptron import Perceptron, TextClassifier

X = make_data(1500)[0]
Y = (X @ np.random.default_rng(1).normal(size=(21, 4)) > [0, 1, 3, 5]).astype(int)


def tagged(n_texts, fewest=1, seed=0):
    rng = np.random.default_rng(seed)
    topics = ["bread", "eggs", "fish", "rice", "soup"]
    labels = [rng.choice(topics, rng.integers(fewest, 4), False).tolist() for _ in range(n_texts)]
    return [" ".join(["how to", *each, f"w{rng.integers(50)}"]) for each in labels], labels


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_margin_rule_matches_a_naive_learner(every_build, layout):
    W, total, norms = np.zeros((4, 22)), 0, []
    for x, has in zip(X[:200], Y[:200], strict=True):
        norms.append(x @ x)
        scale = np.mean(norms)
        scores = W @ np.append(x, 1) / scale
        steps = np.where(has, 2 * (scores <= 6), -1 * (scores >= -2))
        W = W + np.outer(steps, np.append(x, 0.3 * scale))
        total = total + W / 200
    model = Perceptron(margin=4, max_iter=1, shuffle=False, standardize=False)
    model.fit(LAYOUTS[layout](X[:200]), Y[:200])
    np.testing.assert_allclose(np.column_stack([model.coef_, model.intercept_]), total, atol=1e-9)


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize(
    "settings", [{}, {"margin": 2, "probability": True}, {"probability": True}]
)
def test_an_indicator_matrix_in_and_out(settings, n_labels, tmp_path):
    y = Y[:, :n_labels]
    model = Perceptron(**settings).fit(X, y, validation=(X, y))
    for form in (sparse.csc_array, pd.DataFrame, np.ndarray.tolist, lambda y: y > 0):
        assert same_bits(model, Perceptron(**settings).fit(X, form(y), validation=(X, form(y))))
    model.save(tmp_path / "model")
    model = perceptron.load(tmp_path / "model")
    predicted, chances = model.predict(X), model.predict_proba(X)
    assert model.score(X, y) == accuracy_score(y, predicted) > 0.85
    np.testing.assert_array_equal(predicted, model.decision_function(X) > 0)
    np.testing.assert_allclose(chances.mean(axis=0), y.mean(axis=0), atol=0.05)
    np.testing.assert_array_equal(model.predict_one(X[3]), predicted[3])
    np.testing.assert_allclose(model.predict_proba_one(X[3]), chances[3])
    np.testing.assert_array_equal(model.predict_top(X, 1)[1][:, 0], chances.max(axis=1))


def test_calls_that_cannot_serve_it_say_so():
    model = Perceptron().fit(X, Y)
    for call in (lambda: model.partial_fit(X, Y), lambda: model.learn_one(X[0], 1)):
        with pytest.raises(ValueError, match="several labels a row"):
            call()
    with pytest.raises(ValueError, match="only fit takes several labels"):
        Perceptron().partial_fit(X, Y)
    with pytest.raises(ValueError, match="class_weight needs one label"):
        Perceptron(class_weight="balanced").fit(X, Y)
    with pytest.raises(ValueError, match="indicator matrix"):
        model.score(X, Y[:, 0])


@pytest.mark.parametrize("form", [list, iter, pd.Series, pl.Series, lambda y: list(map(set, y))])
def test_texts_get_lists_best_first(form, tmp_path):
    (texts, labels), (others, truth) = tagged(400), tagged(100, seed=1)
    TextClassifier(probability=True).fit(texts, form(labels), validation=(others, truth)).save(
        tmp_path / "model"
    )
    model = perceptron.load(tmp_path / "model")
    assert model.score(others, truth) > 0.95
    for text, found in zip(others, model.predict(others), strict=True):
        assert found == model.predict_one(text)
        assert found == model.predict_top([text], len(found))[0][0].tolist()
    assert model.predict_proba(["how to fish rice"]).round().tolist() == [[0, 0, 1, 1, 0]]
    assert "fish" in model.explain("how to fish rice", label="fish")[0][0]
    assert "soup" in model.top_features("soup")[0][0]


def test_a_list_is_empty_only_if_one_was_in_training():
    assert len(TextClassifier().fit(*tagged(400)).predict_one("how to w1")) == 1
    assert TextClassifier().fit(*tagged(400, fewest=0)).predict_one("how to w1") == []


@pytest.mark.parametrize(
    ("labels", "message"),
    [([["a"], "b", ["c"]], "row 1 has 'b'"), ([["a", "b"], [], ["c", None]], "row 2 is missing")],
)
def test_bad_label_lists_name_their_row(labels, message):
    with pytest.raises(ValueError, match=message):
        TextClassifier().fit(["x", "y", "z"], labels)


def test_labels_take_memory_for_their_uses_alone():
    rng = np.random.default_rng(0)
    y = sparse.csr_array((np.ones(20_000), (np.arange(20_000), rng.integers(3000, size=20_000))))
    tracemalloc.start()
    Perceptron(max_iter=1).fit(rng.normal(size=(20_000, 2)), y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6
