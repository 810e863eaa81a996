import numpy as np
import pytest
from oracles import make_data
from river import linear_model, optim

from perceptron import DictPerceptron, Perceptron


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "settings", [{}, {"window": 20}, {"average": False, "class_weight": {0: 2}}]
)
def test_it_learns_what_perceptron_learns(n_classes, settings):
    X, y = make_data(200, 70, n_classes, density=0.1)
    events = [{f"f{j}": x[j] for j in np.flatnonzero(x)} for x in X]
    named, numbered = DictPerceptron(**settings), Perceptron(**settings)
    for event, x, label in zip(events, X, y, strict=True):
        named.learn_one(event, label)
        numbered.learn_one(x, label)
        np.testing.assert_allclose(named.decision_one(event), numbered.decision_one(x), atol=1e-9)
    columns = [int(name[1:]) for name in named.feature_names_]
    np.testing.assert_allclose(named.coef_, numbered.coef_[:, columns], atol=1e-9)
    assert [named.predict_one(event) for event in events] == numbered.predict(X).tolist()


def test_strings_are_features_and_weights_are_read_by_name():
    model = DictPerceptron(average=False, margin=2, standardize=False)
    assert model.predict_one({"a": 1}) is model.decision_one({"a": 1}) is None
    model.learn_one({"clicks": 3, "country": "DE", np.int64(7): True, "country=DE": 1}, "no")
    assert dict(model.weights) == {"clicks": -3, "country=DE": -2, 7: -1}
    model.learn_one({"x": 1}, "yes")
    model.learn_one({"z": 1}, "maybe")
    assert model.weights["clicks"] == {"maybe": 0, "no": 1.5, "yes": -1.5}


def test_many_names_of_both_types_keep_their_own_weights():
    names = [*range(-3, 500), 2**61 - 1, 2**64, 2**64 + 1, *map(str, range(500))]
    model = DictPerceptron(average=False, margin=1e6, standardize=False)
    for size, name in enumerate(names):
        model.learn_one({name: 1 + size / 2048}, 0)
        with pytest.raises(ValueError, match="continuous"):
            model.learn_one({f"refused {size}": 1, name: 1}, 0.5)
    assert dict(model.weights) == {name: -1 - size / 2048 for size, name in enumerate(names)}


def test_only_learning_adds_names_and_only_up_to_the_limit():
    model = DictPerceptron(max_features=3)
    model.learn_one({"a": 1, "b": 1}, 0)
    assert model.decision_one({"a": 1, "new": 9}) == model.decision_one({"a": 1})
    model.learn_one({"weightless": 1}, 5, weight=0)
    with pytest.warns(UserWarning, match="max_features=3"):
        model.learn_one({"c": 1, "d": 1}, 1)
    model.learn_one({"e": 1}, 1)
    assert (list(model.weights), model.classes_.tolist()) == (["a", "b", "c"], [0, 1])


@pytest.mark.parametrize(
    ("event", "label", "message"),
    [
        ({"new": "x", "b": float("inf")}, 1, "'b' is inf"),
        ({"new": 1, "b": {}}, 1, "'b' is"),
        ({"new": 1, "b": [0.5]}, 1, "'b' is"),
        ({"new": 1, 1.5: 1}, 1, "string or an integer"),
        ({"new": 1}, 0.5, "continuous"),
        ([1, 2], 1, "dict of features"),
    ],
)
def test_a_refused_event_adds_nothing(event, label, message):
    model = DictPerceptron(margin=2, standardize=False)
    model.learn_one({"a": 1}, 0)
    with pytest.raises((ValueError, TypeError), match=message):
        model.learn_one(event, label)
    assert (dict(model.weights), model.classes_.tolist()) == ({"a": -1}, [0])


def test_it_follows_drift_as_well_as_river():
    rng = np.random.default_rng(0)
    effects = rng.normal(size=(6, 8))
    values = rng.integers(8, size=(16_000, 6))
    labels = (effects[np.arange(6), values].sum(axis=1) > 0) ^ (rng.random(16_000) < 0.05)
    labels[8000:] ^= True
    events = [{f"{field}={value}": 1.0 for field, value in enumerate(row)} for row in values]

    def accuracy_after_the_flip(model):
        right = []
        for event, label in zip(events, labels.tolist(), strict=True):
            right.append(model.predict_one(event) == label)
            model.learn_one(event, label)
        return np.mean(right[10_000:])

    peers = [linear_model.LogisticRegression(optim.SGD(rate)) for rate in (0.01, 0.1)]
    peers += [
        linear_model.PAClassifier(C=0.01),
        linear_model.ALMAClassifier(),
        linear_model.Perceptron(),
    ]
    best = max(map(accuracy_after_the_flip, peers))
    assert accuracy_after_the_flip(DictPerceptron(window=500)) > best - 0.01
    assert accuracy_after_the_flip(DictPerceptron()) > best - 0.01
