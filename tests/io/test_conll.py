from itertools import chain

import pytest

from perceptron._io.source import FileError

TOKENS = [["Ann", "sings", "#1"], ["In", "Rome"], ["#", '"', "wow"]] * 30
TAGS = [["B-PER", "O", "O"], ["O", "B-LOC"], ["O", "O", "O"]] * 30


def saved(line, between="\n", before=""):
    return between.join(
        before
        + "".join(line.format(i, *pair) + "\n" for i, pair in enumerate(zip(*s, strict=True), 1))
        for s in zip(TOKENS, TAGS, strict=True)
    )


@pytest.mark.parametrize(
    "content",
    [
        saved("{1}\t{2}"),
        saved("{1}\t{2}", "\t\n\n"),
        "-DOCSTART- -X- O\n\n" + saved("{1} NN  {2}"),
        saved("{0}\t{1}\t{2}", before="# sent_id = 1\n"),
        saved("{0}\t{1}\t_\t{2}\tNN\t_\t0\troot\t_\t_", before="# a\n1-2\tx" + "\t_" * 8 + "\n"),
        saved("{1} _ _ {2}", before="# id 7\n"),
        saved("{0}\t{1}\t{2}", before="#\tsource\t2009\n"),
        saved("{2}\t{1}"),
        "word\tlabel\n" + saved("{1}\t{2}"),
        "Token Tag\n\n" + saved("{1} {2}"),
    ],
    ids=range(10),
)
def test_sentences_are_told_from_the_content(read, small_blocks, content):
    found = read(content)
    assert (found.features, found.labels) == (TOKENS, TAGS)
    assert read(content, after=found, need_labels=False).features == TOKENS


def test_the_label_picks_the_tag_column_and_the_model_remembers_it(read):
    content = saved("{1} {2} NN")
    assert read(content, after=read(content, label="2")).labels == TAGS
    assert read(saved("{0}\t{1}\t_\tX\t{2}" + "\t_" * 5), label="XPOS").labels == TAGS
    with pytest.raises(FileError, match="no tag column '4'"):
        read(content, label="4")


def test_sentences_to_tag_may_be_lines_or_one_token_a_line(read):
    trained = read(saved("{1}\t{2}"))
    for content in (saved("{1}"), "".join(" ".join(tokens) + "\n" for tokens in TOKENS)):
        assert read(content, after=trained, need_labels=False).features == TOKENS


def test_a_token_without_its_tag_is_refused_with_its_line(read):
    with pytest.raises(FileError, match="line 330: the line has 1 column"):
        read(saved("{1}\t{2}") + "alone\n")


@pytest.mark.parametrize("row", ["1.5\ta\n", "red,a\n", "a long text\ta\n"])
def test_a_table_with_empty_rows_is_no_list_of_sentences(read, row):
    assert read((row * 5 + "\n") * 5, label="2").takes != "tokens"


def test_a_table_of_words_with_a_header_is_no_list_of_sentences(read):
    assert read("word\tlabel\n" + saved("{1}\t{2}").replace("B-", "")).takes != "tokens"


def test_entities_tell_sentences_of_any_length(read):
    assert read("\n".join([saved("{1} {2}", between="")] * 2)).labels == [[*chain(*TAGS)]] * 2


def test_tags_may_be_numbers(read):
    assert read("Ann\t1\nsings\t0\n\n" * 9).features == [["Ann", "sings"]] * 9


def test_the_label_may_be_the_first_column_or_a_name_in_the_header(read):
    trained = read(saved("NN {1}"), label="1")
    assert trained.features == read(saved("NN {1}"), after=trained).features == TOKENS
    assert read("word ner pos\n" + saved("{1} {2} NN"), label="NER").labels == TAGS


def test_a_model_finds_its_tags_in_other_columns(read):
    assert read(saved("{1} {2} NN"), after=read(saved("{2} {1}"))).labels == TAGS


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        ("Ann sings\n\nIn Rome\n\nOh wow\n", [["Ann", "sings"], ["In", "Rome"], ["Oh", "wow"]]),
        ("In\tRome\n", [["In", "Rome"]]),
        ("In\nRome\n", [["In", "Rome"]]),
        ("In O\nRome B-LOC\n", [["In", "Rome"]]),
        ("1\tIn\n2\tRome\n", [["In", "Rome"]]),
        ("In\nRome\n\n" * 20 + "New York\n", [["In", "Rome"]] * 20 + [["New York"]]),
    ],
)
def test_no_word_to_tag_is_taken_for_another_column(read, content, tokens):
    found = read(content, after=read(saved("{1}\t{2}")), need_labels=False)
    assert list(filter(None, found.features)) == tokens
