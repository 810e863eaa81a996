import pytest

from perceptron._io.source import FileError

TRAINING = "__label__yes do it, now\n\n__label__no\tit is done\nplease go __label__yes\n"


def test_fasttext_labels_are_taken_from_anywhere_in_a_line(read):
    rows = read(TRAINING)
    assert rows.features == ["do it, now", "it is done", "please go"]
    assert rows.labels == ["yes", "no", "yes"]


@pytest.mark.parametrize(
    ("line", "fault"), [("__label__a __label__b text", "one label a row"), ("text", "no label")]
)
def test_a_line_needs_exactly_one_label(read, line, fault):
    with pytest.raises(FileError, match=f"line 5: .*{fault}"):
        read(TRAINING + line)


def test_plain_lines_keep_commas_quotes_and_empty_lines(read):
    lines = ['no, "thanks', "", "yes, please", "1:2", "text"]
    assert read("\n".join(lines), after=read(TRAINING), need_labels=False).features == lines


def test_labels_are_left_out_of_texts_to_predict(read):
    rows = read("__label__a __label__b one\ntwo\n", after=read(TRAINING), need_labels=False)
    assert rows.features == ["one", "two"]
