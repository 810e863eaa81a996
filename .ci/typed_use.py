"""User code that calls every public method. It must pass `mypy --strict`, and it runs.

`assert_type` fails the check if a result is `Any`. Run as a program, this file also fails if a
public method or property is not named in it.
"""

import re
import tempfile
from pathlib import Path
from typing import Any, assert_type

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import perceptron
import perceptron.dask
import perceptron.river
from perceptron import (
    AveragedPerceptron,
    CsrPerceptron,
    DictPerceptron,
    LightPerceptron,
    LightPreprocessor,
    Perceptron,
    TextClassifier,
    TextVectorizer,
    averaged,
    load,
    load_svmlight,
    plain,
)
from perceptron.table import TableClassifier
from perceptron.tagger import Tagger

Floats = NDArray[np.float64]
Reasons = list[tuple[str, float]]
X, y = np.array([[0.0, 1], [1, 0], [0, 2], [2, 0]] * 5), [0, 1] * 10
TEXTS = ["send it now", "it is late"] * 10


def arrays(path: Path) -> NDArray[Any]:
    model = Perceptron(class_weight={1: 2}).fit(X, y, np.ones(20), validation=(X, y))
    fitted(model)
    assert_type(model.partial_fit(X, y, classes=[0, 1]), Perceptron)
    model.learn_one(X[0], 0, weight=2)
    print(model.predict_one(X[0]), model.decision_one(X[0]))
    assert_type(model.predict_proba(X), Floats)
    assert_type(model.predict_log_proba(X), Floats)
    assert_type(model.predict_proba_one(X[0]), Floats)
    assert_type(model.decision_function(X), NDArray[Any])
    assert_type(model.predict(X), NDArray[Any])
    assert_type(model.explain(X[0], top=1, label=1), list[tuple[Any, float]])
    assert_type(model.coef_, NDArray[Any])
    assert_type(model.n_features_in_, int)
    assert_type(model.set_params(n_jobs=2), Perceptron).save(path)
    assert_type(load(path, Perceptron), Perceptron)
    assert_type(load(path).score(X, y), float)
    loaded: Perceptron = load(path)
    assert_type(loaded.metadata, dict[str, Any])
    return load(path).predict(X)


def fitted(model: Perceptron | TextClassifier | TableClassifier) -> None:
    assert_type(model.classes_, NDArray[Any])
    assert_type(model.intercept_, NDArray[Any])
    assert_type((model.n_iter_, model.best_iter_, model.converged_), tuple[int, int, bool])
    assert_type((model.mistakes_, model.validation_scores_), tuple[list[int], list[float]])
    assert_type(model.get_params(), dict[str, Any])


def with_scikit_learn(model: Perceptron) -> object:
    model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
    return assert_type(model.set_partial_fit_request(), Perceptron).get_metadata_routing()


def events() -> None:
    model = DictPerceptron()
    for label in y:
        model.learn_one({"clicks": label, "country": "DE"}, label)
    print(model.predict_one({"clicks": 1}), model.decision_one({}), model.weights["clicks"])
    assert_type(model.predict_proba_one({"clicks": 1}), dict[Any, float])
    assert_type(len(model.feature_names_), int)
    in_river = perceptron.river.Classifier()
    in_river.learn_one({"clicks": 1}, True, w=2)
    assert_type(in_river.predict_proba_one({"clicks": 1}), dict[Any, float])
    print(in_river.predict_one({"clicks": 1}))


def texts() -> None:
    model = TextClassifier(probability=True).fit(TEXTS, y, validation=(TEXTS, y))
    fitted(model)
    print(model.predict(TEXTS), model.predict_one("send"))
    assert_type(model.predict_proba(TEXTS), Floats)
    assert_type(model.predict_proba_one("send"), Floats)
    assert_type(model.decision_function(TEXTS), NDArray[np.float32])
    assert_type(model.predict_top(TEXTS, k=2), tuple[NDArray[Any], NDArray[Any]])
    assert_type(model.score(TEXTS, y), float)
    assert_type(model.explain("send it") + model.top_features(1, top=3), Reasons)
    vectorizer = TextVectorizer(word_ngrams=(1, 2))
    assert_type(vectorizer.fit_transform(TEXTS).toarray().dtype, np.dtype[np.float32])
    assert_type(vectorizer.fit(TEXTS).transform(TEXTS).nnz, int)
    assert_type(vectorizer.get_feature_names_out(), NDArray[np.object_])


