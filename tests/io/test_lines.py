import pytest

from perceptron._io.source import FileError

TRAINING = "__label__yes do it, now\n\n__label__no\tit is done\nplease go __label__yes\n"


def test_fasttext_labels_are_taken_from_anywhere_in_a_line(read):
    rows = read(TRAINING)
    assert rows.features == ["do it, now", "it is done", "please go"]
    assert rows.labels == ["yes", "no", "yes"]


def test_a_line_needs_a_label(read):
    with pytest.raises(FileError, match=r"line 5: .*no label"):
        read(TRAINING + "text")


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("__label__a __label__b text", [["a", "b"]]),
        ("__label__a,__label__b text", [["a", "b"]]),
        ("__label__a __label__a text", ["a"]),
        ("__label__pos,text", ["pos"]),
        ("__label__New\xa0York text", ["New\xa0York"]),
    ],
)
def test_labels_end_at_a_space_or_a_comma(read, line, labels):
    rows = read(line)
    assert (rows.features, rows.labels) == (["text"], labels)


def test_plain_lines_keep_commas_quotes_and_empty_lines(read):
    lines = ['no, "thanks', "", "yes, please", "1:2", "text"]
    assert read("\n".join(lines), after=read(TRAINING), need_labels=False).features == lines


def test_labels_are_left_out_of_texts_to_predict(read):
    rows = read("__label__a __label__b one\ntwo\n", after=read(TRAINING), need_labels=False)
    assert rows.features == ["one", "two"]
