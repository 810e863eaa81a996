"""The logistic rule, against logistic regression as a textbook has it."""

import numpy as np
import oracles
import pytest
from oracles import make_data
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from perceptron import Perceptron
from perceptron._data.matrices import as_rows
from perceptron._model.rule import Counters, Rule
from perceptron._model.state import new_weights
from perceptron._training.epochs import Examples, one_pass


def visit_all(weights, X, y):
    rows = as_rows(X)
    weights.measure(rows)
    return one_pass(weights, Examples(rows, np.asarray(y, np.int32)))


@pytest.mark.parametrize("layout", oracles.LAYOUTS)
def test_without_a_floor_it_is_gradient_descent_on_the_log_loss(every_build, layout):
    X, y = make_data()
    w, b, history = np.zeros(21), 0.0, []
    for x, label in zip(X, y, strict=True):
        slope = label - expit(w @ x + b)
        w, b = w + 0.05 * slope * x, b + 0.05 * slope
        history.append(w)
    weights = new_weights(21, Rule(None, average=True, rate=0.5, floor=0, scale=9))
    assert visit_all(weights, oracles.LAYOUTS[layout](X), y) == len(X)
    np.testing.assert_allclose(weights["w"][:, 0], w, atol=1e-5)
    np.testing.assert_allclose(weights["bias"], b, atol=1e-5)
    np.testing.assert_allclose(weights.settled()["w"][:, 0], np.mean(history, axis=0), atol=1e-5)


@pytest.mark.parametrize("floor", [0.1, 1])
@pytest.mark.parametrize("n_classes", [2, 3, 19])
def test_the_mean_step_is_the_gradient_whatever_the_floor(every_build, n_classes, floor):
    """The steps are so small that all 40,000 visits see the same scores."""
    start = np.random.default_rng(0).normal(size=n_classes) + np.eye(n_classes)[1]
    weights = new_weights(1, Rule(None, 0, rate=1e-9, floor=floor, scale=1), n_classes)
    weights["bias"][:], weights.counters = (
        start if n_classes > 2 else start[1] - start[0],
        Counters(),
    )
    updates = visit_all(weights, np.ones((40_000, 1)), np.ones(40_000))
    gradient = np.eye(n_classes)[1] - softmax(start)
    mean_step = weights["w"][0] / 1e-9 / 40_000
    np.testing.assert_allclose(mean_step, gradient if n_classes > 2 else gradient[1], atol=0.008)
    assert updates / 40_000 == pytest.approx(min(gradient[1] / floor, 1), abs=0.01)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_defaults_find_the_probabilities_of_logistic_regression(n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 6))
    y = (X @ rng.normal(size=(6, n_classes)) / 2 + rng.gumbel(size=(len(X), n_classes))).argmax(1)
    model = Perceptron().fit(X, y)
    chances = model.predict_proba(X)
    assert np.abs(chances - LogisticRegression().fit(X, y).predict_proba(X)).mean() < 0.01
    assert model.n_iter_ <= 4
    np.testing.assert_array_equal(model.predict(X), chances.argmax(axis=1))
    np.testing.assert_allclose(model.predict_log_proba(X), np.log(chances), atol=1e-12)
    np.testing.assert_allclose(model.predict_proba_one(X[0]), chances[0], atol=1e-12)
    assert np.isfinite(model.predict_log_proba(1e6 * X[:9])).all()
