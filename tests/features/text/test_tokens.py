"""The tokeniser and n-gram counter against a slow one made of strings and regular expressions."""

import re
import sys
import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron._features.text import ngrams
from perceptron._features.text.vocabulary import Vocabulary

# Each letter is given a role here, so that the oracle shares no classification with the library.
LETTERS, MARKS, SOLOS = "abAB1_ßéÉİﬁ①яЯहन한", "\u0301\u0323\u093f\u094d", "中かｶก👍"
PUNCTUATION, SPACES, INVISIBLE = "'’.,!$…！", " \t\n\0\xa0\u200b\ud800", "\xad\u200d\ufe0f"
MARK = f"[{MARKS}\u0307\u1161\u11ab]"
ALONE = "[中かカก👍'.,!$]"
LETTER = f"(?:(?!{ALONE})[^ ])"
TOKEN = re.compile(f"{LETTER}+(?:'(?!{MARK}){LETTER}+)*|{ALONE}{MARK}*")
TEXTS = st.text(LETTERS + MARKS + SOLOS + PUNCTUATION + SPACES + INVISIBLE, max_size=30)
RANGES = st.tuples(st.integers(1, 4), st.integers(1, 4)).map(lambda pair: tuple(sorted(pair)))


def folded(text):
    text = re.sub(f"[{INVISIBLE}]", "", text).replace("’", "'")
    text = unicodedata.normalize("NFKD", text.casefold())
    return re.sub(f"[{SPACES}]+", " ", text).strip(" ")


def windows(items, sizes):
    low, high = sizes
    return [
        tuple(items[i : i + n]) for n in range(low, high + 1) for i in range(len(items) - n + 1)
    ]


def count(text, words, chars):
    """Give {name: count} from the library."""
    vocabulary = Vocabulary()
    values, columns, _ = ngrams.Counter(vocabulary, words, chars, learn=True).count((text,))
    return dict(zip(vocabulary.names(columns), values.tolist(), strict=True))


def tokens_of(name):
    start, inner, end = re.fullmatch("(<START>)?(.*?)(<END>)?", name).groups()
    return tuple(filter(None, [start, *TOKEN.findall(folded(inner)), end]))


@settings(max_examples=300)
@given(TEXTS, RANGES)
def test_word_ngrams_match_the_oracle(text, sizes):
    tokens = TOKEN.findall(folded(text))
    expected = Counter(windows(["<START>", *tokens, "<END>"], sizes) if tokens else [])
    del expected["<START>",], expected["<END>",]
    assert {tokens_of(name): n for name, n in count(text, sizes, (0, 0)).items()} == expected


@settings(max_examples=300)
@given(TEXTS, RANGES)
def test_character_ngrams_match_the_oracle(text, sizes):
    characters = re.findall(f".{MARK}*", f" {folded(text)} ") if folded(text) else []
    grams = ("CHARS:" + "".join(gram) for gram in windows(characters, sizes))
    expected = Counter(unicodedata.normalize("NFC", gram) for gram in grams)
    assert count(text, (0, 0), sizes) == expected


@settings(max_examples=300)
@given(st.text(st.characters(exclude_characters="\u0345"), max_size=20))
def test_any_text_reads_as_its_decomposition(text):
    decomposed = "".join(unicodedata.normalize("NFD", character) for character in text)
    assert count(text, (1, 2), (2, 4)) == count(decomposed, (1, 2), (2, 4))


@pytest.mark.parametrize(
    "spellings",
    [
        ["Café", "Cafe\u0301", "CAFÉ", "ｃａｆé", "ca\xadfé", "\ufeffcafé"],
        ["don't", "don’t", "DON´T"],
        ["Việt", "Vie\u0302\u0323t", "Vie\u0323\u0302t"],
        ["a b", "  a\t\n b ", "a\0b", "a\u3000b"],
        ["ΟΔΌΣ", "οδός"],
        ["❤", "❤\ufe0f"],
    ],
)
def test_spellings_of_one_text_have_the_same_features(spellings):
    first, *others = (count(text, (1, 2), (2, 4)) for text in spellings)
    assert first
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("我爱北京", ["我", "爱", "北", "京"]),
        ("ドアを開け", ["ド", "ア", "を", "開", "け"]),
        ("กินข้าว", ["กิ", "น", "ข้", "า", "ว"]),
        ("I a 1?", ["i", "a", "1", "?"]),
        ("🎉🔥", ["🎉", "🔥"]),
    ],
)
def test_nothing_is_dropped_in_any_script(text, tokens):
    assert list(count(text, (1, 1), (0, 0))) == tokens


def test_the_longest_decompositions_fit():
    expanding = "".join(filter(unicodedata.decomposition, map(chr, range(sys.maxunicode + 1))))
    assert count(expanding + "\ufdfa" * 1000, (1, 1), (0, 0))["الله"] >= 1000


def test_a_megabyte_of_word_or_marks_is_one_token():
    for text in ("x" * 10**6, "e" + "\u0301\u0323" * 500_000):
        assert [len(name) for name in count(text, (1, 1), (0, 0))] == [len(text)]


def test_keys_are_the_same_on_every_platform():
    def mix(*items, key=0):
        for item in items:
            key = ((key << 29 | key >> 35) % 2**64 ^ item) * 0x9E3779B97F4A7C15 % 2**64
        return key

    vocabulary = Vocabulary()
    ngrams.Counter(vocabulary, (1, 2), (4, 4), learn=True).count(("Go",))
    go = mix(*b"go")
    expected = [mix(1, go, key=3), mix(go, key=3), mix(go, 2, key=3), mix(*b" go ", key=4)]
    assert vocabulary.arrays()[0].tolist() == expected


def test_a_growing_vocabulary_keeps_every_column():
    words = tuple(f"w{i}" for i in range(20_000))
    vocabulary = Vocabulary()
    _, columns, _ = ngrams.Counter(vocabulary, (1, 1), (0, 0), learn=True).count(words * 2)
    np.testing.assert_array_equal(columns, np.tile(np.arange(len(words)), 2))
    assert vocabulary.names(range(len(words))) == list(words)
    with pytest.raises(IndexError):
        vocabulary.names([len(words)])
