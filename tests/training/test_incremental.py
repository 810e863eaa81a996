"""Streams of raw rows: columns of any size, drift, late classes, and learning on after `fit`."""

import os
import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracles
import pytest
from oracles import make_data, same_bits
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from perceptron import DictPerceptron, Perceptron


def raw(n, seed=0):
    """Age, income, clicks, a flag, a Unix time, and an amount that starts late."""
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [
            rng.normal(40, 12, n),
            rng.lognormal(10.8, 0.4, n),
            rng.poisson(3, n),
            rng.random(n) < 0.3,
            1.7e9 + 60 * np.arange(n),
            rng.normal(1e6, 1e3, n) * (np.arange(n) > 1000),
        ]
    )
    logits = (X[:, :4] - [40, 5e4, 3, 0.3]) @ [0.08, 5e-5, -0.5, 1]
    logits += np.where(X[:, 5], X[:, 5] - 1e6, 0) / 1e3
    return X, rng.logistic(size=n) < logits, logits


@pytest.mark.parametrize("fitted", [0, 200])
@pytest.mark.parametrize("how", ["dense", "csr32", "events"])
def test_raw_columns_are_learned_as_they_come(how, fitted):
    X, y, logits = raw(25_000)
    if how == "events":
        model = DictPerceptron()
        events = [{j: value for j, value in enumerate(x) if value or j < 5} for x in X.tolist()]
        for event, label in zip(events[:22_000], y.tolist(), strict=False):
            model.learn_one(event, label)
        scores = np.array([model.decision_one(event) for event in events[22_000:]])
        weights = [model.weights[j] for j in range(6)]
    else:
        model = Perceptron().fit(X[:fitted], y[:fitted]) if fitted else Perceptron()
        for part in np.array_split(np.arange(fitted, 22_000), 220):
            model.partial_fit(oracles.LAYOUTS[how](X[part]), y[part])
        scores, weights = model.decision_function(X[22_000:]), model.coef_[0]
    np.testing.assert_allclose(scores, X[22_000:] @ weights + model.intercept_, atol=1e-6)
    np.testing.assert_allclose(weights[:3], [0.08, 5e-5, -0.5], rtol=0.3)
    assert (
        np.mean((scores > 0) == y[22_000:]) > np.mean((logits > 0)[22_000:] == y[22_000:]) - 0.015
    )


@pytest.mark.parametrize("seed", range(6))
def test_any_cut_gives_the_same_bits_across_a_save(seed):
    X, y, _ = raw(2500, seed)
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(len(y)) < np.arange(len(y)) / 1e4, rng.integers(-5, 9, len(y)), y)
    X = oracles.csr(X) if seed % 2 else X
    whole, cut = Perceptron(shuffle=False), Perceptron(shuffle=False)
    if seed > 3:
        whole, cut = (model.fit(X[:99], (y[:99] > 0) * 1) for model in (whole, cut))
    whole.partial_fit(X, y)
    for part in np.split(np.arange(len(y)), np.unique(rng.integers(1, len(y), 12))):
        cut = pickle.loads(pickle.dumps(cut.partial_fit(X[part], y[part])))
    assert same_bits(whole, cut)
    scores = cut.decision_function(X)
    np.testing.assert_allclose(scores, X @ cut.coef_.T + cut.intercept_, atol=1e-4)
    np.testing.assert_array_equal(cut.predict(X), cut.classes_[scores.argmax(axis=1)])
    row = X[[7]].toarray()[0] if seed % 2 else X[7]
    np.testing.assert_allclose(cut.predict_proba_one(row), cut.predict_proba(X)[7], atol=1e-6)


@pytest.mark.parametrize("margin", [None, 2])
def test_a_finished_fit_counts_as_one_pass(margin):
    X, y = make_data(9000, 16, 12, noise=0, density=1)
    on = Perceptron(margin=margin).fit(X[:100], y[:100]).partial_fit(X[100:7000], y[100:7000])
    alone = Perceptron(margin=margin).partial_fit(X[:7000], y[:7000])
    assert on.score(X[7000:], y[7000:]) > alone.score(X[7000:], y[7000:]) - (
        0.04 if margin else 0.01
    )


