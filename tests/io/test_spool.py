import tempfile
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest

from perceptron._common.scratch import column_array
from perceptron._io.labels import Labels
from perceptron._io.spool import Spool, spool_table


@pytest.fixture(autouse=True)
def small_limit(monkeypatch, tmp_path):
    monkeypatch.setattr("perceptron._io.spool.IN_MEMORY", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_a_large_array_is_mapped_read_only_and_leaves_no_file(tmp_path):
    expected = np.arange(1_000_000.0)
    tracemalloc.start()
    spool = Spool(np.float64, to_disk=True)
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
    spool = Spool(np.int32, to_disk=False)
    spool.append(np.ones(1000, np.int32))
    assert spool.array().flags.writeable


def test_an_unusable_folder_is_named_with_the_way_out(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(OSError, match=r"set TMPDIR.*gone"):
        Spool(np.float64, to_disk=True).append(np.ones(1000))


def test_an_unwritable_folder_is_tried_once(monkeypatch):
    attempts = []

    def refuse(path, *_):
        attempts.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr("os.open", refuse)
    with pytest.raises(OSError, match="Access is denied; set TMPDIR"):
        Spool(np.float64, to_disk=True).append(np.ones(1000))
    assert len(attempts) == 1


def test_a_large_table_is_mapped_and_leaves_no_file(tmp_path):
    def batches():
        return (pa.record_batch({"x": range(i, i + 999), "s": [str(i)] * 999}) for i in range(50))

    before = pa.total_allocated_bytes()
    table = spool_table(batches(), next(batches()).schema)
    assert pa.total_allocated_bytes() - before < table.nbytes / 10
    assert table.equals(pa.Table.from_batches(batches()))
    del table
    assert not list(tmp_path.iterdir())


def test_a_column_is_mapped_when_memory_is_short(monkeypatch, tmp_path):
    monkeypatch.setattr("perceptron._common.scratch.MIN_ROWS", 10)
    assert column_array(1000, np.uint16).flags.owndata
    monkeypatch.setattr("perceptron._common.scratch.usable_memory", lambda: 1000)
    array = column_array(1000, np.uint16)
    array[:] = range(1000)
    assert not array.flags.owndata and array.tolist() == list(range(1000))
    del array
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("names", [[3, 7], ["no", "yes"], ["no", "y" * 99]])
def test_very_many_labels_are_the_same_when_mapped(names):
    codes = np.arange(5000, dtype=np.int32) % 2
    assert Labels(names, codes).array().tolist() == names * 2500
