"""Every public entry takes a spoiled argument or refuses it, and never leaves its arrays.

A stray read or write shows as a crash at best, so CI also runs these under the sanitizers.
"""

import copy
import inspect
from contextlib import suppress

import numpy as np
import pytest
from damage import PARTS, damaged, damaged_array
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import perceptron
from perceptron import TextClassifier, TextVectorizer, averaged, plain

pytestmark = pytest.mark.filterwarnings(
    "ignore:the rows look dense",
    "ignore::perceptron.ConvergenceWarning",
    "ignore:A column-vector y",
    "ignore:.*converting a masked element to nan",
    "ignore:overflow encountered in cast",
    "ignore::numpy.exceptions.ComplexWarning",
)

X = np.array([[1, 0, 2, 0], [0, 3, 0, 1], [2, 0, 1, 1], [0, 1, 0, 0], [1, 1, 4, 0], [0, 0, 0, 2.0]])
CSR = sparse.csr_array(X)
SIGNS, CLASSES = np.array([1, -1] * 3), np.array([0, 1, 2] * 2)
PAIRS = [(np.flatnonzero(row), row[row != 0]) for row in X]
TEXTS = ["open the door", "a fine day", "shut the door", "今天很好", "open it 🙂", "a day"]
WORDS, TAGS = [["in", "New", "York"], ["今天", "🙂"]], [["O", "B-LOC", "I-LOC"], ["B-DAY", "O"]]
MATRICES = [X, X.astype(np.float32), X.tolist(), *(CSR.asformat(kind) for kind in PARTS)]

# Good values for each argument, by its name. An entry is tried if it takes one of them.
GOOD = {
    "X": MATRICES,
    "x": [X[0], X[0].tolist(), PAIRS[0], ([0, 2], [1.0, 2.0])],
    "y": [SIGNS, SIGNS.tolist()],
    "labels": [SIGNS],
    "label": [1],
    "classes": [SIGNS[:2]],
    "sample_weight": [np.ones(6)],
    "weight": [1.0],
    "validation": [(X, SIGNS), (CSR, SIGNS)],
    "weights": [np.ones(4)],
    "bias": [0.5],
    "indptr": [CSR.indptr],
    "indices": [CSR.indices, CSR.indices.tolist()],
    "values": [CSR.data, CSR.data.tolist()],
    "rows": [PAIRS, [(indices.tolist(), values.tolist()) for indices, values in PAIRS]],
    "training_data": [[([0, 2], 1), (np.array([3, 1, 3]), 0)], [(X[0], 1), ([0, 1, 0, 0], 0)]],
    "active_indices": [[2, 0, 2], np.array([0, 3])],
    "total_size": [4],
    "input_vector": [X[0], X[0].tolist()],
    "texts": [TEXTS, np.array(TEXTS, dtype=object)],
    "text": TEXTS[:1],
    "row": [X[0], X[0].tolist()],
    "tokens": [WORDS[0]],
    "sentences": [WORDS],
    "tags": [TAGS],
}
SETTINGS = {"n_features": [4], "margin": [0.5], "position": [1], "is_sparse": [True, False]}


def trained():
    events, words = perceptron.DictPerceptron(), perceptron.LightPreprocessor()
    events.learn_one({"a": 1.0, "b": "c"}, 1)
    events.learn_one({"a": -1.0, 7: 2}, -1)
    words.build_vocabulary(TEXTS)
    return {
        "unfitted": perceptron.Perceptron(max_iter=2),
        "binary": perceptron.Perceptron(max_iter=2).fit(X, SIGNS),
        "standardized": perceptron.Perceptron(max_iter=2, standardize=True).fit(
            X.astype(np.float32) + np.float32([9, 0, 0, 0]), CLASSES
        ),
        "calibrated": perceptron.Perceptron(max_iter=2, probability=True).fit(X, SIGNS),
        "dict": events,
        "averaged": perceptron.AveragedPerceptron(4),
        "csr": perceptron.CsrPerceptron(4),
        "light": perceptron.LightPerceptron(4),
        "preprocessor": words,
        "text": TextClassifier(max_iter=2, probability=True).fit(TEXTS, SIGNS),
        "table": perceptron.TableClassifier(max_iter=2).fit(X, SIGNS),
        "tagger": perceptron.Tagger(max_iter=2).fit(WORDS, TAGS),
        "vectorizer": TextVectorizer().fit(TEXTS),
    }


