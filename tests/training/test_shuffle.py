import numpy as np
import pytest

from perceptron._training.shuffle import Shuffler


def labels(n_rows):
    return np.random.default_rng(0).integers(3, size=n_rows, dtype=np.int32)


@pytest.mark.parametrize("n_rows", [0, 1, 17, 2048, 9999, 300_001])
def test_every_epoch_visits_every_row_once(n_rows):
    shuffler = Shuffler(labels(n_rows), 3, seed=0)
    first, second = shuffler.draw().copy(), shuffler.draw()
    assert np.sort(first).tolist() == np.sort(second).tolist() == list(range(n_rows))
    assert n_rows < 2 or (first != second).any()


def test_runs_are_long_only_on_large_data_whose_labels_are_mixed():
    mixed = labels(300_000)
    rare_clump = np.concatenate([mixed, np.full(30, 3, np.int32)])
    runs = [Shuffler(y, 4, 0).run for y in (mixed[:999], mixed, np.sort(mixed), rare_clump)]
    assert runs == [1, 256, 4, 4]
