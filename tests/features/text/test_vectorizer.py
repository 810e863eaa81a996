import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC

from perceptron import NotFittedError, TextVectorizer


def ngrams(text):
    words, padded = text.split(), f" {text} "
    pairs = [" ".join(pair) for pair in pairwise(["<START>", *words, "<END>"])]
    return words + pairs + ["CHARS:" + padded[i : i + 3] for i in range(len(padded) - 2)]


def assert_same(one, other):
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(one, part), getattr(other, part))


@pytest.mark.parametrize("min_df", [1, 3])
def test_rows_are_sublinear_tfidf_with_emphasis(corpus, min_df):
    texts, unseen = [*corpus(200)[0], " ".join(["w1"] * 300 + ["w2"])], corpus(50, seed=1)[0]
    ours = TextVectorizer(char_ngrams=(3, 3), min_df=min_df)
    theirs = TfidfVectorizer(analyzer=ngrams, sublinear_tf=True, min_df=min_df).fit(texts)
    fitted, names = ours.fit_transform(texts), ours.get_feature_names_out()
    assert sorted(names) == list(theirs.get_feature_names_out())
    emphasis = [{"CHARS": 0.5, "<STAR": 1.5}.get(name[:5], 1) for name in names]
    order = [theirs.vocabulary_[name] for name in names]
    for rows, source in ((fitted, texts), (ours.transform(unseen), unseen)):
        assert (rows.format, rows.dtype) == ("csr", np.float32)
        expected = normalize(theirs.transform(source).toarray()[:, order] * emphasis)
        np.testing.assert_allclose(rows.toarray(), expected, atol=1e-6)


def test_max_features_keeps_those_in_most_texts_with_ties_by_first_appearance(corpus):
    texts, _ = corpus(200)
    ranked = Counter(word for text in texts for word in dict.fromkeys(text.split()))
    vectorizer = TextVectorizer(word_ngrams=(1, 1), char_ngrams=None, max_features=60).fit(texts)
    assert set(vectorizer.get_feature_names_out()) == {word for word, _ in ranked.most_common(60)}


@pytest.mark.parametrize("n_jobs", [2, 5, -1])
def test_threads_change_no_bit(corpus, n_jobs):
    texts = [*corpus(2000)[0], "é中 " * 60_000, ""]
    one, many = TextVectorizer(min_df=2), TextVectorizer(min_df=2, n_jobs=n_jobs)
    expected = one.fit_transform(texts)
    assert_same(many.fit_transform(texts), expected)
    assert_same(many.transform(texts), expected)
    np.testing.assert_array_equal(many.get_feature_names_out(), one.get_feature_names_out())


def test_only_short_texts_get_character_ngrams():
    def has_chars(texts):
        return any("CHARS:" in name for name in TextVectorizer().fit(texts).get_feature_names_out())

    assert has_chars(["short", "brief", "long " * 1000])
    assert not has_chars(["short", "long " * 100, "longer " * 100])


def test_without_words_long_texts_get_character_ngrams_too():
    texts = ["a long text " * 50, "another one " * 50]
    named = TextVectorizer(word_ngrams=None, char_ngrams=(2, 4))
    assert_same(TextVectorizer(word_ngrams=None).fit_transform(texts), named.fit_transform(texts))


def test_empty_and_unknown_texts_are_rows_of_zeros():
    vectorizer = TextVectorizer().fit(["abc", ""])
    assert vectorizer.transform(["", " ", "xyz"]).nnz == 0
    assert vectorizer.transform([]).shape == (0, len(vectorizer.get_feature_names_out()))


@pytest.mark.parametrize("model", [LinearSVC(), SVC()])
def test_clones_and_grid_searches_before_a_scikit_learn_model(corpus, model):
    pipeline = clone(make_pipeline(TextVectorizer(min_df=2), model))
    grid = {"textvectorizer__char_ngrams": [None, (2, 3)]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(*corpus(200))
    assert search.score(*corpus(100, seed=1)) > 0.8


def test_survives_pickling(corpus):
    texts, _ = corpus(50)
    vectorizer = TextVectorizer().fit(texts)
    assert_same(
        pickle.loads(pickle.dumps(vectorizer)).transform(texts), vectorizer.transform(texts)
    )


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", r"one str; pass \[text\]"),
        (np.array("one text"), "one str"),
        (["a", None], "row 1 is None"),
        (pd.Series(["a", "b", np.nan]), "row 2 is nan"),
        ([b"bytes"], r"row 0 is b'bytes' \(bytes\)"),
        (pd.DataFrame({"text": ["a"]}), "pass one column"),
    ],
)
def test_what_is_not_a_list_of_texts_is_refused(texts, message):
    with pytest.raises(TypeError, match=message):
        TextVectorizer().fit(texts)
    with pytest.raises(TypeError, match=message):
        TextVectorizer().fit(["a"]).transform(texts)


@pytest.mark.parametrize(
    "settings",
    [
        {"word_ngrams": (2, 1)},
        {"word_ngrams": 2},
        {"char_ngrams": (0, 3)},
        {"char_ngrams": (1, 10**9)},
        {"char_ngrams": "yes"},
        {"word_ngrams": None, "char_ngrams": None},
        {"min_df": 0.5},
        {"min_df": 3},
        {"max_features": 0},
        {"n_jobs": 0},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        TextVectorizer(**settings).fit(["a", "b"])


def test_there_must_be_something_to_learn():
    with pytest.raises(NotFittedError):
        TextVectorizer().transform(["a"])
    with pytest.raises(ValueError, match="nothing to learn"):
        TextVectorizer().fit(["", " "])
