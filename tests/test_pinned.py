"""What release 0.1.0 trained and saved still holds."""

import json
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pinned
import pytest

import perceptron

MODELS = Path(__file__).parent / "models"
STORED = sorted(path for path in (MODELS / "v1").iterdir() if path.stem != "unfitted")


def test_the_margin_rules_train_the_same_bits(every_build):
    assert pinned.hashes() == json.loads((MODELS / "hashes.json").read_text())


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_stored_model_answers_and_learns_on_as_it_did(path):
    model = perceptron.load(path) if path.suffix == ".npz" else pickle.loads(path.read_bytes())
    with np.load(MODELS / "v1-answers.npz") as answers:
        before, after = answers[path.stem]
    np.testing.assert_allclose(pinned.answers(model), before, rtol=1e-14)
    np.testing.assert_allclose(pinned.answers(pinned.learn_on(model)), after, rtol=1e-9)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_a_model_is_saved_and_pickled_again_under_its_public_name_alone(path, tmp_path):
    model = pickle.loads(path.with_suffix(".pickle").read_bytes())
    dumped = pickle.dumps(model)
    named = {word for _, word, _ in pickletools.genops(dumped) if "perceptron" in str(word)}
    assert named == {type(model).__module__}
    assert "._" not in type(model).__module__
    assert pinned.answers(pickle.loads(dumped)) == pinned.answers(model)
    if hasattr(model, "save"):
        model.save(tmp_path / "model")
        assert pinned.answers(perceptron.load(tmp_path / "model")) == pinned.answers(model)


def test_old_pickles_open_in_a_process_that_has_not_imported_the_package():
    code = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')))"
    for name, shown in [("vectorizer", "TextVectorizer(min_df=2)"), ("unfitted", "DictPerceptron")]:
        command = [sys.executable, "-c", code, MODELS / "v1" / f"{name}.pickle"]
        assert shown in subprocess.check_output(command, text=True)
