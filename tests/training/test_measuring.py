"""Measuring rows in parts."""

import numpy as np
import pytest
from oracles import make_data, same_bits
from scipy import sparse

from perceptron import Perceptron
from perceptron._data.matrices import as_rows
from perceptron._model.jobs import column_totals
from perceptron._training import measuring
from perceptron._training.epochs import Examples

FORMS = [np.asarray, np.asfortranarray, sparse.csr_array]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(measuring, "MIN_PART", 20)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("weights", [None, np.arange(300) % 3.0])
def test_the_parts_add_up_to_the_whole(form, weights):
    X = np.random.default_rng(0).integers(1, 9, (300, 4)) * [1.0, -1, 1, 1]
    X[:150, 0] = X[200:, 1] = X[:, 2] = 0
    for bounds in None, np.array([[2.0, 9]] * 4):
        found = measuring.totals_in_parts(Examples(as_rows(form(X)), None, weights), 2, bounds)
        np.testing.assert_array_equal(found, column_totals(as_rows(X), weights, bounds))
    norms = measuring.norms_in_parts(Examples(as_rows(form(X)), None, weights), 2, None)
    np.testing.assert_array_equal(norms, (X * X).sum(axis=1))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("standardize", [True, False])
def test_a_bad_row_is_numbered_from_the_start(form, standardize):
    X, y = make_data(300)
    X[250, 3] = np.nan
    with pytest.raises(ValueError, match="row 250 has NaN"):
        Perceptron(n_jobs=2, standardize=standardize).fit(form(X), y)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("settings", [{}, {"margin": 1}, {"standardize": False}])
def test_threads_change_no_bit(form, settings):
    X, y = make_data(700)
    alone, shared = (Perceptron(n_jobs=n, **settings).fit(form(X), y) for n in (1, 3))
    assert same_bits(alone, shared)


def test_rows_of_weight_zero_move_no_cut():
    X, y = make_data(700)
    used = np.arange(700) % 7 > 1
    assert same_bits(Perceptron().fit(X, y, used * 1.0), Perceptron().fit(X[used], y[used]))
