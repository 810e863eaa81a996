import gzip
import math
import re
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from perceptron._io.source import FileError
from perceptron._io.svmlight import load_svmlight


def test_a_file_reads_as_in_scikit_learn(tmp_path, small_blocks):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 30)) * (rng.random((200, 30)) < 0.3) * 10.0 ** rng.integers(-9, 9, 30)
    path = str(tmp_path / "rows.svm")
    dump_svmlight_file(X, rng.normal(size=200), path, comment="made by a test")
    (X, y), (X_peer, y_peer) = load_svmlight(path), load_svmlight_file(path, zero_based=True)
    np.testing.assert_array_equal(X.toarray(), X_peer.toarray())
    np.testing.assert_array_equal(y, y_peer)


def test_an_id_is_its_column_whether_or_not_id_zero_occurs(write):
    assert load_svmlight(write("1 0:5 2:7\n"))[0].toarray().tolist() == [[5, 0, 7]]
    assert load_svmlight(write("1 2:7\n"))[0].toarray().tolist() == [[0, 0, 7]]


def test_n_features_pads_a_narrow_file_and_drops_ids_of_a_wide_one(write):
    path = write("1 1:2 3:4\n0 9:1\n")
    assert load_svmlight(path, 3)[0].toarray().tolist() == [[0, 2, 0], [0, 0, 0]]
    assert load_svmlight(path, n_features=20)[0].shape == (2, 20)
    with pytest.raises(ValueError, match="n_features"):
        load_svmlight(path, -1)


def test_untidy_rows_are_read_correctly(write):
    X, y = load_svmlight(
        write(b"# caf\xe9\r\n+1 qid:7 2:1\t0:3 2:0.5 # 1:9\r\n\r\n-1\r\n  2.0 1:-4#x\r\n3 1:1")
    )
    assert X.toarray().tolist() == [[3, 0, 1.5], [0, 0, 0], [0, -4, 0], [0, 1, 0]]
    assert type(X) is csr_array and X.has_canonical_format
    assert y.tolist() == [1, -1, 2, 3]


def test_an_empty_file_has_no_rows(write):
    X, y = load_svmlight(write(""), 4)
    assert (X.shape, y.shape) == ((0, 4), (0,))


def test_spellings_of_a_label_are_one_class(read):
    assert read("+1 1:1\n1 1:2\n1.0 1:3\n-1 1:4\n").labels == [1, 1, 1, -1]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("1 12345678901234567890:1", "the id in '12345678901234567890:1' must be"),
        ("1 18446744073709551617:1", "the id in"),
        ("1 2147483647:1", "from 0 to 2147483646"),
        ("1 -3:1", "the id in '-3:1'"),
        ("1 3:abc", "the value in '3:abc'"),
        ("1 3:", "the value in '3:'"),
        ("1 3:1,5", "the value in '3:1,5'"),
        ("1 3:nan", "finite"),
        ("1 3:1e999", "finite"),
        ("1 3:1\0", "the value in"),
        ("1 2 3:1", "'2' is not an id:value pair"),
        ("1,2 3:1", "2 labels, where one is expected; pass multilabel=True"),
        ("3:1 4:1", "no label"),
        ("spam 3:1", "the label 'spam' is not a number"),
    ],
)
def test_a_fault_is_named_with_file_and_line(write, small_blocks, row, fault):
    path = write("1 1:1 # é\n" * 40 + row + "\n1 1:1\n", "rows.svm")
    with pytest.raises(FileError, match=rf"rows\.svm, line 41: .*{re.escape(fault)}"):
        load_svmlight(path)


def test_a_truncated_gz_is_refused_with_file_and_line(write):
    with pytest.raises(FileError, match=r"rows\.gz, line \d+"):
        load_svmlight(write(gzip.compress(b"1 1:1\n" * 100)[:-4], "rows.gz"))