def entries(owner):
    """The names of the public functions of a model or module that take data."""
    return [
        name
        for name in dir(owner)
        if not name.startswith("_")
        and inspect.isroutine(function := getattr(owner, name, None))
        and (not inspect.ismodule(owner) or function.__module__ == owner.__name__)
        and GOOD.keys() & inspect.signature(function).parameters.keys()
    ]


def good_values(owner, entry):
    good = GOOD | SETTINGS
    if entry == "learn_one":
        good["y"] = [1]
    if isinstance(owner, perceptron.DictPerceptron):
        good["x"] = [{"a": 1.0, "b": "c", 7: 2}]
    if isinstance(owner, TextClassifier):
        good.update(X=[TEXTS], validation=[(TEXTS, SIGNS)])
    if isinstance(owner, perceptron.Tagger):
        good["validation"] = [(WORDS, TAGS)]
    names = inspect.signature(getattr(owner, entry)).parameters
    return {name: good[name] for name in names if name in good}


def fresh(kind):
    return MODULES.get(kind) or copy.deepcopy(MODELS[kind])


MODELS = trained()
MODULES = {module.__name__: module for module in (plain, averaged)}
ENTRIES = [
    (kind, entry)
    for kind, owner in (MODELS | MODULES).items()
    for entry in entries(owner)
    if (kind != "unfitted" or entry in ("partial_fit", "learn_one"))
    and (kind != "binary" or entry in ("predict", "predict_one", "learn_one"))
    and entry != "plot"
    and (kind != "calibrated" or entry in ("fit", "predict_proba", "predict_proba_one"))
]


def test_every_public_model_is_tried():
    public = [getattr(perceptron, name) for name in perceptron.__all__]
    classes = {item for item in public if inspect.isclass(item) and not issubclass(item, Exception)}
    assert classes == {type(model) for model in MODELS.values()}


def call(owner, entry, arguments):
    result = getattr(owner, entry)(**arguments)
    for found in (result, getattr(owner, "coef_", None), getattr(owner, "weights", None)):
        if isinstance(found, float | np.ndarray) and np.asarray(found).dtype.kind == "f":
            assert np.isfinite(found).all()


@pytest.mark.parametrize(("kind", "entry"), ENTRIES)
def test_the_unspoiled_arguments_are_taken(kind, entry):
    owner = fresh(kind)
    call(owner, entry, {name: good[0] for name, good in good_values(owner, entry).items()})


@pytest.mark.parametrize(("kind", "entry"), ENTRIES)
@given(data=st.data())
def test_a_spoiled_argument_is_taken_or_refused_without_harm(kind, entry, data):
    owner = fresh(kind)
    arguments = {
        name: data.draw(st.sampled_from(good)) for name, good in good_values(owner, entry).items()
    }
    name = data.draw(st.sampled_from([name for name in arguments if name not in SETTINGS]))
    arguments[name] = data.draw(damaged(arguments[name]), label=name)
    before = learned(owner)
    try:
        call(owner, entry, arguments)
    except IndexError as error:
        assert "position 1 is outside" in str(error)
    except (TypeError, ValueError, OverflowError):
        assert learned(owner) == before


def learned(owner):
    found = getattr(owner, "coef_", getattr(owner, "weights", None))
    return np.asarray(found).tolist(), np.asarray(getattr(owner, "classes_", None)).tolist()


@pytest.mark.parametrize("kind", ["standardized", "calibrated", "dict", "text", "table", "tagger"])
@given(data=st.data())
def test_a_file_with_a_spoiled_array_works_or_is_refused(tmp_path_factory, kind, data):
    path = tmp_path_factory.getbasetemp() / "spoiled.npz"
    MODELS[kind].save(path)
    with np.load(path) as archive:
        arrays = dict(archive)
    name = data.draw(st.sampled_from(sorted(arrays.keys() - {"meta"})))
    array = arrays[name] if arrays[name].size else np.zeros(1, arrays[name].dtype)
    np.savez(path, **{**arrays, name: data.draw(damaged_array(array), label=name)})
    try:
        model = perceptron.load(path)
    except ValueError as error:
        assert str(path) in str(error)
        return
    for entry in sorted(set(entries(model)) - {"fit", "plot"}):
        arguments = {name: good[0] for name, good in good_values(model, entry).items()}
        with suppress(ValueError), np.errstate(all="ignore"):  # its weights may be absurd
            getattr(model, entry)(**arguments)
