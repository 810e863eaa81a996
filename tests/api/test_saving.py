import copy
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import oracles
import pandas as pd
import pytest
from oracles import make_data, same_bits
from scipy import sparse

import perceptron
from perceptron import DictPerceptron, Perceptron
from perceptron._kernels import builds

X, y = make_data(n_classes=3)


@pytest.fixture(params=["file", "pickle", "deepcopy", "memory map"])
def revive(request, tmp_path):
    def through_a_file(model):
        model.save(tmp_path / "model")
        assert os.listdir(tmp_path) == ["model"]
        return perceptron.load(tmp_path / "model")

    def through_a_map(model):
        joblib.dump(model, tmp_path / "model")
        return joblib.load(tmp_path / "model", mmap_mode="r")

    return {
        "file": through_a_file,
        "pickle": lambda model: pickle.loads(pickle.dumps(model)),
        "deepcopy": copy.deepcopy,
        "memory map": through_a_map,
    }[request.param]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "settings",
    [{}, {"average": False}, {"standardize": True}, {"window": 9, "class_weight": {1: 2}}],
)
def test_training_on_after_a_reload_gives_the_same_bits(every_build, revive, dtype, settings):
    data = (X + (np.arange(21) < 2) * 9).astype(dtype)
    model = Perceptron(max_iter=2, **settings).fit(data, y)
    model.learn_one(data[0], 7)
    builds.use("baseline")
    twin = revive(model)
    assert (twin.get_params(), twin.mistakes_) == (model.get_params(), model.mistakes_)
    assert same_bits(twin, model)
    assert same_bits(twin.partial_fit(data, y), model.partial_fit(data, y))


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["a", "é\n", "007"]),
        np.array(["a", "b\0", "\ud800"], object),
        np.array([1.0, 2, 3], "f4"),
        np.array([True, False, True]),
        np.array([1, 2, 2**70]),
    ],
)
def test_labels_names_probabilities_and_metadata_are_kept(revive, labels):
    frame = pd.DataFrame(X).add_prefix("x")
    model = Perceptron(probability=True, max_iter=3).fit(
        frame, labels[y], validation=(X, labels[y])
    )
    model.metadata["source"] = ["a", 1]
    twin = revive(model)
    assert (twin.classes_.dtype, twin.classes_.tolist()) == (labels.dtype, model.classes_.tolist())
    assert twin.feature_names_in_.tolist() == list(frame.columns)
    assert (twin.validation_scores_, twin.metadata) == (model.validation_scores_, model.metadata)
    np.testing.assert_array_equal(twin.predict_proba(frame), model.predict_proba(frame))


@pytest.mark.parametrize("n_events", [0, 50])
def test_a_dict_model_keeps_the_type_of_its_names(revive, n_events):
    events = [{1: x[0], "1": x[1], "kind": f"k{x[2]}", (1, "a"): x[3]} for x in X]
    model = DictPerceptron(window=30)
    for event, label in zip(events[:n_events], y, strict=False):
        model.learn_one(event, label)
    twin = revive(model)
    for event, label in zip(events, y, strict=True):
        model.learn_one(event, label)
        twin.learn_one(event, label)
    assert dict(twin.weights) == dict(model.weights)


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_the_small_variants_pickle_and_copy(duplicate):
    by_hand, light = perceptron.AveragedPerceptron(2), perceptron.LightPerceptron(2)
    by_hand.update([0], [1], 1)
    twin = duplicate(by_hand)
    twin.update([1], [1], 1)
    assert (twin.averaged().tolist(), by_hand.averaged().tolist()) == ([1, 0.5], [1, 0])
    light.train([([1], 1)])
    assert (duplicate(light).weights.tolist(), duplicate(light).converged) == ([0, 0.1], True)
    block, matrix = perceptron.CsrPerceptron(21), oracles.csr(X)
    parts = matrix.indptr, matrix.indices, matrix.data, np.where(y, 1, -1)
    block.fit(*parts)
    np.testing.assert_array_equal(duplicate(block).fit(*parts), block.fit(*parts))


def test_the_oldest_pickle_protocol_gives_a_model_that_trains_on():
    model = Perceptron().fit(X, y)
    twin = pickle.loads(pickle.dumps(model, protocol=0))
    assert same_bits(twin.partial_fit(X, y), model.partial_fit(X, y))


def test_copies_are_independent_and_whole_while_another_thread_learns():
    model = DictPerceptron(average=False, margin=1e6, standardize=False)
    model.learn_one({0: 1}, 0)
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(lambda: [model.learn_one({i: 1}, 0) for i in range(1, 30_000)])
        copies = [copy.copy(model) for _ in range(20)]
    assert len(learning.result()) + 1 == len(model.weights)
    for twin in copies:
        assert (twin.coef_ == -1).all()
        assert twin.intercept_[0] == pytest.approx(-0.1 * len(twin.weights))