def test_rows_to_predict_need_no_label(read):
    trained = read("1 0:1\n0 1:1\n")
    rows = read("0:2 5:1\n1 1:3\n", after=trained, need_labels=False)
    assert rows.features == [[2, 0], [0, 3]]


def reference(text):
    """Return each row's label and sums by id, or None for a bad file."""
    rows = []
    for line in text.split("\n"):
        if not (words := line.partition("#")[0].split()):
            continue
        label, *pairs = words
        sums = {}
        try:
            for pair in pairs[bool(pairs) and pairs[0].startswith("qid:") :]:
                name, value = pair.split(":")
                if not name.isdigit() or int(name) > 2**31 - 2 or not math.isfinite(float(value)):
                    return None
                sums[int(name)] = sums.get(int(name), 0) + float(value)
            rows.append((float(label), sums))
        except ValueError:
            return None
    return rows if all(math.isfinite(label) for label, _ in rows) else None


PIECES = [*"01: \t\n#-+.e", " 1:2", " 7:.5", " 30:-4e1", "\n1", "\n-1 ", " qid:3", "2147483647"]


@settings(
    derandomize=True, max_examples=400, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.sampled_from(PIECES + PIECES[11:16] * 6), max_size=12))
def test_any_text_is_read_as_the_reference_reads_it_or_refused(write, pieces):
    text = "1" + "".join(pieces)
    expected = reference(text)
    if expected is None:
        with pytest.raises(FileError):
            load_svmlight(write(text))
    else:
        X, y = load_svmlight(write(text))
        pairs = list(zip(X.indices, X.data, strict=True))
        found = [dict(pairs[start:end]) for start, end in pairwise(X.indptr)]
        assert list(zip(y, found, strict=True)) == expected


def test_threads_change_neither_the_rows_nor_the_first_fault(write, small_blocks):
    lines = [f"{i % 3} {i % 7}:{i} 9:0.5\n" for i in range(3000)]
    (X, y), (X_one, y_one) = (load_svmlight(write("".join(lines)), 5, n_jobs=n) for n in (3, 1))
    assert (X.toarray().tolist(), y.tolist()) == (X_one.toarray().tolist(), y_one.tolist())
    lines[2000] = lines[2100] = "1 x\n"
    with pytest.raises(FileError, match="line 2001"):
        load_svmlight(write("".join(lines)), n_jobs=3)


@pytest.mark.parametrize(("header", "width"), [("", 3), ("4 9 5\n", 5)])
def test_several_labels_a_row_make_an_indicator_matrix(write, read, header, width):
    content = header + "1,0 2:2.5\n2 5:1\n 2:3\n2, 1,1 8:1\n"
    X, Y = load_svmlight(write(content), multilabel=True)
    assert X.shape == (4, 9) and Y.shape == (4, width)
    assert Y.toarray()[:, :3].tolist() == [[1, 1, 0], [0, 0, 1], [0, 0, 0], [0, 1, 1]]
    assert load_svmlight(write(content), multilabel=True, n_labels=2)[1].sum() == 3
    assert read(content).labels == [[1, 0], [2], [], [2, 1]]


@pytest.mark.parametrize(
    ("content", "fault"),
    [("0 1:1\n2,-1 1:1\n", "line 2: the label -1 is not"), ("3 2 2\n0 1:1\n", "promises 3 rows")],
)
def test_labels_that_are_no_columns_and_a_wrong_count_are_refused(write, content, fault):
    with pytest.raises(FileError, match=fault):
        load_svmlight(write(content), multilabel=True)


def test_a_row_without_a_label_among_rows_of_one_is_refused(read):
    with pytest.raises(FileError, match="line 3: the row has no label"):
        read("1 1:1\n\n2:1\n0 1:2\n")


def test_long_compressed_rows_take_the_memory_that_they_need(write):
    path = write(gzip.compress(b"1" + b" 1:1" * 100_000 + b"\n", 0) * 6)
    tracemalloc.start()
    load_svmlight(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 12 * 600_000
