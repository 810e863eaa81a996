"""Probabilities, and keeping the best epoch."""

import numpy as np
import pytest
from oracles import make_data, same_bits
from scipy.special import softmax
from sklearn.metrics import log_loss, roc_auc_score

from perceptron import Perceptron


def with_known_chances(n_rows, offsets, n_features=8):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features))
    chances = softmax(X @ rng.normal(size=(n_features, len(offsets))) / 2 + offsets, axis=1)
    return X, (chances.cumsum(axis=1) < rng.random((n_rows, 1))).sum(axis=1), chances


@pytest.mark.parametrize("offsets", [[0, -2], [0, 0, -1, 0]])
@pytest.mark.parametrize("n_rows", [5000, 110_000])
def test_probabilities_are_nearly_as_good_as_the_truth(offsets, n_rows):
    X, y, truth = with_known_chances(n_rows + 5000, offsets)
    model = Perceptron(probability=True).fit(X[5000:], y[5000:])
    found = model.predict_proba(X[:5000])
    assert log_loss(y[:5000], found) < 1.03 * log_loss(y[:5000], truth[:5000])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(X[:5000]), found.argmax(axis=1))
    np.testing.assert_allclose(model.predict_proba_one(X[7]), found[7], rtol=1e-12)


@pytest.mark.parametrize("offsets", [[0, -4.5], [0, 0, -4]])
def test_a_rare_class_keeps_its_true_rate_under_class_weights(offsets):
    X, y, _ = with_known_chances(20_000, offsets)
    model = Perceptron(probability=True, class_weight="balanced").fit(X, y)
    rate = np.mean(y == y.max())
    assert model.predict_proba(X)[:, -1].mean() == pytest.approx(rate, abs=0.005)
    assert np.mean(model.predict(X) == y.max()) > 2 * rate


def test_memorised_noise_earns_no_confidence():
    X, y = make_data(300, 2000, noise=1)
    assert Perceptron(probability=True).fit(X, y).predict_proba(X).max(axis=1).mean() < 0.7


@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 1], [0, 0, 0, 1, 1, 2], [0, 1]])
def test_separable_data_and_a_class_of_one_row_give_sound_probabilities(y):
    X = np.eye(3)[y]
    found = Perceptron(probability=True).fit(X, y).predict_proba(X)
    assert ((found > 0.001) & (found < 0.999)).all()
    assert found[0].argmax() == 0 or len(y) == 2
    assert found[-1, -1] > found[0, -1]


def test_under_a_margin_and_without_the_option_the_methods_do_not_exist():
    model = Perceptron(margin=2).fit(*make_data())
    for name in ("predict_proba", "predict_proba_one"):
        with pytest.raises(AttributeError, match="probability=True"):
            getattr(model, name)
    with pytest.raises(ValueError, match="fit it again"):
        model.set_params(probability=True).predict_proba([[0] * 21])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_validation_keeps_the_whole_state_of_the_best_epoch(n_classes):
    X, y = make_data(900, 300, n_classes, noise=0.4)
    (X, X_val), (y, y_val) = np.split(X, [400]), np.split(y, [400])
    model = Perceptron(max_iter=8, margin=2).fit(X, y, validation=(X_val, y_val))
    shorter = [Perceptron(max_iter=epochs, margin=2).fit(X, y) for epochs in range(1, 9)]
    expected = [
        roc_auc_score(y_val, other.decision_function(X_val))
        if n_classes == 2
        else other.score(X_val, y_val)
        for other in shorter
    ]
    np.testing.assert_allclose(model.validation_scores_, expected)
    assert model.best_iter_ == 1 + np.argmax(expected) < model.n_iter_
    assert same_bits(model.partial_fit(X, y), shorter[np.argmax(expected)].partial_fit(X, y))
    assert not hasattr(model.fit(X, y), "best_iter_")


@pytest.mark.parametrize(
    ("validation", "message"),
    [
        (([[0]] * 2, [0, 1]), "validation data, X has 1 features"),
        (([[0, 0], [0, np.nan]], [0, 1]), "validation data, row 1 has NaN"),
        (([[0, 0]] * 2, [1, 1]), "include both"),
        (np.zeros((2, 2)), "pair"),
    ],
)
def test_bad_validation_data_is_named(validation, message):
    with pytest.raises(ValueError, match=message):
        Perceptron().fit(*make_data(n_features=2), validation=validation)
