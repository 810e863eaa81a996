"""On Windows, NumPy 1 makes 32-bit integers unless it is told otherwise. This emulates that."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

import perceptron
from perceptron import DictPerceptron, Perceptron, TextClassifier, averaged, plain
from perceptron.table import TableClassifier
from perceptron.tagger import Tagger

# Each function that picks the default integer, and the place of its `dtype` argument.
MAKERS = {"arange": 3, "array": 1, "asarray": 1, "empty": 1, "zeros": 1, "ones": 1, "full": 2}
MAKERS |= {"fromiter": 1, "cumsum": 2}
X = np.random.default_rng(0).normal(size=(600, 3)) * [1, 100, 1] + [0, 2000, 0]
y = ((X[:, 0] > 0).astype(int) + (X[:, 2] > 0)).tolist()
TEXTS = [f"w{label} is v{row % 7}" for row, label in enumerate(y)]


def is_wide(source):
    """Whether it says itself that its integers have 64 bits, as Python's own do not."""
    if isinstance(source, list | tuple):
        return any(map(is_wide, source[:1]))
    return not isinstance(source, int | range) and getattr(source, "dtype", np.int64) == np.int64


def narrowed(make, place):
    def make_narrow(*args, **kwargs):
        made = make(*args, **kwargs)
        dtype = args[place] if len(args) > place else kwargs.get("dtype")
        inherited = make.__name__ in ("array", "asarray", "cumsum") and is_wide(args[0])
        if made.dtype == np.int64 and (dtype is int or (dtype is None and not inherited)):
            narrow = made.astype(np.int32)
            return narrow if (narrow == made).all() else made
        return made

    return make_narrow


def arrays():
    weights = np.arange(600) % 4
    fitted = Perceptron(probability=True, class_weight="balanced").fit(X, y, weights, (X, y))
    stream = Perceptron().partial_fit(sparse.csr_array(X), [2 - label for label in y])
    stream.learn_one(([0, 2], [1.0, 2.0]), -1)
    return fitted, stream, Perceptron(shuffle=False).fit(X, X > [0, 2000, 0])


def texts():
    several = [[label, row % 2 + 5] for row, label in enumerate(y)]
    return TextClassifier(probability=True).fit(TEXTS, y), TextClassifier().fit(TEXTS, several)


def table():
    return pa.table({"a": X[:, 0], "b": X[:, 2] > 0, "c": [t[-2:] for t in TEXTS], "d": TEXTS})


def tags():
    sentences = [text.split() for text in TEXTS]
    model = Tagger(max_iter=2).fit(sentences, [[f"B-{label}", "O", "O"] for label in y])
    return model.predict(sentences), model.explain(sentences[0], 0)


def variants():
    events, words = DictPerceptron(), perceptron.LightPreprocessor()
    for label in y:
        events.learn_one({"n": label, "tag": str(label)}, label)
    words.build_vocabulary(TEXTS)
    mean = averaged.fit([([0], [1.0]), ([1], [1.0])], [1, -1], n_features=2)[0]
    return dict(words.vocabulary), mean, events.coef_, plain.fit([[0], [1]], [-1, 1])


def answers(models, data, row, path):
    for model in models:
        model.save(path)
        model = perceptron.load(path)
        yield model.decision_function(data), model.predict_top(data, 2), model.explain(row)


JOBS = {
    "arrays": lambda path: list(answers(arrays(), X, X[0], path)),
    "texts": lambda path: list(answers(texts(), TEXTS, TEXTS[0], path)),
    "table": lambda path: list(
        answers([TableClassifier().fit(table(), y)], table(), table().to_pylist()[0], path)
    ),
    "tags": lambda path: tags(),
    "variants": lambda path: variants(),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_default_of_32_bits_changes_no_result(job, tmp_path, monkeypatch):
    expected = job(tmp_path / "model")
    with monkeypatch.context() as patch:
        for name, place in MAKERS.items():
            patch.setattr(np, name, narrowed(getattr(np, name), place))
        assert np.arange(3).dtype == np.array([1]).dtype == np.int32
        found = job(tmp_path / "model")
    np.testing.assert_equal(found, expected)
