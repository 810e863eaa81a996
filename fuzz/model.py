"""Fuzz `perceptron.load`, and whatever it agrees to load, with atheris.

Run as tokens.py is. A zip's checksums would turn away nearly every changed byte, so
most inputs are instead a list of edits to a real model's JSON and arrays, which is then saved.
"""

import json
import random
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
import pyarrow as pa

with atheris.instrument_imports(include=["perceptron"]):
    import perceptron
    from perceptron import table, tagger

FOLDER = tempfile.TemporaryDirectory()
PATH = Path(FOLDER.name, "model")
X = np.array([[1990, 0, 1], [2020, 2, 0], [2000, 0, 0], [2010, 3, 1]] * 3, float)
TEXTS = ["send it now", "café 中文", "it is late", "send more"] * 3
EVENT = {"clicks": 3, "country": "DE"}
SENTENCES = [["Ada", "Byron", "visits"], ["Paris"]]
FEATURES = [[{"size": len(token), "first": token[0]} for token in each] for each in SENTENCES]
# Widths stay small or impossible, as one that merely fits would use up the fuzzer's memory.
ODD_VALUES = [None, True, "", "x", [], {}, [0], [5, 1], [[1]], {"pairs": 1}, 0.5, 1e308, np.nan]
ODD_VALUES += [-1, 0, 1, 2, 3, 4, 5, 8, 255, 70_000, 2**40, 2**63, 10**400]
TYPES = ["u1", "i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">f8", ">i8", "?", "U1", "S1"]


def table_of(n_rows):
    """Every kind of column, and a label that needs a cross of two."""
    at = np.arange(n_rows)
    columns = {
        "size": pa.array(at * 37 % 101 / 7, mask=at % 9 == 0),
        "plan": np.array(["free", "pro", "team"])[at % 3],
        "member": at % 2 == 0,
        "joined": (at * 53 % 700 + 19_000).astype("M8[D]"),
        "price": [f"${i * 7 % 40}.50" for i in at],
        "note": [f"{TEXTS[i % 4]} w{i % 23} v{i % 29}" for i in at],
    }
    return pa.table(columns), (at % 3 == 0) ^ (at % 2 == 0)


def models():
    Perceptron, Text = perceptron.Perceptron, perceptron.TextClassifier
    yield Perceptron(probability=True, class_weight={0: 2}).fit(X, [0, 1] * 6)
    yield Perceptron(average=False, margin=1).fit(X.astype("f4"), list("abc") * 4)
    yield Perceptron(window=9).fit(X, list("abcdef") * 2)
    yield Perceptron().fit(X, X > 1)
    stream = Perceptron()
    for labels in "zy" * 6, "zyxa" * 3, "zyxa" * 3:  # classes that come late, and out of order
        stream.partial_fit(X, list(labels))
    yield stream
    for settings in {}, {"window": 5, "margin": 1}:
        events = perceptron.DictPerceptron(**settings)
        for label in "cab" * 8:
            events.learn_one({**EVENT, label: ord(label), ("pair", 1): 1}, label)
        yield events
    yield Text().fit(TEXTS, [0, 1] * 6)
    yield Text(probability=True).fit(TEXTS, list("abcd") * 3)
    yield Text().fit(TEXTS, [["a"], ["a", "b"], ["c"]] * 4)
    yield perceptron.TextVectorizer().fit(TEXTS)
    words = perceptron.LightPreprocessor(5)
    words.build_vocabulary(TEXTS)
    yield words
    frame, crossed = table_of(600)
    yield table.TableClassifier().fit(frame, crossed)
    yield table.TableClassifier().fit(frame, crossed + np.arange(600) % 2)
    yield tagger.Tagger(max_iter=2).fit(SENTENCES, [["B-PER", "I-PER", "O"], ["B-LOC"]])
    yield tagger.Tagger(max_iter=2).fit(SENTENCES, [["N", "N", "V"], ["N"]], features=FEATURES)


def originals():
    """Each model's entries, and those of the files that earlier releases saved."""
    for model in models():
        model.save(PATH)
        with np.load(PATH) as archive:
            yield dict(archive)
        use(perceptron.load(PATH))  # an unchanged model must get through without a ValueError
    for path in sorted(Path(__file__).parents[1].glob("tests/models/v1/*.npz")):
        with np.load(path) as archive:
            yield dict(archive)


def places(node):
    """Every container in some JSON, with each of its keys."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def edited(array, choose):
    size = array.size
    match choose.ConsumeIntInRange(0, 3):
        case 0 if size:
            raw = bytearray(array.tobytes())
            raw[choose.ConsumeIntInRange(0, len(raw) - 1)] = choose.ConsumeUInt(1)
            return np.frombuffer(raw, array.dtype).reshape(array.shape)
        case 1:
            return np.resize(array, choose.ConsumeIntInRange(0, 2 * size + 1))
        case 2:
            return array.reshape(choose.PickValueInList([(1, size), (size, 1), array.shape[::-1]]))
    with suppress(ValueError, SystemError):
        return array.astype(choose.PickValueInList(TYPES))
    return array


def write_edited(choose):
    arrays = dict(choose.PickValueInList(ORIGINALS))
    meta = json.loads(arrays.pop("meta").tobytes())
    while choose.remaining_bytes():
        if arrays and choose.ConsumeBool():
            name = choose.PickValueInList(list(arrays))
            arrays[name] = edited(arrays[name], choose)
        else:
            node, key = choose.PickValueInList(list(places(meta)))
            node[key] = json.loads(json.dumps(choose.PickValueInList(ODD_VALUES)))
    with PATH.open("wb") as file:
        np.savez(file, meta=np.frombuffer(json.dumps(meta).encode(), np.uint8), **arrays)


def use(model):
    match type(model).__name__:
        case "Perceptron":
            rows = np.resize(X, (4, model.n_features_in_))
            use_classifier(model, rows, rows[0])
            model.coef_.sum()
            if model.predict(rows).ndim == 1 and not model.probability:
                model.partial_fit(rows, np.resize(model.classes_, 4))
        case "DictPerceptron":
            model.decision_one(EVENT), dict(model.weights)
            model.learn_one({**EVENT, "new": 1}, model.predict_one(EVENT))
        case "TextClassifier":
            use_classifier(model, TEXTS, TEXTS[1])
            model.top_features(model.classes_[0])
        case "TableClassifier":
            use_classifier(model, TABLE, TABLE.to_pylist()[1])
            dict(model.importances_), dict(model.column_types_)
        case "Tagger":
            for features in None, FEATURES:
                with suppress(ValueError):  # a model takes only one of the two
                    model.predict(SENTENCES, features=features)
                    first = {"features": features and features[0]}
                    model.explain(SENTENCES[0], 1, **first), model.entities(SENTENCES[0], **first)
        case "TextVectorizer":
            model.transform(TEXTS).check_format(), model.get_feature_names_out()
        case "LightPreprocessor":
            model.text_to_sparse(TEXTS[0]), dict(model.vocabulary)
    model.save(PATH)


def use_classifier(model, rows, row):
    model.decision_function(rows), model.predict_top(rows, 2), model.explain(row)
    if np.ndim(model.predict(rows)[0]) == 0:
        model.predict_one(row)
    if hasattr(model, "predict_proba"):
        model.predict_proba(rows)


def check(data: bytes) -> None:
    if data.startswith(b"PK"):
        PATH.write_bytes(data)
    else:
        # Half the inputs only seed the edits, so that a short run reaches every kind of model.
        edits = random.Random(data).randbytes(4 + min(len(data), 12))
        write_edited(atheris.FuzzedDataProvider(edits if len(data) % 2 else data[:64]))
    with suppress(ValueError):  # the one way to refuse
        use(perceptron.load(PATH))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    TABLE = table_of(12)[0]
    ORIGINALS = list(originals())
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
