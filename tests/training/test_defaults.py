"""Ordinary raw tables on which a default could be a coin flip, beside logistic regression."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from perceptron import Perceptron, TextClassifier


def peer():
    return make_pipeline(StandardScaler(), LogisticRegression())


def held_out_auc(model, X, y):
    half = len(y) // 2
    return 100 * roc_auc_score(y[half:], model.fit(X[:half], y[:half]).decision_function(X[half:]))


def drawn(rng, logits):
    return rng.logistic(size=len(logits)) < logits


def income_and_regions(rng, n=20_000):
    income, region = rng.lognormal(10.8, 0.4, n), rng.integers(24, size=n)
    logits = 2 * rng.normal(size=24)[region] + 1.5 * (np.log(income) - 10.8)
    return np.column_stack([income, np.eye(24)[region]]), drawn(rng, logits)


def a_year_and_rare_flags(rng, n=20_000):
    flags = rng.random((n, 60)) < 0.04
    return np.column_stack([np.full(n, 2024), flags]), drawn(rng, 2 * flags @ rng.normal(size=60))


def flags_and_an_amount(present):
    def make(rng, n=20_000):
        flags, amount = rng.random((n, 20)) < 0.3, rng.lognormal(8.5, 1, n) * present(rng, n)
        logits = (flags - 0.3) @ rng.normal(size=20) * 2 + amount / 5000
        return np.column_stack([flags, amount]), drawn(rng, logits)

    return make


def rare_churn(rng, n=60_000):
    X = np.column_stack(
        [rng.uniform(0, 72, n), rng.lognormal(4, 0.5, n), rng.poisson(2, n), rng.random(n) < 0.3]
    )
    return X, drawn(rng, X @ [-0.03, 0.008, 0.35, -0.7] - 5.5)


TABLES = [income_and_regions, a_year_and_rare_flags, rare_churn]
TABLES += [flags_and_an_amount(lambda rng, n, p=p: rng.random(n) < p) for p in (0.09, 0.13)]
TABLES += [flags_and_an_amount(lambda rng, n: np.arange(n) % 2)]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("make", TABLES)
def test_a_raw_table_is_ranked_as_well_as_by_logistic_regression(make, layout):
    X, y = make(np.random.default_rng(0))
    assert held_out_auc(Perceptron(), layout(X), y) > held_out_auc(peer(), X, y) - 1


@pytest.mark.parametrize("seed", range(40))
def test_the_units_of_a_column_and_needless_columns_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    n, n_dense = 6000, rng.integers(1, 8)
    X = np.column_stack([rng.normal(size=(n, n_dense)), rng.random((n, rng.integers(12))) < 0.2])
    y = drawn(rng, X @ rng.normal(size=X.shape[1]) + 2 * X[:, 0] - 1)
    size, before = 10 ** rng.uniform(-6, 6), held_out_auc(Perceptron(), X, y)
    stretched, moved = X.copy(), X.copy()
    stretched[:, rng.integers(X.shape[1])] *= size
    moved[:, rng.integers(n_dense)] += size
    needless = [np.ones(n), rng.normal(size=n), rng.lognormal(size=n) * (rng.random(n) < 0.1)]
    for changed in [stretched, moved, *(np.column_stack([X, size * more]) for more in needless)]:
        assert held_out_auc(Perceptron(), changed, y) == pytest.approx(before, abs=1)


def test_a_rare_separable_class_is_found():
    ours, theirs = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60_000, 20))
        scores = X @ rng.normal(size=20)
        y = scores > np.quantile(scores, 0.998)
        for found, model in ((ours, Perceptron()), (theirs, peer())):
            found.append(
                f1_score(y[10_000:], model.fit(X[:10_000], y[:10_000]).predict(X[10_000:]))
            )
    assert np.mean(ours) > 0.8 * np.mean(theirs)


@pytest.mark.parametrize("n_features", [2, 5, 20])
def test_one_wild_cell_among_few_rows_does_no_harm(n_features):
    losses = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(5200, n_features))
        y, wild = X @ rng.normal(size=n_features) > 0, X[:200].copy()
        wild[rng.integers(200), rng.integers(n_features)] = 99999
        scores = [Perceptron().fit(x, y[:200]).score(X[200:], y[200:]) for x in (X[:200], wild)]
        losses.append(scores[0] - scores[1])
    assert np.mean(losses) < 0.005


@pytest.mark.parametrize("standardize", ["auto", False])
@pytest.mark.parametrize("call", ["fit", "partial_fit"])
@pytest.mark.parametrize("start", [[0, 0, 0, 1e6], [1e-30], [1e6], [1] * 9 + [1e9], [1e-30] * 3])
def test_odd_first_rows_do_no_harm(start, call, standardize):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9000, 8))
    y = X @ rng.normal(size=8) > 0
    X[: len(start)] *= np.array(start)[:, None]
    model = getattr(Perceptron(shuffle=False, standardize=standardize), call)(X[:6000], y[:6000])
    assert model.score(X[6000:], y[6000:]) > 0.98


def test_small_wide_data_is_not_trained_until_it_is_sure_of_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4400, 200))
    y = drawn(rng, X @ rng.normal(size=200) / 7)
    ours, theirs = (
        log_loss(y[400:], model.fit(X[:400], y[:400]).predict_proba(X[400:]))
        for model in (Perceptron(), peer())
    )
    assert ours < theirs


@pytest.mark.parametrize("call", ["fit", "partial_fit"])
def test_class_weights_move_predict_and_leave_the_probabilities_true(call):
    X, y = rare_churn(np.random.default_rng(0))
    plain, weighted = (getattr(Perceptron(class_weight=w), call)(X, y) for w in (None, {True: 150}))
    np.testing.assert_allclose(weighted.predict_proba(X), plain.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(weighted.predict_proba_one(X[0]), plain.predict_proba(X)[0])
    assert weighted.predict(X)[y].mean() > 0.4 > 0.1 > plain.predict(X)[y].mean()


@pytest.mark.parametrize("margin", [None, 2])
def test_calibration_gives_a_rare_third_class_its_rate(margin):
    rng = np.random.default_rng(0)
    y = rng.choice(3, 20_000, p=[0.5, 0.495, 0.005])
    X = rng.normal(size=(len(y), 5)) + 0.7 * np.eye(5)[y]
    model = Perceptron(margin=margin, probability=True).fit(X, y)
    assert model.predict_proba(X)[:, 2].mean() == pytest.approx(np.mean(y == 2), rel=0.2)
    np.testing.assert_array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))


@pytest.mark.parametrize("as_text", [False, True])
def test_copies_of_a_row_do_not_vouch_for_it(as_text):
    rng = np.random.default_rng(0)
    words = rng.integers(300, size=(3500, 20))
    y = drawn(rng, rng.normal(size=300)[words].sum(axis=1) / 3)
    X, model = np.eye(300)[words].sum(axis=1), Perceptron(probability=True)
    if as_text:
        X = np.array([" ".join(f"w{word}" for word in row) for row in words])
        model = TextClassifier(probability=True)
    thrice = rng.permutation(np.repeat(np.arange(500), 3))
    confidence = model.fit(X[thrice], y[thrice]).predict_proba(X[500:]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(X[500:], y[500:]), abs=0.06)


def test_rows_that_always_repeat_are_still_calibrated():
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=6000)
    model = Perceptron(probability=True).fit(np.eye(3)[kind], rng.random(6000) < (kind + 1) / 4)
    np.testing.assert_allclose(model.predict_proba(np.eye(3))[:, 1], [0.25, 0.5, 0.75], atol=0.04)


@pytest.mark.parametrize("margin", [None, 2])
def test_bagging_works_where_a_sample_lacks_a_class(margin):
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = np.where(np.arange(400) < 4, 2, X[:, 0] > 0)
    for labels in (y, y == 2):
        bag = BaggingClassifier(Perceptron(margin=margin), max_samples=0.1, random_state=0)
        assert len(bag.fit(X, labels).decision_function(X)) == 400
        assert bag.score(X, labels) > 0.9


def test_explain_adds_up_and_predict_top_ranks():
    X, y = rare_churn(np.random.default_rng(0), 3000)
    model = Perceptron().fit(X, y + 1 * (X[:, 2] > 3))
    scores, typical = model.decision_function(X[:2]), []
    for x, score in zip(X[:2], scores, strict=True):
        typical.append(score[1] - sum(move for _, move in model.explain(x, label=1)))
    assert typical[0] == pytest.approx(typical[1])
    labels, chances = model.predict_top(X, 2)
    np.testing.assert_array_equal(labels[:, 0], model.predict(X))
    np.testing.assert_array_equal(chances, np.sort(model.predict_proba(X))[:, :0:-1])


def test_a_rare_class_gets_its_true_rate():
    X, y = rare_churn(np.random.default_rng(0), 200_000)
    stream, rates = Perceptron(), []
    for part in np.split(np.arange(len(y)), 40):
        rates.append(stream.partial_fit(X[part], y[part]).predict_proba(X[:9000])[:, 1].mean())
    assert np.mean(rates[10:]) == pytest.approx(y.mean(), rel=0.1)
    assert Perceptron().fit(X, y).predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.1)


@pytest.mark.parametrize("call", ["fit", "partial_fit"])
@pytest.mark.parametrize("kind", ["balanced", "skewed", "a few heavy"])
def test_unequal_sample_weights_give_the_weighted_probabilities(kind, call):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 10))
    y = drawn(rng, X @ rng.normal(size=10) / 2 - 5 * (kind == "balanced"))
    weights = {
        "balanced": np.where(y, 1 / y.mean(), 1),
        "skewed": rng.lognormal(0, 1.5, len(y)),
        "a few heavy": np.where(rng.random(len(y)) < 0.01, 100.0, 1),
    }[kind]
    models = getattr(Perceptron(), call), LogisticRegression().fit
    ours, theirs = (
        log_loss(y, fit(X, y, sample_weight=weights).predict_proba(X), sample_weight=weights)
        for fit in models
    )
    assert ours < 1.08 * theirs


@pytest.mark.parametrize("call", ["fit", "partial_fit"])
def test_the_intercept_settings_are_safe(call):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 4)) / 100
    y = drawn(rng, 100 * X[:, 0] + 1)
    assert not getattr(Perceptron(fit_intercept=False), call)(X, y).intercept_.any()
    for constant in (1, 100):
        model = getattr(Perceptron(intercept_scaling=constant), call)(X, y)
        assert log_loss(y, model.predict_proba(X)) < 0.65


def test_a_rare_strong_flag_is_learned_beside_many_dense_columns():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(30_000, 100)), rng.random((30_000, 5)) < 0.005])
    y = drawn(rng, 7 * X[:, 100:].sum(axis=1) - 5)
    ours, theirs = (
        f1_score(y[20_000:], model.fit(X[:20_000], y[:20_000]).predict(X[20_000:]))
        for model in (Perceptron(), peer())
    )
    assert ours > theirs - 0.05
