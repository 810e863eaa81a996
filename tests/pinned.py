"""Models whose trained bits must never change, and the calls that show what a model answers.

`models/hashes.json` and `models/v1/` were written from these by release 0.1.0.
"""

import hashlib
import warnings
from itertools import product

import numpy as np
import oracles

import perceptron

TEXTS = [f"{verb} the {thing}" for verb in ("Send", "Fix", "Café") for thing in ("plan", "list")]
TEXTS += [f"The {thing} is {state}!" for state in ("late", "新") for thing in ("plan", "list", "é")]
TOPICS = ["do"] * 6 + ["late"] * 3 + ["new"] * 3
RULES = {
    "margin": {"margin": 2.0},
    "last": {"margin": 2.0, "average": False},
    "textbook": {"margin": 0, "intercept_scaling": 1, "shuffle": False},
    "window": {"margin": 0.5, "window": 3},
    "weighted": {"margin": 2.0, "class_weight": "balanced"},
}


def data(n_classes, n_rows=300):
    """Made by arithmetic on integers, so that no library's random numbers are relied on."""
    cells = (np.arange(n_rows * 21, dtype=np.int64) ** 2 % 1009).reshape(n_rows, 21)
    X = np.where(cells % 2, 0, cells - 504) / 97
    X[40] *= 100
    return X, (cells[:, :3].sum(axis=1) // 300) % n_classes


def digest(*arrays):
    raw = b"".join(np.ascontiguousarray(array).tobytes() for array in arrays)
    return hashlib.sha256(raw).hexdigest()[:16]


def hashes():
    found = {}
    for rule, layout, dtype, k in product(RULES, oracles.LAYOUTS, ("f4", "f8"), (2, 7)):
        X, y = data(k, 1100)
        X = oracles.LAYOUTS[layout](X.astype(dtype))
        model = perceptron.Perceptron(max_iter=3, standardize=False, **RULES[rule]).fit(X, y)
        answers = model.coef_, model.intercept_, model.decision_function(X)
        found[f"{rule} {layout} {dtype} {k}"] = digest(*answers)
    X, y = data(2)
    with warnings.catch_warnings(action="ignore"):
        found["plain"] = digest(*perceptron.plain.fit(X, 2 * y - 1)[:2])
    light = perceptron.LightPerceptron(21)
    light.train(list(zip(X, y, strict=True)), is_sparse=False)
    found["light"] = digest(light.weights, light.bias)
    by_hand = perceptron.AveragedPerceptron(21)
    for row, label in zip(oracles.pairs(X), y, strict=True):
        by_hand.update(*row, 2 * label - 1)
    found["averaged"] = digest(by_hand.averaged())
    return found


def events(n_rows):
    X, y = data(3, n_rows)
    return [({"a": x[0], 7: x[1], "kind": str(x[2] > 0)}, y[i]) for i, x in enumerate(X)]


def learn_on(model):
    """Train a stored model further, where it can be."""
    X, y = data(3)
    if isinstance(model, perceptron.DictPerceptron):
        for event, label in events(100):
            model.learn_one(event, label)
    elif isinstance(model, perceptron.Perceptron) and not model.probability:
        for x, label in zip(X + 9 * (model.standardize is True), y, strict=True):
            model.learn_one(x, label)
    elif isinstance(model, perceptron.AveragedPerceptron):
        model.update([3], [2.0], -1)
    return model


def answers(model):
    """What a model of any public class says, as a list of numbers."""
    X, _ = data(3, 41)
    match model:
        case perceptron.Perceptron() if model.probability:
            found = model.predict_proba(X)
        case perceptron.Perceptron():
            found = model.decision_function(X)
        case perceptron.DictPerceptron():
            found = [model.decision_one(event) for event, _ in events(41)]
        case perceptron.TextClassifier():
            found = [model.decision_function(TEXTS), model.predict_proba(TEXTS)]
        case perceptron.TextVectorizer():
            found = model.transform(TEXTS[::5]).toarray()
        case perceptron.LightPreprocessor():
            found = [*model.text_to_sparse(" ".join(TEXTS[::5])), model.max_vocab_size]
        case perceptron.LightPerceptron():
            found = [*model.weights, model.bias, model.converged]
        case perceptron.AveragedPerceptron():
            found = [model.weights, model.averaged()]
        case perceptron.CsrPerceptron():
            found = model.fit([0], [], [], [], epochs=0)
    return np.ravel(found).astype(float).tolist()
