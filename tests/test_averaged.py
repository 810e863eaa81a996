import numpy as np
import oracles
import pytest

from perceptron import AveragedPerceptron, CsrPerceptron, averaged


def test_the_average_includes_the_last_weights():
    weights, history = averaged.fit([([0], [1.0])], [1], n_features=1)
    assert (weights.tolist(), history) == ([1.0], [1, 0])


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("as_lists", [False, True])
def test_fit_matches_the_oracle(every_build, noise, as_lists):
    X, y = oracles.make_data(noise=noise)
    rows = [(i.tolist(), v.tolist()) if as_lists else (i, v) for i, v in oracles.pairs(X)]
    expected, history = oracles.Averaged(21).fit(X, 2 * y - 1, 30, seed=3)
    weights, found = averaged.fit(rows, 2 * y - 1, 21, epochs=30, seed=3)
    assert found == history
    np.testing.assert_allclose(weights, expected, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", ["csr32", "csr64", "mixed", "repeats"])
def test_csr_fits_carry_on_like_the_oracle(every_build, layout, dtype):
    model, oracle = CsrPerceptron(21), oracles.Averaged(21)
    for seed in range(3):
        X, y = oracles.make_data(seed=seed)
        matrix = oracles.LAYOUTS[layout](X.astype(dtype))
        found = model.fit(matrix.indptr, matrix.indices, matrix.data, 2 * y - 1, 4, seed)
        assert found.dtype == np.float64
        np.testing.assert_allclose(found, oracle.fit(X, 2 * y - 1, 4, seed)[0], atol=1e-12)


def test_updates_by_hand_average_whole_vectors(every_build):
    X, y = oracles.make_data(30)
    model = AveragedPerceptron(n_features=21)
    assert not model.averaged().any()
    for row, sign in zip(oracles.pairs(X), 2 * y - 1, strict=True):
        model.update(*row, sign)
    kept = np.cumsum((2 * y - 1)[:, None] * X, axis=0)
    np.testing.assert_array_equal(model.weights, kept[-1])
    np.testing.assert_allclose(model.averaged(), kept.mean(axis=0), atol=1e-12)
    assert model.score(*oracles.pairs(X)[3]) == kept[-1] @ X[3]


def test_repeated_columns_add_up():
    model = AveragedPerceptron(3)
    model.update([2, 0, 2], [1, 1, 1], 1)
    assert model.averaged().tolist() == [1, 0, 2]
    assert model.score([], []) == 0


def test_a_write_to_the_weights_takes_effect():
    model = AveragedPerceptron(2)
    model.update([0], [1], 1)
    model.weights *= 2
    model.weights[1] = 5
    assert model.score([0, 1], [1, 1]) == 7
    assert model.averaged().tolist() == [2, 5]


@pytest.mark.parametrize(
    ("indptr", "indices", "values", "labels", "message"),
    [
        ([0, 1, 2], [0, -1], [1, 1], [1, -1], "row 1 has column -1"),
        ([0, 1, 2], [0, 3], [1, 1], [1, -1], "row 1 has column 3"),
        ([0, 2, 1], [0, 1], [1, 1], [1, -1], "row 1 runs from 2 to 1"),
        ([0, 1, 9], [0, 1], [1, 1], [1, -1], "row 1 runs from 1 to 9"),
        ([0, 1, 2], [0, 1], [1, np.inf], [1, -1], "row 1 has infinity"),
        ([0, 1, 2], [0, 1], [1], [1, -1], "2 indices but 1 values"),
        ([0, 1, 2], [0, 1.5], [1, 1], [1, -1], "must be integers"),
        ([0, 1, 2], [0, 1], [1, 1], [1, 0], "row 1 has 0"),
    ],
)
def test_a_refused_fit_names_the_row_and_changes_nothing(indptr, indices, values, labels, message):
    model = CsrPerceptron(3)
    with pytest.raises(ValueError, match=message):
        model.fit(indptr, indices, values, labels)
    assert not model.fit([0], [], [], []).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: AveragedPerceptron(0), "n_features"),
        (lambda: AveragedPerceptron(10**15), "GiB"),
        (lambda: AveragedPerceptron(2).update([0], [1], 0), r"-1 or \+1"),
        (lambda: AveragedPerceptron(2).update([2], [1], 1), "column 2"),
        (lambda: AveragedPerceptron(2).score([-1], [1]), "column -1"),
        (lambda: averaged.fit([([0], [1]), ([0, 1], [1])], [1, 1], 2), "row 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
