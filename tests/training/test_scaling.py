import numpy as np
import oracles
import pytest
from oracles import make_data, same_bits

from perceptron import Perceptron


def accuracy(X, y, spoil=lambda X: None, **settings):
    train = X[:3000].copy()
    spoil(train)
    return Perceptron(**settings).fit(train, y[:3000]).score(X[3000:], y[3000:])


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("layout", oracles.LAYOUTS)
def test_it_equals_the_oracle_on_standardised_columns(every_build, layout, n_classes):
    X, y = make_data(n_classes=n_classes)
    X[:, 0] += 2000
    X[:, 1] *= 64
    centres = np.where(X.all(axis=0), X.mean(axis=0), 0)
    spreads = np.sqrt(((X - centres) ** 2).sum(axis=0) / np.count_nonzero(X, axis=0))
    coef, intercept = oracles.margin_rule((X - centres) / spreads, y, 3)
    model = Perceptron(margin=2, max_iter=3, shuffle=False, standardize=True).fit(
        oracles.LAYOUTS[layout](X), y
    )
    np.testing.assert_allclose(model.coef_, coef / spreads, atol=1e-8)
    np.testing.assert_allclose(model.intercept_, intercept - coef / spreads @ centres, atol=1e-5)


def test_equal_columns_are_left_alone():
    X, y = make_data()
    assert same_bits(Perceptron().fit(X, y), Perceptron(standardize=False).fit(X, y))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("stretch", "offset"),
    [(1, 1000), ([10, 1, 1, 1, 1, 1], [2000, 0, 0, 0, 0, 0]), ([1, 1e5, 1, 1e-4, 1, 1], 0)],
)
def test_raw_columns_learn_like_standardised_ones(dtype, stretch, offset):
    X, y = make_data(6000, 6, noise=0.02, density=1)
    assert accuracy((X * stretch + offset).astype(dtype), y) > accuracy(X, y) - 0.005


def test_timestamps_and_constant_columns_do_no_harm():
    X, y = make_data(6000, 6, noise=0.02, density=1)
    raw = np.column_stack([X + 1.7e9, np.full(6000, 0.1), np.full(6000, 1e6), np.zeros(6000)])
    assert accuracy(raw, y) > accuracy(X, y) - 0.005


@pytest.mark.parametrize("stretch", [1, [1, 1e6, 1, 1, 1, 1]])
@pytest.mark.parametrize(
    "spoil", [lambda X: X.put(6 * 700, 99999), lambda X: np.multiply(X[9], 1000, out=X[9])]
)
def test_one_wild_cell_or_row_does_no_harm(spoil, stretch):
    X, y = make_data(6000, 6, noise=0.02, density=1)
    assert accuracy(X * stretch, y, spoil) > accuracy(X * stretch, y) - 0.005


@pytest.mark.parametrize("row", [0, 1, 2])
@pytest.mark.parametrize("size", [1e3, 1e9, 1e-9])
def test_a_wild_row_does_no_harm_even_where_it_is_visited_first(row, size):
    X, y = make_data(6000, 6, n_classes=3, noise=0.02, density=1)
    clean = accuracy(X, y, shuffle=False)
    X[:row] = 0
    X[row] *= size
    assert accuracy(X, y, shuffle=False) > clean - 0.005


@pytest.mark.parametrize("layout", ["dense", "csr32"])
@pytest.mark.parametrize("zeros", [np.s_[0, 0], np.s_[123], np.s_[5:3000:100, 0]])
def test_a_few_zeros_for_missing_do_not_stop_the_centring(layout, zeros):
    X, y = make_data(6000, 6, noise=0.02, density=1)
    clean, raw = accuracy(X, y), X + 1000
    raw[zeros] = 0
    model = Perceptron().fit(oracles.LAYOUTS[layout](raw[:3000]), y[:3000])
    assert model.score(raw[3000:], y[3000:]) > clean - 0.03


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("settings", [{}, {"margin": 2, "standardize": True}])
@pytest.mark.parametrize("offset", [0.3, 3, 1e6])
def test_sparse_rows_are_centred_as_dense_ones_are(every_build, offset, settings, n_classes):
    X, y = make_data(400, n_classes=n_classes)
    X[:, :3] = np.random.default_rng(1).normal(offset, 1, (400, 3))
    X[::40, 0], X[7] = 0, 30 * X[7]  # rows that lack a centred column, and an outlier
    dense, sparse = (Perceptron(max_iter=3, **settings).fit(x, y) for x in (X, oracles.csr(X)))
    np.testing.assert_allclose(sparse.coef_, dense.coef_, atol=1e-7)


def test_later_batches_keep_the_scaling_even_without_a_centred_column():
    X, y = make_data(200)
    X[:150, 0] += 50
    dense, sparse = (Perceptron(max_iter=2).fit(X[:150], y[:150]) for _ in range(2))
    dense.partial_fit(X[150:], y[150:])
    sparse.partial_fit(oracles.csr(X[150:]), y[150:])
    np.testing.assert_allclose(dense.coef_, sparse.coef_, atol=1e-9)
