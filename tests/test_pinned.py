"""What release 0.1.0 trained and saved still holds."""

import json
import pickle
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
