import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perceptron._features.hashtable import HashTable
from perceptron._features.tokens.dicts import Dicts
from perceptron._features.tokens.encoder import learn_encoder, named_features
from perceptron._features.tokens.inputs import as_tokens
from perceptron._features.tokens.keys import columns_of
from perceptron._features.tokens.names import names
from perceptron._features.tokens.words import WIDTH, Words


def columns(sentences):
    tokens = as_tokens(sentences)
    words, out = Words(tokens.words, tokens.starts), np.empty((len(tokens.words), WIDTH), np.int32)
    words.columns(columns_of(HashTable(), words.keys, add=True), out)
    return out


@given(st.lists(st.lists(st.text("aAb1-é語\0\ud800", max_size=9), max_size=6), max_size=5))
def test_features_share_a_column_exactly_if_they_share_a_name(sentences):
    named = [name for s in sentences for i in range(len(s)) for name in names(tuple(s), i)]
    numbers = columns(sentences).ravel().tolist()
    assert len(set(zip(named, numbers, strict=True))) == len(set(named)) == len(set(numbers))


def test_the_names_of_a_token():
    assert set(names(("Dear", "McDonald-2000000", "!"), 1)) >= {
        "word=mcdonald-2000000",
        "length=8",
        "shape=XxXx-d",
        "long_shape=XxXxxxx-dddd",
        "prefix3=mcd",
        "suffix2=00",
        "suffix3[-1]=ear",
        "word[-2]=<START> & word[-1]=dear",
        "shape[-1]=Xx & shape=XxXx-d & shape[+1]=!",
        "word[+2]=<END>",
    }


@pytest.mark.parametrize("word", ["Café", "Їжак", "한국어", "हिन्दी", "Ǆ"])
def test_composed_and_decomposed_words_have_the_same_features(word):
    first, second = columns([[unicodedata.normalize(form, word)] for form in ("NFC", "NFD")])
    assert first.tolist() == second.tolist()


def test_capitals_of_any_script_change_only_the_shapes():
    small, capital = (names((word,), 0) for word in ("київ", "Київ"))
    assert {name.split("=")[0] for name in set(capital) - set(small)} == {
        "shape",
        "long_shape",
        "shape[-1]",
    }


def test_a_pair_of_words_seen_once_is_left_out_but_a_word_is_not():
    encoder, _ = learn_encoder(as_tokens([["a", "b"]] * 3 + [["c", "b"]]), 1)
    tokens = as_tokens([["a", "b", "c", "b"]])
    rows = encoder.rows(tokens)
    known = {name for i in range(4) for name, c, _ in named_features(tokens, rows, i) if c}
    assert {"word=c", "word=a & word[+1]=b"} <= known and "word=c & word[+1]=b" not in known


def read(features):
    found = []
    _, keys, values = Dicts(found).read((features,))
    assert keys.tolist() == Dicts().read((found,))[1].tolist()
    return dict(zip(found, values.tolist(), strict=True))


def test_every_form_of_features_that_crfsuite_takes():
    features = {
        "a": 1.5,
        "b": "語",
        "c": True,
        "d": False,
        "e": {"f": ["x"], "g": 2},
        "h": {"z", "y"},
    }
    assert read(features) == {"a": 1.5, "b=語": 1, "c": 1, "e:f:x": 1, "e:g": 2, "h:y": 1, "h:z": 1}
    assert read(["a", "b=c"]) == {"a": 1, "b=c": 1}


def test_gaps_are_left_out_and_numpy_values_are_read():
    features = {"a": None, "b": np.nan, "c": 0, "d": np.True_, "e": np.float32(2), 7: np.str_("x")}
    assert read(features) == {"d": 1, "e": 2, "7=x": 1}


def test_a_token_may_have_any_number_of_features():
    assert len(read([str(i) for i in range(1000)])) == 1000


def test_features_that_contain_themselves_are_refused():
    features = {}
    features["a"] = features
    with pytest.raises(ValueError, match="nested"):
        read(features)


def test_the_keys_that_saved_models_hold_never_change():
    tokens = as_tokens([["Über", "20", "語-b"]] * 3, [[{"a": "b"}, {"c": ["d"]}, {}]] * 3)
    keys = learn_encoder(tokens, 1)[0].table.keys()
    assert (len(keys), int(np.bitwise_xor.reduce(keys))) == (133, 0x1D047655B4804800)
