"""The learning rule, against oracles, and the quality of the defaults."""

import tracemalloc
import warnings

import numpy as np
import oracles
import pytest
from oracles import make_data, same_bits
from scipy import sparse
from sklearn.linear_model import SGDClassifier

from perceptron import Perceptron, plain
from perceptron._kernels import builds

IN_ORDER = {"margin": 2.0, "shuffle": False, "standardize": False}
TEXTBOOK = {**IN_ORDER, "margin": 0, "intercept_scaling": 1}


def assert_matches(model, expected, tolerance=1e-9):
    np.testing.assert_allclose(model.coef_, expected[0], atol=tolerance)
    np.testing.assert_allclose(model.intercept_, expected[1], atol=tolerance)


@pytest.mark.parametrize("n_classes", [2, 3, 11])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", oracles.LAYOUTS)
def test_fit_matches_the_oracle(every_build, layout, dtype, n_classes):
    X, y = make_data(n_classes=n_classes)
    matrix = oracles.LAYOUTS[layout](X.astype(dtype))
    model = Perceptron(max_iter=3, **IN_ORDER).fit(matrix, y)
    coef, intercept = oracles.margin_rule(X, y, 3)
    tolerance = 1e-4 if dtype == np.float32 else 1e-9
    assert_matches(model, (coef, intercept), tolerance)
    assert model.coef_.dtype == model.intercept_.dtype == dtype
    expected = (X @ coef.T + intercept).squeeze()
    for other in (matrix, X, X.astype(np.float32)):
        np.testing.assert_allclose(model.decision_function(other), expected, atol=10 * tolerance)


@pytest.mark.parametrize("n_classes", [*range(2, 36), 49, 64, 65, 150])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_class_count_scores_every_class(every_build, n_classes, dtype):
    X, y = make_data(160, 19, n_classes)
    model = Perceptron(max_iter=1).fit(X.astype(dtype), y)
    scores = model.decision_function(X)
    np.testing.assert_allclose(scores, (X @ model.coef_.T + model.intercept_).squeeze(), atol=1e-4)
    np.testing.assert_array_equal(
        model.predict(X), scores.argmax(axis=1) if n_classes > 2 else scores > 0
    )
    np.testing.assert_array_equal(model.decision_function(np.asfortranarray(X)[1:]), scores[1:])
    np.testing.assert_array_equal(model.decision_one(X[5]), scores[5])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "options", [{}, {"average": False}, {"margin": 0}, {"margin": 0.5, "window": 30}, {"window": 1}]
)
def test_weights_and_outsized_rows_match_the_oracle(n_classes, options):
    X, y = make_data(n_classes=n_classes)
    X[[0, 40, 70]] *= 100
    weights = np.random.default_rng(0).choice([0, 0.5, 1, 7], len(X))
    model = Perceptron(max_iter=4, **IN_ORDER | options).fit(X, y, weights)
    assert_matches(model, oracles.margin_rule(X, y, 4, weights=weights, **options))


@pytest.mark.parametrize("window", [None, 50, 900])
def test_the_average_counts_the_epochs_skipped_after_convergence(window):
    X, y = make_data(20, noise=0)
    model = Perceptron(max_iter=80, window=window, **IN_ORDER | {"margin": 0.1}).fit(X, y)
    assert model.converged_
    assert model.n_iter_ == len(model.mistakes_) < 40
    assert_matches(model, oracles.margin_rule(X, y, 80, margin=0.1, window=window))


def test_data_that_is_not_separable_runs_every_epoch():
    model = Perceptron(max_iter=17).fit(*make_data(noise=0.5))
    assert (model.n_iter_, model.converged_) == (17, False)
    assert [Perceptron(margin=2).fit(*make_data(n, noise=0.5)).n_iter_ for n in (700, 6000)] == [
        72,
        10,
    ]


def test_textbook_settings_give_plain_fit_and_averaged_sgd():
    X, y = make_data()
    with warnings.catch_warnings(action="ignore"):
        w, b, _ = plain.fit(X, 2 * y - 1, epochs=6)
    assert_matches(Perceptron(average=False, max_iter=6, **TEXTBOOK).fit(X, y), ([w], [b]), 0)
    peer = SGDClassifier(
        loss="perceptron",
        penalty=None,
        learning_rate="constant",
        eta0=1,
        shuffle=False,
        tol=None,
        average=True,
        max_iter=6,
    ).fit(X, y)
    assert_matches(Perceptron(max_iter=6, **TEXTBOOK).fit(X, y), (peer.coef_, peer.intercept_))


def test_the_bias_step_is_the_square_of_intercept_scaling():
    settings = {**TEXTBOOK, "intercept_scaling": 3, "average": False, "max_iter": 1}
    assert Perceptron(**settings).fit([[0], [0], [0]], [1, 0, 1]).intercept_.tolist() == [9]
    assert not Perceptron(fit_intercept=False).fit(*make_data()).intercept_.any()


@pytest.mark.parametrize("n_classes", [2, 13])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", ["dense", "csr32"])
@pytest.mark.parametrize("standardize", [False, "auto"])
def test_all_builds_give_the_same_bits(every_build, n_classes, dtype, layout, standardize):
    X, y = make_data(300, 77, n_classes)
    X[:, :3] += 9
    X = oracles.LAYOUTS[layout]((X * np.pi).astype(dtype))
    model = Perceptron(max_iter=3, standardize=standardize).fit(X, y).partial_fit(X, y)
    scores = model.decision_function(X)
    builds.use("baseline")
    baseline = Perceptron(max_iter=3, standardize=standardize).fit(X, y).partial_fit(X, y)
    assert same_bits(model, baseline)
    np.testing.assert_array_equal(scores, baseline.decision_function(X))


