import csv
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron._io import edges

quick = settings(derandomize=True, deadline=None)


@quick
@given(st.text("\n\rabé", max_size=600))
def test_lines_are_counted_and_lose_their_returns(text):
    block = text.encode() * 3
    assert edges.count_lines(block) == block.count(b"\n")
    assert edges.without_returns(block) == block.replace(b"\r\n", b"\n").replace(b"\r", b" ")


@quick
@given(st.lists(st.lists(st.text('a, "\n', max_size=5), min_size=2, max_size=3), max_size=5))
def test_a_block_is_cut_after_its_last_whole_row(rows):
    out, ends = io.StringIO(), [0]
    for row in rows:
        csv.writer(out, lineterminator="\n").writerow(row)
        ends.append(out.tell())
    text = out.getvalue().encode()
    for cut in (i + 1 for i, byte in enumerate(text) if byte == 10):
        end, regular, _ = edges.whole_rows(text[:cut], ord(","), ord('"'), 0)
        assert (end, regular) == (max(end for end in ends if end <= cut), True)


@quick
@given(st.lists(st.text("a \t\xa0", max_size=3)))
def test_strings_are_trimmed_only_if_stripping_changes_none(strings):
    offsets = np.cumsum([0, *(len(string.encode()) for string in strings)], dtype=np.int32)
    found = edges.is_trimmed(offsets, np.frombuffer("".join(strings).encode(), np.uint8))
    assert found == all(string == string.strip() for string in strings)
