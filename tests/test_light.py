import numpy as np
import oracles
import pytest

from perceptron import LightPerceptron, LightPreprocessor


def ones_and_zeros(noise):
    rng = np.random.default_rng(1)
    X = (rng.random((80, 30)) < 0.3).astype(float)
    return X, ((X @ rng.normal(size=30) > 0) ^ (rng.random(80) < noise)).astype(int)


@pytest.mark.parametrize("is_sparse", [True, False])
def test_training_matches_the_oracle(every_build, is_sparse):
    X, y = ones_and_zeros(noise=0.3)
    rows = [np.flatnonzero(x)[::-1].tolist() * 2 for x in X] if is_sparse else X.tolist()
    model = LightPerceptron(30, learning_rate=0.5)
    model.train(zip(rows, y, strict=True), is_sparse, max_epochs=7)
    w, b = oracles.light(X, y, 7)
    assert (model.weights.tolist(), model.bias, model.converged) == ((w / 2).tolist(), b / 2, False)


@pytest.mark.parametrize("rate", [0.1, 0.3, 1e-9])
def test_a_converged_model_gets_its_training_set_right(rate):
    X, y = ones_and_zeros(noise=0)
    model = LightPerceptron(30, rate)
    model.train([(np.flatnonzero(x), label) for x, label in zip(X, y, strict=True)], max_epochs=999)
    assert model.converged
    assert [model.predict_dense(x) for x in X] == y.tolist()
    assert [model.predict_sparse(np.flatnonzero(x)[::-1], 30) for x in X] == y.tolist()


def test_rows_may_be_narrower_than_the_model():
    model = LightPerceptron(input_size=50)
    model.train([([1, 0, 1], 1), ([0, 1, 0], 0)], is_sparse=False)
    assert (model.predict_dense([1]), model.predict_sparse({1}, total_size=2)) == (1, 0)


def test_training_starts_from_zero_and_takes_empty_input():
    model = LightPerceptron(3)
    model.train([([0], 1), ([], 0)])
    assert model.predict_sparse([], 3) == model.predict_dense([]) == 0
    model.train([])
    assert (model.weights.tolist(), model.bias) == ([0, 0, 0], 0)


def test_weights_and_bias_are_read_only():
    model = LightPerceptron(3)
    with pytest.raises(ValueError, match="read-only"):
        model.weights[0] = 1
    with pytest.raises(AttributeError):
        model.bias = 1


def test_it_pairs_with_the_preprocessor():
    texts, words, model = (
        ["Restart the server", "The server is up"],
        LightPreprocessor(),
        LightPerceptron(99),
    )
    words.build_vocabulary(texts)
    model.train([(words.text_to_sparse(texts[0]), 1), (words.text_to_sparse(texts[1]), 0)])
    assert model.predict_sparse(words.text_to_sparse("restart it"), words.get_vocab_size()) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.train([([0], 1), ([3], 0)]), "row 1 has column 3"),
        (lambda m: m.train([([0], -1)]), "0 or 1"),
        (lambda m: m.train([([0], 1), [0]]), "row 1 is not a"),
        (lambda m: m.train([([0.5], 1)]), "row 0 .* integers"),
        (lambda m: m.train([([0, 0, 0, 1], 1)], is_sparse=False), "more than input_size=3"),
        (lambda m: m.train([([0, 1], 1), ([1], 0)], is_sparse=False), "row 1"),
        (lambda m: m.predict_sparse([0], 4), "more than input_size=3"),
        (lambda m: m.predict_sparse([2], 2), "column 2"),
        (lambda m: m.predict_dense([0] * 4), "more than input_size=3"),
        (lambda m: m.predict_dense([np.nan]), "NaN"),
    ],
)
def test_bad_input_is_named_and_leaves_the_model_alone(call, message):
    model = LightPerceptron(3)
    model.train([([1], 1)])
    with pytest.raises(ValueError, match=message):
        call(model)
    assert model.weights.tolist() == [0, 0.1, 0]


def test_dense_rows_taken_for_indices_get_a_warning():
    gate = [([0, 0], 0), ([0, 1], 0), ([1, 0], 0), ([1, 1], 1)]
    model, as_indices = LightPerceptron(2), LightPerceptron(2)
    with pytest.warns(UserWarning, match="look dense.*is_sparse=False"):
        model.train(gate)
    as_indices.train([(set(row), label) for row, label in gate])
    assert (model.weights.tolist(), model.bias) == (as_indices.weights.tolist(), as_indices.bias)
    for indices in [([0], 0), ([1], 1)], [([0, 1], 1)], [([], 0)], []:
        model.train(indices)  # a warning would fail the test
