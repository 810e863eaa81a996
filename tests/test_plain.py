import warnings

import numpy as np
import oracles
import pytest

from perceptron import ConvergenceWarning, plain

GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_the_and_gate_converges():
    assert plain.fit(GATE, [-1, -1, -1, 1]) == ([3.0, 2.0], -4.0, 9)


def test_xor_warns_that_mistakes_remain():
    with pytest.warns(ConvergenceWarning, match="still had 4 mistakes"):
        assert plain.fit(GATE, [-1, 1, 1, -1]) == ([0.0, 0.0], 0.0, 20)


def test_a_learning_rate_only_scales_the_result():
    assert plain.fit(GATE, [-1, -1, -1, 1], 0.1) == ([0.1 * 3, 0.1 * 2], 0.1 * -4, 9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", oracles.LAYOUTS)
def test_fit_matches_the_oracle(every_build, layout, dtype):
    X, y = oracles.make_data()
    w, b, epochs = oracles.textbook(X, 2 * y - 1, 5)
    with warnings.catch_warnings(action="ignore"):
        found = plain.fit(oracles.LAYOUTS[layout](X.astype(dtype)), 2 * y - 1, epochs=5)
    assert found == (w.tolist(), b, epochs)


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.float32])
def test_predict_is_the_sign_and_zero_is_negative(kind):
    found = [plain.predict(kind([3, 2]), -3, kind(x)) for x in GATE]
    assert found == [-1, -1, -1, 1]


def test_mistake_bound_uses_the_longest_row():
    assert plain.mistake_bound([[3, 4], [1, 0]], 0.5) == 100
    assert plain.mistake_bound([], 1) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plain.fit(GATE, [0, 0, 0, 1]), r"-1 or \+1, but row 0 has 0"),
        (lambda: plain.fit(GATE, [1, -1]), "4 rows but 2 labels"),
        (lambda: plain.fit([[1, 2], [3]], [1, -1]), "row 1: found 1 values where 2 belong"),
        (lambda: plain.fit([[1], [np.nan]], [1, -1]), "row 1 has NaN"),
        (lambda: plain.fit([[1], [1e200]], [1, -1]), "row 1 .* rescale"),
        (lambda: plain.fit([[1e-200], [-1e-200]], [1, -1]), "too small .* rescale"),
        (lambda: plain.fit(GATE, [1] * 4, learning_rate=0), "learning_rate"),
        (lambda: plain.predict([1, 2], 0, [1]), "1 features, but the model has 2"),
        (lambda: plain.predict([1, 0], 0, [1, np.inf]), "infinity in column 1"),
        (lambda: plain.predict([np.nan], 0, [1]), "weights"),
        (lambda: plain.mistake_bound(GATE, 0), "margin"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_bound_holds_with_the_bias_column_and_a_true_margin():
    rows, y = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]]), np.array([-1, -1, -1, 1])
    line, w, mistakes = np.array([2, 2, -3]), np.zeros(3), 0
    for x, label in [*zip(rows, y, strict=True)] * 20:
        if label * (w @ x) <= 0:
            w, mistakes = w + label * x, mistakes + 1
    assert plain.fit(rows[:, :2], y)[:2] == (w[:2].tolist(), w[2])
    margin = min(y * (rows @ line)) / np.linalg.norm(line)
    assert (mistakes, round(plain.mistake_bound(rows, margin))) == (18, 51)
