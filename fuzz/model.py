"""Fuzz `perceptron.load`, and whatever it agrees to load, with atheris.

Build and run as for tokens.py. A zip's checksums would turn away nearly every changed byte, so
most inputs are instead a list of edits to a real model's JSON and arrays, which is then saved.
"""

import json
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["perceptron"]):
    import perceptron

FOLDER = tempfile.TemporaryDirectory()
PATH = Path(FOLDER.name, "model")
X = np.array([[1990, 0, 1], [2020, 2, 0], [2000, 0, 0], [2010, 3, 1]] * 3, float)
TEXTS = ["send it now", "café 中文", "it is late", "send more"] * 3
EVENT = {"clicks": 3, "country": "DE"}
# Widths stay small or impossible, as one that merely fits would use up the fuzzer's memory.
ODD_VALUES = [None, True, "", "x", [], {}, [0], [5, 1], [[1]], {"pairs": 1}, 0.5, 1e308, np.nan]
ODD_VALUES += [-1, 0, 1, 2, 3, 4, 5, 8, 255, 70_000, 2**40, 2**63, 10**400]
TYPES = ["u1", "i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">f8", ">i8", "?", "U1", "S1"]


def originals():
    events = perceptron.DictPerceptron(window=5)
    for label in "abc":
        events.learn_one({**EVENT, label: 1}, label)
    for model in (
        perceptron.Perceptron(probability=True).fit(X, [0, 1] * 6),
        perceptron.Perceptron(average=False).fit(X.astype("f4"), list("abc") * 4),
        perceptron.Perceptron(window=9).fit(X, list("abcdef") * 2),
        perceptron.TextClassifier().fit(TEXTS, [0, 1] * 6),
        perceptron.TextClassifier(probability=True).fit(TEXTS, list("abcd") * 3),
        events,
    ):
        model.save(PATH)
        with np.load(PATH) as archive:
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
        if choose.ConsumeBool():
            name = choose.PickValueInList(list(arrays))
            arrays[name] = edited(arrays[name], choose)
        else:
            node, key = choose.PickValueInList(list(places(meta)))
            node[key] = json.loads(json.dumps(choose.PickValueInList(ODD_VALUES)))
    with PATH.open("wb") as file:
        np.savez(file, meta=np.frombuffer(json.dumps(meta).encode(), np.uint8), **arrays)


def use(model):
    if isinstance(model, perceptron.TextClassifier):
        model.predict(TEXTS), model.decision_function(TEXTS), model.explain(TEXTS[1])
        model.top_features(model.classes_[0])
    elif isinstance(model, perceptron.DictPerceptron):
        model.learn_one({**EVENT, "new": 1}, model.predict_one(EVENT) or "new")
    else:
        rows = np.resize(X, (4, model.n_features_in_))
        model.predict(rows), model.coef_.sum()
        if model.probability:
            model.predict_proba(rows)
        model.partial_fit(rows, np.resize(model.classes_, 4))
    model.save(PATH)


def check(data: bytes) -> None:
    if data.startswith(b"PK"):
        PATH.write_bytes(data)
    else:
        write_edited(atheris.FuzzedDataProvider(data[:64]))
    with suppress(ValueError):  # the one way to refuse
        use(perceptron.load(PATH))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    ORIGINALS = list(originals())
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
