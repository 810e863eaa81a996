import json
from pathlib import Path

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import perceptron
from perceptron import TextClassifier

TEXTS = ["Open the door", "Shut it, please!", "打开门", "It is open", "The café is shut", "🙂"]
LABELS = ["action", "action", "action", "other", "other", "mood"]
VERSION_1 = Path(__file__).parents[2] / "models" / "text-v1.npz"


def rewritten(path, change):
    with np.load(VERSION_1) as archive:
        arrays = dict(archive)
    meta = json.loads(arrays.pop("meta").tobytes())
    change(meta["state"], arrays)
    np.savez(path, meta=np.frombuffer(json.dumps(meta).encode(), np.uint8), **arrays)
    return path


@pytest.mark.parametrize("labels", [LABELS, [True, True, True, False, False, False]])
@pytest.mark.parametrize("settings", [{}, {"word_ngrams": None}, {"char_ngrams": None}])
def test_a_loaded_model_gives_the_same_bits(tmp_path, labels, settings):
    model = TextClassifier(probability=True, **settings).fit(TEXTS, labels)
    model.save(tmp_path / "model")
    joblib.dump(model, tmp_path / "pickle")
    for twin in perceptron.load(tmp_path / "model"), joblib.load(tmp_path / "pickle", "r"):
        assert twin.get_params() == model.get_params()
        assert type(twin.predict_one(TEXTS[0])) is type(labels[0])
        assert twin.explain(TEXTS[2]) == model.explain(TEXTS[2])
        np.testing.assert_array_equal(twin.predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_changing_a_setting_leaves_a_fitted_model_alone(tmp_path):
    model = TextClassifier().fit(TEXTS, LABELS)
    expected = model.decision_function(TEXTS)
    model.set_params(char_ngrams=None, word_ngrams=(3, 3)).save(tmp_path / "model")
    for same in model, perceptron.load(tmp_path / "model"):
        np.testing.assert_array_equal(same.decision_function(TEXTS), expected)


def test_a_file_of_version_1_still_finds_all_its_features():
    model = perceptron.load(VERSION_1)
    assert model.predict(TEXTS).tolist() == LABELS
    found = {name for text in TEXTS for name, _ in model.explain(text, top=1000)}
    assert {name for name, _ in model.top_features("action", top=1000)} <= found
    assert {"<START> open", "打开", "café", "CHARS:oor "} <= found


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, a: a.pop("keys"), "lacks 'keys'"),
        (lambda s, a: a.update(keys=a["keys"][1:]), "keys but"),
        (lambda s, a: a.update(keys=a["keys"][:, None]), "keys is"),
        (lambda s, a: a.update(keys=a["keys"] * np.nan), "keys is"),
        (lambda s, a: a.update(spelling=a["spelling"][:9]), "keys but"),
        (lambda s, a: a.update(scale=a["scale"][1:]), "scale is"),
        (lambda s, a: a.update(scale=a["scale"] * np.inf), "not finite"),
        (lambda s, a: a.update(used=np.append(np.uint8(0) * a["used"], a["used"])), "places"),
        (lambda s, a: a.update(w=a["w"].astype(float)), "dtype"),
        (lambda s, a: s.update(n_features=s["n_features"] + 1), "weights for"),
        (lambda s, a: s.update(char_ngrams=[1, 10**9]), "char_ngrams"),
        (lambda s, a: s.update(word_ngrams=[-1, 2]), "word_ngrams"),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, change, message):
    with pytest.raises(ValueError, match=f"inconsistent.*{message}"):
        perceptron.load(rewritten(tmp_path / "model.npz", change))


@given(st.sampled_from(["keys", "spelling", "used"]), st.integers(0, 10**4), st.binary(max_size=40))
def test_any_bytes_in_the_vocabulary_load_or_are_refused(tmp_path_factory, name, at, junk):
    def spoil(state, arrays):
        raw = arrays[name].view(np.uint8)
        raw.put(np.arange(at, at + len(junk)), np.frombuffer(junk, np.uint8), mode="wrap")

    try:
        model = perceptron.load(rewritten(tmp_path_factory.getbasetemp() / "spoiled.npz", spoil))
    except ValueError as error:
        assert "inconsistent" in str(error)
    else:
        assert set(model.predict(TEXTS)) <= set(LABELS)
        assert len(model.top_features("action", top=3)) == 3