def tables() -> None:
    table, row = pa.table({"plan": ["free", "pro"] * 10}), {"plan": "pro"}
    model = TableClassifier(column_types={"plan": "category"}).fit(table, y, validation=(table, y))
    fitted(model)
    print(model.predict_one(row), model.plot("plan"))
    assert_type(model.predict(table), NDArray[Any])
    assert_type(model.predict_proba(table), Floats)
    assert_type(model.predict_proba_one(row), Floats)
    assert_type(model.explain(row), Reasons)
    assert_type((model.column_types_, model.importances_), tuple[dict[str, str], dict[str, float]])
    assert_type(model.feature_names_in_, NDArray[np.object_])


def tags(path: Path) -> None:
    sentences, truth = [["Ada", "visits", "Paris"]], [["B-PER", "O", "B-LOC"]]
    Tagger().fit(sentences, truth).save(path)
    model = load(path, Tagger)
    assert_type(model.predict(sentences), list[list[Any]])
    assert_type(model.predict_one(sentences[0]), list[Any])
    assert_type(model.tag_sents(sentences)[0] + model.tag(sentences[0]), list[tuple[Any, Any]])
    assert_type(model.entities(sentences[0]), list[tuple[int, int, str]])
    assert_type(model.explain(sentences[0], 0), Reasons)
    assert_type((model.score(sentences, truth), model.scheme_), tuple[float, str | None])


def variants() -> None:
    weights, bias, _ = assert_type(plain.fit(X, [-1, 1] * 10), tuple[list[float], float, int])
    assert_type(plain.predict(weights, bias, [0, 1]), int)
    assert_type(plain.mistake_bound(X, margin=0.5), float)
    assert_type(averaged.fit([([0], [1.0])], [1], n_features=2), tuple[Floats, list[int]])
    assert_type(CsrPerceptron(2).fit([0, 1], [0], [1.0], [1]), Floats)
    model = AveragedPerceptron(n_features=2)
    model.update([0], [1.0], +1)
    assert_type((model.score([0], [1.0]), model.n_features), tuple[float, int])
    assert_type((model.weights, model.averaged()), tuple[Floats, Floats])
    words = LightPreprocessor(max_vocab_size=9)
    words.build_vocabulary(TEXTS)
    light = LightPerceptron(words.get_vocab_size())
    light.train(zip(map(words.text_to_sparse, TEXTS), y, strict=True))
    assert_type(light.predict_sparse([words.vocabulary["send"]], light.input_size), int)
    assert_type((light.predict_dense([1, 0]), light.bias, light.converged), tuple[int, float, bool])


def files_and_clusters(path: Path, frame: Any) -> object:
    rows, labels = load_svmlight(path, n_features=2)
    assert_type(Perceptron().fit(rows, labels).score(rows, labels), float)
    model = assert_type(perceptron.dask.fit(Perceptron(), frame, "label", n_shards=2), Perceptron)
    return perceptron.dask.predict(model, frame.drop(columns="label"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        arrays(Path(folder, "model"))
        tags(Path(folder, "model"))
    for use in events, texts, tables, variants:
        use()
    named = set(re.findall(r"\w+", Path(__file__).read_text(encoding="utf-8")))
    for name in named & {*perceptron.__all__, "TableClassifier", "Tagger"}:
        if isinstance(public := getattr(perceptron, name), type):
            missing = {each for each in dir(public) if each[0] != "_"} - named
            assert not missing, f"this file does not use {missing} of {name}"
