import tempfile
import tracemalloc

import numpy as np
import pytest

from perceptron._io.spool import Spool


@pytest.fixture(autouse=True)
def small_limit(monkeypatch, tmp_path):
    monkeypatch.setattr("perceptron._io.spool.IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_a_large_array_is_mapped_read_only_and_leaves_no_file(tmp_path):
    expected = np.arange(1_000_000.0)
    tracemalloc.start()
    spool = Spool(np.float64, 1, to_disk=True)
    for part in np.split(expected, 100):
        spool.append(part)
    array = spool.array()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    del spool

    assert peak < expected.nbytes / 10
    assert not array.flags.writeable
    assert np.array_equal(array, expected)
    del array
    assert not list(tmp_path.iterdir())


def test_an_array_that_stays_in_memory_is_writable():
    spool = Spool(np.int32, 1, to_disk=False)
    spool.append(np.ones(1000, np.int32))
    assert spool.array().flags.writeable


def test_an_unusable_folder_is_named_with_the_way_out(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(OSError, match=r"set TMPDIR.*gone"):
        Spool(np.float64, 1, to_disk=True).append(np.ones(1000))
