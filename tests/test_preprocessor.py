import pickle
import random
from collections import Counter

import pytest

from perceptron import LightPreprocessor


def built(texts, size=1000):
    preprocessor = LightPreprocessor(max_vocab_size=size)
    preprocessor.build_vocabulary(texts)
    return preprocessor


@pytest.mark.parametrize("size", [1, 40, 5000])
def test_vocabulary_is_the_most_frequent_words_with_ties_by_first_appearance(size):
    rng = random.Random(0)
    texts = [" ".join(f"W{int(rng.paretovariate(0.3))}" for _ in range(20)) for _ in range(300)]
    ranked = Counter(" ".join(texts).lower().split()).most_common(size)
    expected = {word: index for index, (word, _) in enumerate(ranked)}
    preprocessor = built(texts, size)
    assert preprocessor.vocabulary == expected
    assert preprocessor.get_vocab_size() == len(expected)
    for text in texts:
        known = {expected[word] for word in text.lower().split() if word in expected}
        assert preprocessor.text_to_sparse(text) == sorted(known)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Stop, now! (a 2nd time)", ["stop", "now", "a", "2nd", "time"]),
        ("don’t 'quote' DON'T", ["don't", "quote"]),
        ("Café CAFE\u0301 Straße STRASSE", ["café", "strasse"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("한국어 문장", ["한국어", "문장"]),
        ("打开door。", ["打", "开", "door"]),
        ("ok👍🎉", ["ok", "👍", "🎉"]),
        ("a\0b\ud800c", ["a", "b", "c"]),
        ("", []),
    ],
)
def test_words(text, words):
    assert list(built([text]).vocabulary) == words


def test_nothing_is_known_before_building():
    assert LightPreprocessor().text_to_sparse("anything") == []
    assert LightPreprocessor().get_vocab_size() == 0


def test_building_again_forgets_the_old_words():
    preprocessor = built(["old words"])
    assert list(preprocessor.vocabulary) == ["old", "words"]
    preprocessor.build_vocabulary(text for text in ["new"])
    assert list(preprocessor.vocabulary) == ["new"]
    assert preprocessor.text_to_sparse("old new words") == [0]


def test_survives_pickling():
    assert pickle.loads(pickle.dumps(built(["a b, b"]))).text_to_sparse("a, c") == [1]


def test_bad_input_is_named():
    with pytest.raises(TypeError, match="one str"):
        built("one text")
    with pytest.raises(TypeError, match="row 1 is None"):
        built(["fine", None])
    with pytest.raises(TypeError, match="not list"):
        built(["fine"]).text_to_sparse(["fine"])
    with pytest.raises(ValueError, match="max_vocab_size"):
        LightPreprocessor(0)
