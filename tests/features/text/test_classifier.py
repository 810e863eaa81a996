import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV

from perceptron import NotFittedError, Perceptron, TextClassifier, TextVectorizer
from perceptron._features.text import fit
from perceptron._training import epochs

SIX = {
    "Send me the report": "action",
    "Please restart the server": "action",
    "Call the client today": "action",
    "The report is finished": "other",
    "The server was slow": "other",
    "Our client seemed happy": "other",
}


@pytest.fixture
def six():
    return TextClassifier().fit(list(SIX), list(SIX.values()))


def test_six_examples_are_learned(six):
    assert six.predict(list(SIX)).tolist() == list(SIX.values())
    assert six.predict_one("Please call me") == "action"
    assert six.predict_one("The client was slow") == "other"


def test_word_order_matters():
    texts = ["dog bites man", "man bites dog"]
    assert TextClassifier().fit(texts, [False, True]).predict(texts).tolist() == [False, True]


@pytest.mark.parametrize("n_classes", [2, 3, 150])
def test_every_way_to_predict_agrees(corpus, n_classes):
    model = TextClassifier().fit(*corpus(max(300, 15 * n_classes), n_classes))
    texts, labels = corpus(100, n_classes, seed=1)
    scores, predicted = model.decision_function(texts), model.predict(texts)
    assert scores.shape == ((100,) if n_classes == 2 else (100, n_classes))
    best = (scores > 0).astype(int) if n_classes == 2 else scores.argmax(axis=1)
    assert predicted.tolist() == model.classes_[best].tolist() == [*map(model.predict_one, texts)]
    assert model.score(texts, labels) == np.mean(predicted == labels) > 0.7


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_is_a_perceptron_on_tfidf_scaled_by_naive_bayes_ratios(monkeypatch, corpus, n_classes):
    monkeypatch.setattr(epochs, "LEAD_LOSS", 1e31)  # no row sits out
    texts, labels = corpus(150, n_classes)
    rows = TextVectorizer().fit_transform(texts).toarray()
    present, ratios = rows > 0, np.ones(rows.shape[1])
    for label in set(labels):
        inside, outside = present[np.equal(labels, label)], present[np.not_equal(labels, label)]
        share = (inside.sum() + 0.5) / (present.sum() + 1)
        ratio = (inside.sum(axis=0) / share + 0.5) / (outside.sum(axis=0) / (1 - share) + 0.5)
        ratios = np.maximum(ratios, ratio)
    rows = rows * np.sqrt(np.log(ratios) + 0.01)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    settings = {"margin": 1.5, "max_iter": 3, "class_weight": "balanced", "random_state": 7}
    weights = np.linspace(0.5, 2, len(texts))
    expected = Perceptron(standardize=False, **settings).fit(rows, labels, weights)
    model = TextClassifier(**settings).fit(texts, labels, weights)
    assert model.mistakes_ == expected.mistakes_
    np.testing.assert_allclose(
        model.decision_function(texts), expected.decision_function(rows), atol=1e-4
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_texts_that_lead_by_far_sit_out_and_are_not_missed(monkeypatch, corpus, n_classes):
    texts, labels = corpus(1500, n_classes)

    def fitted(**settings):
        return TextClassifier(**settings).fit(texts[:1000], labels[:1000])

    skipping, textbook = fitted(), fitted(margin=0)
    monkeypatch.setattr(epochs, "LEAD_LOSS", 1e31)
    thorough = fitted()
    assert textbook.mistakes_ == fitted(margin=0).mistakes_
    assert skipping.mistakes_[0] == thorough.mistakes_[0]
    assert skipping.mistakes_ != thorough.mistakes_
    assert np.mean(skipping.predict(texts[1000:]) == thorough.predict(texts[1000:])) > 0.98


@pytest.mark.parametrize("seed", range(5))
def test_a_fit_that_skips_converges_only_when_no_text_is_a_mistake(monkeypatch, corpus, seed):
    left = []

    def checked(weights, examples, order):
        updates = epochs.skipping_pass(weights, examples, order)
        if not updates:
            left.append(epochs.one_pass(weights, examples))
        return updates

    monkeypatch.setattr("perceptron._training.fit.skipping_pass", checked)
    assert TextClassifier(max_iter=500, random_state=seed).fit(*corpus(200, 4)).converged_
    assert left == [0]


@pytest.mark.parametrize(
    ("texts", "unseen"),
    [
        (["今天股票大涨", "球队赢了比赛"], ["股票下跌", "比赛开始"]),
        (["ドアをあけて", "あめがふっている"], ["まどをあけて", "ゆきがふっている"]),
        (["ฉันชอบกินข้าว", "รถไฟมาสาย"], ["กินข้าวกัน", "รถไฟออกแล้ว"]),
        (["🎉🎉", "😢"], ["🎉", "😢😢"]),
    ],
)
def test_texts_without_spaces_are_learned(texts, unseen):
    assert TextClassifier().fit(texts, [1, 2]).predict(unseen).tolist() == [1, 2]


@pytest.mark.parametrize(
    "text", ["", " ", "🦄", "zzzz qqqq", "a\0b", "\ud800", "x" * 10**6], ids=len
)
def test_any_string_gets_a_prediction(six, text):
    assert six.predict_one(text) == six.predict([text])[0]
    assert np.isfinite(six.decision_function([text])).all()
    assert len(six.explain(text)) <= 10


def test_no_texts_get_no_predictions(six):
    assert six.predict([]).shape == six.decision_function([]).shape == (0,)


@pytest.mark.parametrize(
    "wrap", [iter, tuple, np.array, pl.Series, lambda x: pd.Series(x, index=[3, 5, 0, 1, 4, 2])]
)
def test_any_iterable_is_read_in_order(six, wrap):
    model = TextClassifier().fit(wrap(list(SIX)), wrap(list(SIX.values())))
    np.testing.assert_array_equal(
        model.decision_function(wrap(list(SIX))), six.decision_function(list(SIX))
    )


def test_a_text_of_weight_zero_is_as_if_absent(six):
    texts, labels = ["Send nothing", *SIX], [next(iter(SIX.values())), *SIX.values()]
    model = TextClassifier().fit(texts, labels, sample_weight=[0, 1, 1, 1, 1, 1, 1])
    np.testing.assert_array_equal(model.decision_function(texts), six.decision_function(texts))


def test_many_small_classes_are_learned_or_refused_by_the_limit(monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(300).repeat(5)
    texts = np.array(
        [f"about item{label} w{rng.integers(99)} w{rng.integers(99)}" for label in labels]
    )
    train = np.arange(len(labels)) % 5 > 0
    monkeypatch.setattr(fit, "MAX_WEIGHTS", 300 * 650)
    model = TextClassifier().fit(texts[train], labels[train])
    assert model.score(texts[~train], labels[~train]) > 0.9
    monkeypatch.setattr(fit, "MAX_WEIGHTS", 300 * 200)
    with pytest.raises(ValueError, match=r"300 classes.*max_features"):
        TextClassifier().fit(texts[train], labels[train])


def test_threads_change_no_bit(corpus):
    texts, labels = corpus(3000, 3)
    expected = TextClassifier().fit(texts, labels).decision_function(texts)
    model = TextClassifier(n_jobs=3).fit(texts, labels)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(model.decision_function, [texts] * 4):
            np.testing.assert_array_equal(scores, expected)


def test_validation_keeps_the_best_epoch_and_shapes_nothing_else(corpus):
    training, validation = corpus(300, 4), corpus(100, 4, seed=1)
    model = TextClassifier(max_iter=6).fit(*training, validation=validation)
    assert model.score(*validation) == max(model.validation_scores_)
    stopped = TextClassifier(max_iter=model.best_iter_).fit(*training)
    np.testing.assert_array_equal(
        model.decision_function(validation[0]), stopped.decision_function(validation[0])
    )


def test_probabilities_match_how_often_it_is_right(corpus):
    model = TextClassifier(probability=True).fit(*corpus(600, 5))
    texts, labels = corpus(1000, 5, seed=1)
    chances = model.predict_proba(texts)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict_proba_one(texts[0]), chances[0])
    np.testing.assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(texts))
    assert chances.max(axis=1).mean() == pytest.approx(model.score(texts, labels), abs=0.04)


