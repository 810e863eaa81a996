"""`partial_fit` and the one-row calls; threads and interruptions."""

import _thread
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracles
import pytest
from oracles import make_data, same_bits
from scipy import sparse

from perceptron import NotFittedError, Perceptron
from perceptron._training import epochs


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"window": 2},
        {"class_weight": {1: 3}},
        {"margin": 2, "standardize": False, "class_weight": {1: 3}},
    ],
)
def test_chunks_rows_and_one_epoch_give_the_same_bits(n_classes, dtype, is_sparse, settings):
    X, y = make_data(500, n_classes=n_classes)
    X, weights = (X * np.pi).astype(dtype), np.random.default_rng(0).choice([0.0, 1, 2.7], 500)
    matrix, rows = (oracles.csr(X), oracles.pairs(X)) if is_sparse else (X, X)
    settings = {"shuffle": False, **settings}
    whole = Perceptron(**settings).partial_fit(matrix, y, range(n_classes), weights)
    if "margin" in settings:
        assert same_bits(whole, Perceptron(max_iter=1, **settings).fit(matrix, y, weights))
    chunked, single = Perceptron(**settings), Perceptron(**settings)
    for part in np.split(np.arange(500), [1, 2, 2, 90]):
        chunked.partial_fit(matrix[part], y[part], range(n_classes), weights[part])
    single.partial_fit(matrix[:1], y[:1], range(n_classes), weights[:1])
    for row, label, weight in zip(rows[1:], y[1:], weights[1:], strict=True):
        single.learn_one(row, label, weight)
    unsettled = [single.decision_one(row) for row in rows]
    assert same_bits(whole, chunked)
    assert same_bits(whole, single)
    np.testing.assert_array_equal(unsettled, whole.decision_function(matrix))
    assert [single.predict_one(row) for row in rows] == whole.predict(matrix).tolist()


def test_a_standardised_model_scores_the_same_bits_settled_or_not():
    X, y = make_data(n_classes=3)
    model = Perceptron().fit(X + 1000, y)
    unsettled = [model.decision_one(x) for x in X + 1000]
    np.testing.assert_array_equal(unsettled, model.decision_function(X + 1000))


@pytest.mark.parametrize("first", ["a", "b"])
def test_two_classes_need_not_be_named_at_the_start(first):
    X, y = make_data()
    y = np.array(["a", "b"])[y]
    y[:9] = first
    model = Perceptron()
    model.learn_one(X[0], first)
    assert model.predict(-X).tolist() == [first] * len(X)
    assert model.predict_one(-X[0]) == first
    for x, label in zip(X[1:], y[1:], strict=True):
        model.learn_one(x, label)
    assert same_bits(model, Perceptron(shuffle=False).partial_fit(X, y))


@pytest.mark.parametrize("early", [[0, 2], [0, 2, 3]])
def test_a_late_class_is_learned_promptly_and_the_old_ones_stay(early):
    rng = np.random.default_rng(0)
    y = np.concatenate([rng.choice(early, 50_000), rng.choice([*early, 1], 3000)])
    X = 4 * np.eye(8)[y] + rng.normal(size=(len(y), 8))
    model = Perceptron().partial_fit(X[:50_000], y[:50_000])
    before = model.predict(X[:999])
    model.partial_fit(X[:0], y[:0], classes=[1])
    np.testing.assert_array_equal(model.predict(X[:999]), before)
    model.partial_fit(X[50_000:51_000], y[50_000:51_000])
    assert model.classes_.tolist() == sorted([*early, 1])
    right = model.predict(X[51_000:]) == y[51_000:]
    assert min(right[y[51_000:] == label].mean() for label in model.classes_) > 0.85


def test_new_labels_keep_their_type_and_length():
    model = Perceptron().partial_fit([[1.0]], ["b"])
    model.learn_one([2.0], "a longer one")
    assert model.classes_.tolist() == ["a longer one", "b"]
    with pytest.raises(ValueError, match="int and str"):
        model.learn_one([1.0], 3)
    with pytest.raises(ValueError, match="list of labels"):
        model.partial_fit([[1.0]], ["b"], classes="yes")
    numbered = Perceptron().partial_fit([[1.0], [2.0]], [0, 2**63])
    numbered.learn_one([3.0], 2.0)
    assert repr(numbered.classes_.tolist()) == repr([0, 2, 2**63])


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.partial_fit([[1, 1], [1, np.nan]], [0, 9]),
        lambda m: m.partial_fit([[1, 1], [1, 1]], [9, 0.5], classes=[8]),
        lambda m: m.partial_fit([[1, 1]], [9], sample_weight=[-1]),
        lambda m: m.partial_fit([[1, 1, 1]], [9]),
        lambda m: m.fit([[1, 1], [1, np.nan]], [8, 9]),
        lambda m: m.learn_one([1, np.inf], 9),
        lambda m: m.learn_one(([2], [1.0]), 9),
        lambda m: m.learn_one([1], 9),
        lambda m: m.learn_one([1, 1], None),
        lambda m: m.learn_one([1, 1], [0, 1]),
        lambda m: m.learn_one([1, 1], 9, weight=np.nan),
    ],
)
def test_a_refused_call_leaves_the_model_as_it_was(call):
    X, y = make_data(n_features=2)
    model, twin = Perceptron().fit(X, y), Perceptron().fit(X, y)
    with pytest.raises(ValueError, match=r"\w"):
        call(model)
    assert model.classes_.tolist() == [0, 1]
    assert same_bits(model.partial_fit(X, y), twin.partial_fit(X, y))


