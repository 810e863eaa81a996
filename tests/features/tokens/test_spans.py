import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perceptron._features.tokens.inputs import as_tags
from perceptron._features.tokens.nesting import flatten, nest
from perceptron._features.tokens.schemes import learn_tags
from perceptron._features.tokens.spans import Counts, entity_counts, spans, total

ANY_TAGS = st.lists(st.sampled_from(["O", *(f"{p}-{t}" for p in "BIES" for t in ("X", "Y-Z"))]))


def one_by_one(tags):
    """An entity goes on only from B or I, to I or E of the same type."""
    found, before = [], "O"
    for i, tag in enumerate(tags):
        if before[0] in "BI" and tag[0] in "IE" and before[2:] == tag[2:]:
            found[-1] = (found[-1][0], i + 1, tag[2:])
        elif tag != "O":
            found.append((i, i + 1, tag[2:]))
        before = tag
    return found


@given(ANY_TAGS)
def test_broken_sequences_are_read_as_conlleval_reads_them(tags):
    assert spans(tags) == one_by_one(tags)


@given(st.lists(st.tuples(ANY_TAGS, ANY_TAGS), max_size=4))
def test_counts_are_those_of_the_sets_of_entities(pairs):
    sides = [[pair[i][: min(map(len, pair))] for pair in pairs] for i in (0, 1)]
    true, found = ({(i, *e) for i, s in enumerate(side) for e in one_by_one(s)} for side in sides)
    assert total(entity_counts(*sides)) == (len(true & found), len(found), len(true))


def test_counts_by_type():
    counts = entity_counts([["B-A", "I-A", "B-B"], ["I-B"]], [["B-A", "O", "B-B"], ["O"]])
    assert counts == {"A": Counts(0, 1, 1), "B": Counts(1, 1, 2)}
    assert (counts["B"].precision, counts["B"].recall, counts["B"].f1) == (1, 0.5, 2 / 3)


def learned(sentences):
    starts = flatten(sentences, "tags")[1]
    classes, codes = as_tags(sentences, starts)
    tags = learn_tags(classes, codes, starts)
    return tags.scheme, nest(tags.labels, tags.decode(tags.encode(codes, starts), starts), starts)


@pytest.mark.parametrize(
    ("scheme", "text"),
    [
        ("IOB2", "B-X I-X I-X B-X O B-Y B-X | | B-X B-X I-X | B-Z"),
        ("IOB1", "I-X I-X I-X B-X O I-Y I-X | | I-X B-X I-X | I-Z"),
        ("IOB1", "I-X B-X B-X"),
        ("IOB1", "I-X I-X O I-Y"),
        ("BIOES", "B-X I-X E-X S-X O S-Y S-X | | S-X B-X E-X | S-Z"),
        ("BIOES", "B-X E-X O"),
        ("BILOU", "B-X I-X L-X U-X O U-Y"),
        ("BMES", "B M E S B E"),
        ("IOE2", "I-X I-X E-X E-X O E-Y"),
        ("IOB2", "B I O B"),
        (None, "B E-X NOUN"),
        (None, "S O U"),
    ],
)
def test_tags_come_back_in_their_scheme(scheme, text):
    sentences = [part.split() for part in text.split("|")]
    assert learned(sentences) == (scheme, sentences)


def test_a_stray_tag_does_not_change_the_scheme():
    good = ["B-X", "I-X", "O", "B-X", "O", "B-Y", "O"]
    assert learned([[*good, "I-X"]]) == ("IOB2", [[*good, "B-X"]])


@given(st.lists(ANY_TAGS, min_size=1, max_size=3))
def test_learning_keeps_the_entities_of_any_tags(sentences):
    sentences = [["B-X", "B-X", "O", "B-Y-Z"], *sentences]
    assert list(map(spans, learned(sentences)[1])) == list(map(one_by_one, sentences))


def test_too_many_states_are_refused():
    codes = np.arange(2049, dtype=np.int32)
    with pytest.raises(ValueError, match=r"2,049 states.*2,048"):
        learn_tags(codes.tolist(), codes, np.array([0, 2049], np.int64))