@pytest.mark.parametrize("y", [[0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 1, 0]])
@pytest.mark.parametrize("seed", range(5))
def test_the_defaults_learn_the_gates(y, seed):
    X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert Perceptron(random_state=seed).fit(X, y).predict(X).tolist() == y


def test_the_defaults_learn_a_threshold():
    assert (
        Perceptron()
        .fit([[1], [2], [3], [4]], [0, 0, 1, 1])
        .score([[1], [2], [3], [4]], [0, 0, 1, 1])
        == 1
    )


@pytest.mark.parametrize("factor", [2.0**-30, 2.0**30])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_power_of_two_in_the_data_or_weights_changes_no_score(factor, offset):
    X, y = make_data(400, n_classes=3)
    X[:, 0] += offset
    weights = np.random.default_rng(0).random(400)
    model = Perceptron().fit(X, y, weights)
    assert same_bits(model, Perceptron().fit(X, y, factor * weights))
    scores = Perceptron().fit(factor * X, y, weights).decision_function(factor * X)
    np.testing.assert_array_equal(scores, model.decision_function(X))


@pytest.mark.parametrize("settings", [{}, {"shuffle": False}, {"margin": 2}, {"probability": True}])
@pytest.mark.parametrize("offset", [0, 1000])
def test_a_row_of_weight_zero_is_as_if_absent(offset, settings):
    X, y = make_data(300)
    X[:, 0] += offset
    kept = np.arange(300) % 3 != 2
    X[~kept] *= 1e6
    with_zeros = Perceptron(**settings).fit(X, y, kept)
    assert same_bits(with_zeros, Perceptron(**settings).fit(X[kept], y[kept]))


def test_class_weights_are_sample_weights_by_class():
    X, y = make_data(n_classes=3)
    balanced = len(y) / 3 / np.bincount(y)
    for class_weight, by_class in [("balanced", balanced), ({2: 5}, np.array([1, 1, 5]))]:
        model = Perceptron(margin=2, class_weight=class_weight, max_iter=5, standardize=False).fit(
            X, y
        )
        expected = Perceptron(margin=2, max_iter=5, standardize=False).fit(X, y, by_class[y])
        assert_matches(model, (expected.coef_, expected.intercept_))


@pytest.mark.parametrize("arrangement", ["sorted", "cycle"])
def test_the_order_of_the_labels_does_not_matter(arrangement):
    rng = np.random.default_rng(0)
    y = rng.choice(5, 44_000, p=[0.3, 0.3, 0.2, 0.195, 0.005])
    X = 1.2 * rng.normal(size=(5, 12))[y] + rng.normal(size=(len(y), 12))
    (X, X_test), (y, y_test) = np.split(X, [34_000]), np.split(y, [34_000])
    order = np.argsort(y, kind="stable")
    if arrangement == "cycle":
        order = order[
            np.argsort(np.concatenate([np.arange(n) for n in np.bincount(y)]), kind="stable")
        ]
    right = [Perceptron().fit(X[o], y[o]).predict(X_test) == y_test for o in (order, slice(None))]
    assert right[0].mean() == pytest.approx(right[1].mean(), abs=0.004)
    assert right[0][y_test == 4].mean() == pytest.approx(right[1][y_test == 4].mean(), abs=0.06)


def test_the_seed_decides_the_model():
    X, y = make_data()
    first, again, other = (Perceptron(random_state=seed).fit(X, y) for seed in (1, 1, 2))
    assert same_bits(first, again)
    assert not same_bits(first, other)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("standardize", ["auto", True])
@pytest.mark.parametrize(
    ("n_rows", "n_features", "n_classes"), [(200_000, 50, 2), (999, 400_000, 2), (999, 50_000, 5)]
)
def test_fit_takes_memory_for_the_weights_the_column_totals_and_32_bytes_a_row(
    dtype, standardize, n_rows, n_features, n_classes
):
    rng = np.random.default_rng(0)
    columns = rng.integers(n_features, size=10 * n_rows)
    parts = np.ones(len(columns), dtype), columns, np.arange(0, len(columns) + 1, 10)
    X, y = sparse.csr_array(parts, shape=(n_rows, n_features)), rng.integers(n_classes, size=n_rows)
    tracemalloc.start()
    model = Perceptron(max_iter=2, standardize=standardize).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= max(3 * model.coef_.nbytes, 72 * n_features) + 32 * n_rows + 300_000


def test_verbose_shows_a_bar_with_the_validation_score(capsys):
    X, y = make_data()
    Perceptron(max_iter=3).fit(X, y)
    assert capsys.readouterr() == ("", "")
    Perceptron(max_iter=3, verbose=True).fit(X, y, validation=(X, y))
    shown = capsys.readouterr().err
    assert "3/3" in shown
    assert "validation=0." in shown


@pytest.mark.parametrize(
    "setting",
    [
        {"margin": -1},
        {"margin": 10**400},
        {"margin": np.nan},
        {"max_iter": 0},
        {"max_iter": 2.5},
        {"average": "False"},
        {"standardize": "yes"},
        {"intercept_scaling": 0},
        {"class_weight": "even"},
        {"class_weight": {"1": 2}},
        {"class_weight": {1: -2}},
        {"class_weight": {1: 0}},
        {"window": 0},
        {"window": 9, "average": False},
        {"random_state": "x"},
        {"n_jobs": 0},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Perceptron(**setting).fit(*make_data())