def test_corrections_take():
    X, y = make_data(5000, 300, 8, noise=0, density=0.03)
    model = Perceptron().fit(X[:4500], y[:4500])
    wrong = 4500 + np.flatnonzero(model.predict(X[4500:]) != y[4500:])
    assert model.partial_fit(X[wrong], y[wrong]).score(X[wrong], y[wrong]) > 0.25


def test_a_batch_sorted_by_label_is_shuffled():
    X, y = make_data(6000, 16, 12, noise=0, density=1)
    order = np.argsort(y)
    mixed = Perceptron().partial_fit(X, y).score(X, y)
    assert Perceptron().partial_fit(X[order], y[order]).score(X, y) > mixed - 0.01


def test_a_sudden_change_is_followed_and_steady_data_loses_nothing():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(62_000, 10))
    y = np.append(X[:50_000] @ rng.normal(size=10), X[50_000:] @ rng.normal(size=10)) > 0
    model = (
        Perceptron()
        .partial_fit(X[:50_000], y[:50_000])
        .partial_fit(X[50_000:53_000], y[50_000:53_000])
    )
    assert model.score(X[53_000:], y[53_000:]) > 0.95
    y = rng.logistic(size=len(X)) < X[:, 0]
    best = LogisticRegression().fit(scale(X), y).predict_proba(scale(X))
    assert np.abs(Perceptron().partial_fit(X, y).predict_proba(X) - best).mean() < 0.03


@pytest.mark.parametrize("margin", [None, 2])
def test_it_learns_on_when_the_window_is_taken_away(margin):
    X, y = make_data(50_000, 8, noise=0, density=1)
    model = Perceptron(margin=margin, window=1000).partial_fit(X, y).set_params(window=None)
    assert model.partial_fit(X[:9000], 1 - y[:9000]).score(X, 1 - y) > 0.9


def test_the_rule_may_change_in_mid_stream():
    X, y = make_data(3000, noise=0)
    model = Perceptron(standardize=False).fit(1000 * X, y)
    for margin in (2, None):
        assert model.set_params(margin=margin).partial_fit(1000 * X, y).score(1000 * X, y) > 0.97


@pytest.mark.parametrize("layout", ["dense", "csr32"])
def test_float32_columns_far_from_zero_hold_over_a_long_stream(layout):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 4))
    y, far = X.sum(axis=1) > rng.logistic(size=len(X)), (X + 1e5).astype(np.float32)
    model, far = Perceptron(), oracles.LAYOUTS[layout](far)
    for _ in range(20):
        model.partial_fit(far, y)
    assert model.score(far, y) > np.mean((X.sum(axis=1) > 0) == y) - 0.005


def test_a_prediction_during_training_is_that_of_a_whole_state():
    X, y = make_data(20_000, noise=0)
    model, twin = (Perceptron(window=1000).partial_fit(X, y) for _ in range(2))
    states = {twin.decision_one(X[0])}
    states |= {twin.partial_fit(X, y).decision_one(X[0]) for _ in range(15)}
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        batches = [pool.submit(model.partial_fit, X, y) for _ in range(15)]
        while not batches[-1].done():
            seen |= {model.decision_one(X[0]), model.decision_function(X[:50])[0]}
    assert seen <= states


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")
def test_a_fork_while_another_thread_trains_gives_a_clear_error(tmp_path):
    model, inside, leave = Perceptron().fit(*make_data()), threading.Event(), threading.Event()

    def labels():
        inside.set()
        leave.wait()
        yield 0

    with ThreadPoolExecutor(1) as pool:
        pool.submit(model.partial_fit, np.ones((1, 21)), labels())
        inside.wait()
        if not (child := os.fork()):
            try:
                model.save(tmp_path / "model")
            except RuntimeError as error:
                os._exit("forked" not in str(error))
            os._exit(2)
        leave.set()
    assert os.waitpid(child, 0)[1] == 0