def test_labels_do_not_leak_into_the_probabilities():
    """Column scales learned from all the labels would make these random ones look learnable."""
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(2000)}" for _ in range(30)) for _ in range(900)]
    labels = [rng.random() < 0.5 for _ in range(600)]
    model = TextClassifier(probability=True, char_ngrams=None).fit(texts[:600], labels)
    assert model.predict_proba(texts[600:]).max(axis=1).mean() < 0.56


@pytest.mark.parametrize("n_classes", [2, 3])
def test_contributions_add_up_to_the_score_of_the_predicted_label(corpus, n_classes):
    model = TextClassifier().fit(*corpus(300, n_classes))
    for text in corpus(10, n_classes, seed=1)[0]:
        moves = model.explain(text, top=10_000)
        scores = model.decision_function([text])[0]
        learned = scores - model.intercept_
        expected = learned[0] * np.sign(scores) if n_classes == 2 else learned[scores.argmax()]
        assert sum(move for _, move in moves) == pytest.approx(expected, abs=1e-4)
        assert model.explain(text, top=3) == sorted(moves, key=lambda m: -abs(m[1]))[:3]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_top_features_are_the_cues_of_the_class(corpus, n_classes):
    model = TextClassifier().fit(*corpus(600, n_classes))
    for code, label in enumerate(model.classes_):
        top = model.top_features(label, top=3)
        assert top == model.top_features(label, top=10**6)[:3]
        assert all(f"e{code}" in name and weight > 0 for name, weight in top)


