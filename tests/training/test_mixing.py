import tracemalloc
from functools import partial

import numpy as np
import pytest
from oracles import make_data, same_bits
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from perceptron import Perceptron
from perceptron._training import fit
from perceptron._training.mixing import train_on_threads


def in_shards(n_shards, X, y, **settings):
    return Perceptron(n_shards=n_shards, **settings).fit(X, y)


def drawn_from_logits(n_rows, n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 12)) @ rng.normal(size=(12, 12))
    logits = X @ rng.normal(size=(12, n_classes)) / 3 + np.linspace(0, 3, n_classes)
    return X * np.geomspace(1, 1000, 12) + 50, (logits + rng.gumbel(size=logits.shape)).argmax(1)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [{}, {"margin": 2}, {"average": False}, {"shuffle": False}, {"class_weight": "balanced"}],
)
def test_one_shard_is_fit(monkeypatch, settings, n_classes):
    X, y = make_data(300, n_classes=n_classes)
    data = X, y, np.arange(300) % 3, make_data(100, n_classes=n_classes)
    alone = Perceptron(**settings).fit(*data)
    monkeypatch.setattr(fit, "train", partial(train_on_threads, n_shards=1))
    mixed = Perceptron(**settings).fit(*data)
    assert (mixed.mistakes_, mixed.best_iter_) == (alone.mistakes_, alone.best_iter_)
    np.testing.assert_allclose(mixed.decision_function(X), alone.decision_function(X), atol=1e-7)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
def test_threads_change_no_bit(form):
    X, y = make_data(3000, n_classes=4)
    one, *others = (in_shards(5, form(X), y, n_jobs=n_jobs) for n_jobs in (1, 2, 3, 8))
    assert all(same_bits(one, other) for other in others)


@pytest.mark.parametrize(("n_shards", "shuffle"), [(2, True), (8, False), (64, True)])
def test_many_shards_learn_the_true_probabilities(n_shards, shuffle):
    X, y = drawn_from_logits(24_000, 10)
    X_test, y_test, rows = X[16_000:], y[16_000:], np.arange(16_000)
    rows = np.argsort(y[rows]) if shuffle else rows
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    best = LogisticRegression(max_iter=1000).fit(scaled[rows], y[rows])
    model = in_shards(n_shards, X[rows], y[rows], shuffle=shuffle)
    assert model.score(X_test, y_test) > best.score(scaled[16_000:], y_test) - 0.01
    true = np.arange(8000), y_test
    loss = -model.predict_log_proba(X_test)[true].mean()
    assert loss < 1.05 * -best.predict_log_proba(scaled[16_000:])[true].mean()


@pytest.mark.parametrize("margin", [None, 4])
def test_a_mixed_model_learns_on(margin):
    X, y = drawn_from_logits(12_000, 3)
    model = in_shards(16, X[:6000], y[:6000], margin=margin)
    before = model.score(X[8000:], y[8000:])
    assert (
        before > Perceptron(margin=margin).fit(X[:6000], y[:6000]).score(X[8000:], y[8000:]) - 0.01
    )
    assert model.partial_fit(X[6000:8000], y[6000:8000]).score(X[8000:], y[8000:]) > before - 0.01


def test_several_labels_a_row_and_more_shards_than_rows():
    X = np.random.default_rng(0).normal(size=(2000, 3))
    assert np.mean(in_shards(4, X, (X > 0).astype(int)).predict(X) == (X > 0)) > 0.98
    assert in_shards(9, [[0], [1], [2]], [0, 0, 1]).predict([[0], [2]]).tolist() == [0, 1]


def test_the_data_is_not_copied():
    X = np.random.default_rng(0).normal(size=(10_000, 200))
    tracemalloc.start()
    try:
        in_shards(4, X, X[:, 0] > 0, n_jobs=2, max_iter=2)
        assert tracemalloc.get_traced_memory()[1] < X.nbytes / 10
    finally:
        tracemalloc.stop()


def test_calibration_runs_on_shards_too():
    X, y = drawn_from_logits(6000, 3)
    model = in_shards(2, X, y, margin=4, probability=True, n_jobs=2)
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.03)