def test_new_classes_seldom_copy_the_weights_and_one_weight_is_read_alone():
    model, copies = DictPerceptron(), set()
    model.learn_one(dict.fromkeys(range(2000), 1.0), -1)
    for label in np.random.default_rng(0).permutation(300).tolist():
        model.learn_one({label: 1.0}, label)
        copies.add(model._stream.model.weights)
    assert len(copies) < 20
    tracemalloc.start()
    by_label = model.weights[7]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
    assert list(by_label.values()) == model.coef_[:, 7].tolist()
    assert max(by_label, key=by_label.get) == 7


def test_gaps_tags_and_tuples_are_features_like_any_other():
    messy, clean = DictPerceptron(), DictPerceptron()
    for label in (True, False, True):
        messy.learn_one({"a": None, "b": np.nan, "tag": ["x", "y", "x"], ("p", 1): 2}, label)
        clean.learn_one({"tag=x": 1, "tag=y": 1, ("p", 1): 2}, label)
    assert dict(messy.weights) == dict(clean.weights)


def test_a_missing_number_counts_as_a_usual_one():
    rng, model = np.random.default_rng(0), DictPerceptron()
    for price in rng.normal(1000, 10, 5000).tolist():
        model.learn_one({"price": None if rng.random() < 0.03 else price}, price > 1000)
    assert 0.2 < model.predict_proba_one({"price": None})[True] < 0.8
    assert model.predict_proba_one({"price": 1005})[True] > 0.9


def test_numbers_that_come_as_strings_get_one_warning():
    model = DictPerceptron()
    model.learn_one({"zip": "02139"}, 0)
    with pytest.warns(UserWarning, match="'score=0.73' came as a string") as caught:
        for value in ("0.73", "0.5", "-1.5"):
            model.learn_one({"score": value}, 0)
    assert len(caught) == 1


def test_there_are_probabilities_from_the_first_event():
    model = DictPerceptron()
    assert model.predict_proba_one({"a": 1}) == {}
    for label in "bca":
        model.learn_one({label: 1}, label)
        chances = model.predict_proba_one({label: 1})
        assert (sorted(chances), sum(chances.values())) == (list(model.classes_), pytest.approx(1))
        assert max(chances, key=chances.get) == model.predict_one({label: 1})


def test_class_weights_for_labels_of_another_type_are_refused():
    with pytest.raises(ValueError, match="another type"):
        Perceptron(class_weight={"1": 10}).partial_fit([[1], [2]], [0, 1])
    with pytest.raises(ValueError, match="another type"):
        DictPerceptron(class_weight={"1": 10}).learn_one({"a": 1}, 1)


@pytest.mark.parametrize("missing", [0.2, 0.5])
def test_measurements_that_are_often_missing_are_learned(missing):
    rng, model = np.random.default_rng(0), DictPerceptron()
    X, seen = rng.normal(size=(9000, 3)), rng.random((9000, 3)) > missing
    y = ((X * seen).sum(axis=1) > 0).tolist()
    events = [dict(enumerate(x)) for x in np.where(seen, X + 10, np.nan).tolist()]
    for event, label in zip(events[:8000], y, strict=False):
        model.learn_one(event, label)
    assert np.mean(np.equal(list(map(model.predict_one, events[8000:])), y[8000:])) > 0.85


def test_a_count_that_is_mostly_one_keeps_the_meaning_of_its_absence():
    rng, model = np.random.default_rng(0), DictPerceptron()
    for count in rng.choice(3, 5000, p=[0.5, 0.49, 0.01]).tolist():
        model.learn_one({"refund": count} if count else {}, count > 0)
    assert (model.predict_one({}), model.predict_one({"refund": 1})) == (False, True)


def test_one_heavy_correction_does_not_undo_the_rest():
    X, y = make_data(11_000, 10, density=1)
    model = Perceptron().partial_fit(X[:10_000], y[:10_000])
    before = model.score(X, y)
    model.learn_one(X[0], 1 - model.predict_one(X[0]), weight=1000.0)
    assert model.partial_fit(X[10_000:], y[10_000:]).score(X, y) > before - 0.03