def test_the_number_of_weights_is_capped(corpus, monkeypatch):
    monkeypatch.setattr(fit, "MAX_WEIGHTS", 200)
    texts, labels = corpus(300, 4)
    model = TextClassifier().fit(texts, labels)
    assert model._fitted().linear.weights["w"].size == 200
    assert model.score(*corpus(300, 4, seed=1)) > 0.95


def test_grid_searches(corpus):
    search = GridSearchCV(TextClassifier(), {"max_features": [1, None]}, cv=2).fit(*corpus(200))
    assert search.best_params_ == {"max_features": None}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_copies_predict_the_same(six, duplicate):
    assert duplicate(six).explain("Call me") == six.explain("Call me")


def test_verbose_shows_the_epochs(capsys):
    TextClassifier(verbose=True).fit(["a", "b"], [0, 1])
    assert "epoch" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.fit("text", "ab"), TypeError, "one str"),
        (lambda m: m.fit({"a", "b"}, [0, 1]), TypeError, "a set has no order"),
        (lambda m: m.fit(["a", None], [0, 1]), TypeError, "row 1 is None"),
        (lambda m: m.fit(["a", "b"], [0, 1, 1]), ValueError, "2 rows but 3 labels"),
        (lambda m: m.fit(["a", "b"], [1, 1]), ValueError, "one class"),
        (lambda m: m.fit([], []), ValueError, "no texts"),
        (lambda m: m.fit(["a", "b"], [0, 1], validation=["a"]), ValueError, "pair"),
        (lambda m: m.fit(["a", "b"], [0, 1], None, ([1], [0])), TypeError, "validation text"),
        (lambda m: m.set_params(margin=-1).fit(["a", "b"], [0, 1]), ValueError, "margin"),
        (lambda m: m.predict("text"), TypeError, "one str"),
        (lambda m: m.predict(["a", float("nan")]), TypeError, "row 1 is nan"),
        (lambda m: m.predict_one(["a"]), TypeError, "must be a str, not list"),
        (lambda m: m.predict_proba(["a"]), AttributeError, r"probability=True"),
        (lambda m: m.explain("a", top=-1), ValueError, "top"),
        (lambda m: m.top_features("nope"), ValueError, "'nope' is not among"),
        (lambda m: TextClassifier().predict(["a"]), NotFittedError, "call fit"),
        (lambda m: TextClassifier().classes_, NotFittedError, "call fit"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_model_whole(six, call, error, message):
    with pytest.raises(error, match=message):
        call(six)
    assert six.predict(list(SIX)).tolist() == list(SIX.values())