@pytest.mark.parametrize(
    ("settings", "row", "message"),
    [
        ({"class_weight": "balanced"}, [1.0], "pass the weights"),
        ({"probability": True}, [1.0], "stale"),
        ({}, ([0], [1.0]), "how many features"),
    ],
)
def test_what_a_stream_cannot_do_is_refused(settings, row, message):
    model = Perceptron(**settings)
    with pytest.raises(ValueError, match=message):
        model.learn_one(row, 1)
    if settings:
        with pytest.raises(ValueError, match=message):
            model.partial_fit([row], [1])
    with pytest.raises(NotFittedError):
        model.predict_one([1.0])


def test_a_setting_changed_in_mid_stream_takes_effect_or_is_refused():
    X, y = make_data()
    model = Perceptron().partial_fit(X, y)
    assert model.set_params(margin=1e6).partial_fit(X, y).mistakes_ == [len(X)]
    with pytest.raises(ValueError, match="average cannot change"):
        model.set_params(average=False).learn_one(X[0], 0)


def test_calls_on_a_wide_model_allocate_for_their_rows_alone():
    X = sparse.csr_array(([1.0, 1.0], [5, 2**21], [0, 1, 2]), shape=(2, 2**22))
    model = Perceptron().partial_fit(X, [0, 1])
    tracemalloc.start()
    model.learn_one(([7], [1.0]), 1)
    assert model.predict_one(([7], [9.0])) == 1
    assert model.partial_fit(X, [0, 1]).predict(X).shape == (2,)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_derived_arrays_refuse_writes_and_follow_training():
    X, y = make_data()
    model = Perceptron().fit(X, y)
    for name in ("coef_", "intercept_", "classes_"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(model, name)[0] *= 2
        with pytest.raises(AttributeError):
            setattr(model, name, 0)
    held, copy = model.coef_, model.coef_.copy()
    model.learn_one(X[0], 1 - y[0])
    assert (held == copy).all()
    assert (model.coef_ != copy).any()


def test_any_number_of_threads_predicts_the_same_bits():
    X, y = make_data(40_000, n_classes=9)
    model = Perceptron(max_iter=1).fit(X, y)
    expected = model.decision_function(X)
    for n_jobs in (2, 7, -1):
        np.testing.assert_array_equal(
            model.set_params(n_jobs=n_jobs).decision_function(X), expected
        )
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.predict, [X] * 8):
            np.testing.assert_array_equal(found, expected.argmax(axis=1))
    X[[35_000, 20_000], 0] = np.nan
    for layout in (X, np.asfortranarray(X)):
        with pytest.raises(ValueError, match="row 20000 "):
            model.predict(layout)


def test_threads_that_train_one_model_take_turns():
    X, y = make_data(5000)
    shared, alone = Perceptron(), Perceptron()

    def train_and_predict(_):
        return shared.partial_fit(X, y).predict(X)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(train_and_predict, range(12)))
    for _ in range(12):
        alone.partial_fit(X, y)
    assert same_bits(shared, alone)


def test_single_rows_wait_for_a_batch_in_another_thread():
    X, y = make_data(20_000)
    model = Perceptron().partial_fit(X, y)
    with ThreadPoolExecutor(1) as pool:
        batches = [pool.submit(model.partial_fit, X, y) for _ in range(20)]
        singles = 0
        while not batches[-1].done():
            model.learn_one(X[0], y[0])
            singles += 1
    assert model._stream.model.weights.counters.rows == 21 * len(X) + singles


def test_ctrl_c_stops_fit_in_mid_epoch_and_keeps_the_earlier_model(monkeypatch):
    X, y = make_data(noise=0.5)
    model, twin = Perceptron().fit(X, y), Perceptron().fit(X, y)
    monkeypatch.setattr(epochs, "WORK_PER_CALL", 1)
    timer = threading.Timer(0.05, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.set_params(max_iter=10**9).fit(X, 5 + y)
    assert same_bits(model, twin)
    assert model.classes_.tolist() == [0, 1]