def test_nothing_that_a_caller_can_set_makes_a_file_unloadable(tmp_path):
    model = Perceptron(max_iter=2).fit(X, y)
    model.mistakes_.append(-1)
    with pytest.raises(ValueError, match="must be a dict"):
        model.metadata = "note"
    model.save(tmp_path / "model")
    assert perceptron.load(tmp_path / "model").n_iter_ == 2


@pytest.mark.parametrize("standardize", [False, True])
def test_the_size_follows_the_non_zero_weights(tmp_path, standardize):
    wide = sparse.csr_array(([1.0, 2.0], [5, 2**21], [0, 1, 2]), shape=(2, 2**22))
    Perceptron(standardize=standardize, max_iter=2).fit(wide, [0, 1]).save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 5000


def test_version_1_files_still_open():
    folder = Path(__file__).parents[1] / "models"
    model = perceptron.load(folder / "perceptron-v1.npz")
    assert model.predict([[1990, 0], [2020, 0], [2005, 9]]).tolist() == ["old", "new", "odd"]
    events = perceptron.load(folder / "dict-v1.npz")
    assert dict(events.weights) == {"country=DE": -1.0, 7: -2.0, "country=FR": 0.5}
    assert events.predict_one({7: 1}) is False


def rewritten(path, change):
    Perceptron(standardize=True, probability=True).fit(X + 9, y).save(path)
    with np.load(path) as archive:
        arrays = dict(archive)
    meta = json.loads(arrays["meta"].tobytes())
    change(meta, arrays)
    with open(path, "wb") as file:
        np.savez(file, **{**arrays, "meta": np.frombuffer(json.dumps(meta).encode(), np.uint8)})
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda meta, _: meta.update(version=3), "version 3.*upgrade"),
        (lambda meta, _: meta.update(format="other"), "not a perceptron model"),
        (lambda meta, _: meta.update(kind="Forest"), "unknown kind"),
        (lambda meta, _: meta["state"].update(n_features=10**14), "GiB"),
        (lambda meta, _: meta["state"].update(n_features=2), "inconsistent"),
        (lambda meta, _: meta["state"].update(n_features=-1), "inconsistent"),
        (lambda meta, _: meta["state"]["rule"].update(margin=float("nan")), "inconsistent"),
        (lambda meta, _: meta["state"]["counters"].update(fit_rows=2**63), "counters"),
        (lambda meta, _: meta["settings"].update(colour=1), "inconsistent"),
        (lambda _, arrays: arrays.pop("u"), "lacks 'u'"),
        (lambda _, arrays: arrays["w"].put(0, np.nan), "not finite"),
        (lambda _, arrays: arrays["centred"].put(-1, 21), "inconsistent"),
        (lambda _, arrays: arrays.update(classes=np.array([2, 1, 0])), "sorted"),
        (lambda _, arrays: arrays.update(classes=np.frombuffer(b"\xff" * 12, "U1")), "valid text"),
        (lambda _, arrays: arrays.update(classes=np.arange(4)), "inconsistent"),
        (lambda _, arrays: arrays.update(w=np.array([print], object)), "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        perceptron.load(rewritten(tmp_path / "model", change))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # weights near the limit overflow
def test_any_byte_of_any_array_gives_an_error_or_a_usable_model(tmp_path):
    rng = np.random.default_rng(0)

    def change(_, arrays):
        name = rng.choice(sorted(name for name in arrays if name != "meta" and arrays[name].size))
        raw = arrays[name].reshape(-1).view(np.uint8)
        raw[rng.integers(len(raw))] = rng.integers(256)

    for _ in range(100):
        try:
            model = perceptron.load(rewritten(tmp_path / "model", change))
        except ValueError:
            continue
        assert set(model.predict(X)) <= set(model.classes_)


def test_truncated_flipped_and_foreign_files_never_load_wrongly(tmp_path):
    path, model = tmp_path / "model", Perceptron().fit(X, y)
    model.save(path)
    whole = path.read_bytes()
    for content in [pickle.dumps(model), *(whole[:end] for end in range(0, len(whole), 97))]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"not a perceptron model|truncated"):
            perceptron.load(path)
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            loaded = perceptron.load(path)
        except ValueError:
            continue
        assert same_bits(loaded, model)


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def fill_up(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(np, "savez", fill_up)
    with pytest.raises(OSError, match="No space"):
        Perceptron().fit(X, y).save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_killed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "model").write_text("old")
    script = (
        "import os, sys, perceptron; os.fsync = lambda _: os._exit(9);"
        "perceptron.Perceptron().fit([[0], [1]], [0, 1]).save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "model"]).returncode == 9
    assert (tmp_path / "model").read_text() == "old"
