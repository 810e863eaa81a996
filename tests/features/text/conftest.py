import random

import pytest


@pytest.fixture
def corpus():
    """Makes seeded texts of common words, with two cues for their class and one for any class."""

    def make(n_texts, n_classes=2, seed=0):
        rng = random.Random(seed)
        texts, labels = [], []
        for _ in range(n_texts):
            label = rng.randrange(n_classes)
            words = [f"w{int(rng.paretovariate(0.5))}" for _ in range(8)]
            words += [
                f"cue{c}{rng.choice('xyz')}" for c in (label, label, rng.randrange(n_classes))
            ]
            rng.shuffle(words)
            texts.append(" ".join(words))
            labels.append(f"class{label}")
        return texts, labels

    return make
