"""Many labels a row, trained in groups."""

import numpy as np
import pytest
from oracles import make_data, same_bits
from scipy import sparse

import perceptron
from perceptron import Perceptron
from perceptron._training import fit
from perceptron._training.label_groups import train_in_groups

X = make_data(600)[0] * np.geomspace(1, 50, 21)
X[:, 0] += 2000  # a centred column


def labels(n_labels):
    scores = (X - X.mean(0)) / X.std(0) @ np.random.default_rng(1).normal(size=(21, n_labels))
    return (scores > np.linspace(0, 5, n_labels)).astype(int)


@pytest.mark.parametrize("n_labels", [34, 65, 70])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_under_a_margin_groups_learn_what_the_whole_does(monkeypatch, form, n_labels):
    settings, Y = {"margin": 2, "max_iter": 3}, labels(n_labels)
    grouped = Perceptron(**settings).fit(form(X), Y)
    monkeypatch.setattr(fit, "GROUP", 1000)
    whole = Perceptron(**settings).fit(form(X), Y)
    np.testing.assert_allclose(grouped.coef_, whole.coef_, atol=1e-9)
    np.testing.assert_allclose(grouped.decision_function(X), whole.decision_function(X), atol=1e-6)
    assert str(grouped.explain(X[0])) == str(whole.explain(X[0]))


@pytest.mark.parametrize(
    "settings", [{}, {"probability": True}, {"margin": 2, "probability": True}]
)
def test_groups_are_accurate_on_any_threads_and_save(settings, tmp_path):
    Y = labels(70)
    model = Perceptron(**settings).fit(X, Y)
    assert same_bits(model, Perceptron(n_jobs=2, **settings).fit(X, Y))
    assert np.mean(model.predict(X) == Y) > 0.96
    np.testing.assert_allclose(model.predict_proba(X).mean(axis=0), Y.mean(axis=0), atol=0.05)
    model.save(tmp_path / "model")
    loaded = perceptron.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_a_group_of_labels_that_no_row_has_is_never_predicted():
    Y = labels(70)
    Y[:, 32:64] = 0
    assert not Perceptron().fit(X, Y).predict(X)[:, 32:64].any()


def test_folds_and_groups_share_the_threads(monkeypatch):
    given = []

    def noting(train, plan, *rest):
        given.append(plan.n_jobs)
        return train_in_groups(train, plan, *rest)

    monkeypatch.setattr(fit, "train_in_groups", noting)
    Perceptron(probability=True, n_jobs=12, max_iter=1).fit(X, labels(70))
    assert given == [2] * 6


def test_the_bar_counts_groups(capsys):
    Perceptron(verbose=True).fit(X, labels(70))
    shown = capsys.readouterr().err
    assert "3/3" in shown and "group" in shown
