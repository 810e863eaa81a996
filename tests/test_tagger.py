import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pytest
from damage import damaged
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import perceptron
from perceptron import Tagger
from perceptron._features.tokens.spans import spans
from perceptron._kernels import builds


def corpus(n, seed=0, scheme="IOB2"):
    """Invented names, which only their context and their endings tell apart."""
    rng, sentences, tags = random.Random(seed), [], []
    for _ in range(n):
        sentence, marks = [], []
        for kind in rng.choices(["PER", "LOC", None], k=rng.randint(1, 4)):
            sentence.append({"PER": "ask", "LOC": "near", None: rng.choice("abc")}[kind])
            marks.append("O")
            for turn in range(rng.choice([1, 1, 2]) if kind else 0):
                size = rng.randint(1, 3)
                stems = ["".join(rng.choices("aeiklmnst", k=5)).title() for _ in range(size)]
                sentence += [*stems[:-1], stems[-1] + ("son" if kind == "PER" else "burg")]
                prefixes = {
                    "IOB2": "B" + "I" * (size - 1),
                    "IOB1": "IB"[turn] + "I" * (size - 1),
                    "BIOES": "S" if size == 1 else "B" + "I" * (size - 2) + "E",
                }
                marks += [f"{prefix}-{kind}" for prefix in prefixes[scheme]]
        sentences.append(sentence)
        tags.append(marks)
    return sentences, tags


def as_dicts(sentences):
    return [[{"end": word[-3:], "title": word.istitle()} for word in s] for s in sentences]


def bits(model):
    state, arrays = model._pack()
    return state, {name: array.tobytes() for name, array in arrays.items()}


TRAIN, TEST = corpus(300), corpus(100, seed=1)


@pytest.fixture(scope="module")
def model():
    return Tagger().fit(*TRAIN)


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BIOES"])
def test_unseen_entities_are_found_and_given_in_the_training_scheme(scheme):
    model, (sentences, tags) = Tagger().fit(*corpus(300, 0, scheme)), corpus(100, 1, scheme)
    assert model.scheme_ == scheme
    assert model.classes_.tolist() == sorted({*chain(*tags)})
    assert model.predict(sentences) == tags
    assert list(map(model.entities, sentences)) == list(map(spans, tags))


@given(st.lists(st.sampled_from(["ask", "near", "Ason", "Aburg", "Abc", "a"]) | st.text()))
def test_no_sentence_gets_an_invalid_sequence(model, tokens):
    tags = model.predict_one(tokens)
    assert len(tags) == len(tokens)
    assert all(a[1:] == b[1:] for a, b in pairwise(["O", *tags]) if b[0] == "I")


def test_a_tag_that_training_lacked_is_not_predicted():
    model = Tagger().fit([["a", "b", "c"]], [["B-X", "E-X", "O"]])
    assert {*chain(*model.predict([["a"], ["a", "a", "b", "b"], ["b"]]))} <= {"B-X", "E-X", "O"}


def test_plain_tags_may_be_integers_and_are_scored_by_token():
    model = Tagger().fit([["a", "b"], ["b", "a", "a"]], [np.array([5, 7]), [7, 5, 5]])
    assert model.scheme_ is None and model.predict_one(["b", "a"]) == [7, 5]
    assert model.score([["a", "b"], ["a", "a"]], [[5, 7], [5, 9]]) == 0.75
    with pytest.raises(ValueError, match="like 5, but these are like '5'"):
        model.score([["a"]], [["5"]])
    with pytest.raises(ValueError, match="entities needs tags such as O"):
        model.entities(["a"])


def test_entities_are_scored_by_f1_in_any_scheme(model):
    sentence = ["ask", "Ann", "Olson", "near", "Hamburg"]
    assert model.score([sentence], [["O", "B-PER", "E-PER", "O", "S-LOC"]]) == 1
    assert model.score([sentence], [["O", "B-NEW", "B-PER", "O", "B-LOC"]]) == 2 * 1 / (2 + 3)


def test_pairs_are_as_nltk_gives_them(model):
    pairs = [list(zip(*both, strict=True)) for both in zip(*TEST, strict=True)]
    assert model.tag_sents(map(iter, TEST[0])) == pairs
    assert model.tag(TEST[0][0]) == pairs[0]


def test_empty_sentences_change_nothing(model):
    padded = [[[], *side[:5], [], *side[5:], []] for side in TRAIN]
    assert bits(Tagger().fit(*padded)) == bits(model)
    assert model.predict([[], ["a"], []]) == [[], ["O"], []]
    assert model.predict([]) == model.predict_one([]) == model.entities([]) == model.tag([]) == []


def test_one_long_sentence_is_learned_and_tagged_like_many_short_ones():
    model = Tagger().fit(*([list(chain(*side))] for side in TRAIN))
    tokens, tags = (list(chain(*side)) * 300 for side in TEST)
    assert model.predict_one(tokens) == tags


def test_tokens_may_be_dicts():
    model = Tagger().fit(as_dicts(TRAIN[0]), TRAIN[1])
    assert model.score(as_dicts(TEST[0]), TEST[1]) == 1
    assert model.predict([[], [{}]])[0] == model.predict_one([]) == []
    assert model.explain([{"end": "son", "title": True}], 0)[0][0] == "end=son"
    with pytest.raises(ValueError, match="learned from tokens that are dicts"):
        model.predict(TEST[0])


def test_large_numbers_do_not_drown_the_other_features():
    rng = random.Random(0)
    train, test = (
        [[token | {"offset": rng.uniform(0, 1e6)} for token in s] for s in as_dicts(sentences)]
        for sentences in (TRAIN[0], TEST[0])
    )
    assert Tagger().fit(train, TRAIN[1]).score(test, TEST[1]) > 0.99


def test_features_add_to_the_built_in_ones():
    rng = random.Random(0)
    sentences = [rng.choices("abc", k=5) for _ in range(200)]
    listed = [[{"listed": rng.random() < 0.5} for _ in s] for s in sentences]
    tags = [
        [word if extra["listed"] else "-" for word, extra in zip(*both, strict=True)]
        for both in zip(sentences, listed, strict=True)
    ]
    held = sentences[150:], tags[150:], listed[150:]
    model = Tagger().fit(sentences[:150], tags[:150], held, features=listed[:150])
    assert model.score(*held[:2], features=held[2]) == max(model.validation_scores_) > 0.95
    assert model.explain(["a"], 0, features=[{"listed": True}])[0][0] == "listed"
    with pytest.raises(ValueError, match="learned from string tokens with features="):
        model.predict(sentences)


def test_validation_keeps_the_best_epoch():
    noisy = [tags if i % 3 else ["O"] * len(tags) for i, tags in enumerate(TRAIN[1])]
    model = Tagger().fit(TRAIN[0], noisy, validation=TEST)
    assert model.n_iter_ == len(model.validation_scores_) == 10 > model.best_iter_
    assert model.score(*TEST) == max(model.validation_scores_)
    assert bits(Tagger(max_iter=model.best_iter_).fit(TRAIN[0], noisy))[1] == bits(model)[1]


def test_an_explanation_is_ranked_and_names_features_and_neighbouring_tags(model):
    sentence = ["ask", "Ann", "Olson", "a"]
    found = model.explain(sentence, 2, top=100)
    sizes = [abs(value) for _, value in found]
    assert sizes == sorted(sizes, reverse=True) and dict(found)["suffix3=son"] > 0
    assert {"tag[-1]=B-PER", "tag[+1]=O"} <= dict(found).keys()
    assert model.explain(sentence, -2, top=3) == found[:3]
    with pytest.raises(IndexError, match="position 4 is outside"):
        model.explain(sentence, 4)


def test_every_build_and_any_threads_give_the_same_bits():
    sentences, tags = corpus(5000)
    extra, before, found = as_dicts(sentences), builds.active(), []
    try:
        for n_jobs, build in enumerate([*builds.available(), before], 1):
            builds.use(build)
            model = Tagger(max_iter=2, n_jobs=n_jobs).fit(sentences, tags, features=extra)
            found.append((bits(model), model.predict(sentences, features=extra)))
    finally:
        builds.use(before)
    assert all(each == found[0] for each in found) and found[0][1] == tags


def test_threads_may_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.predict, [TEST[0]] * 8)) == [TEST[1]] * 8


def test_the_seed_matters(model):
    assert bits(Tagger(random_state=2**40).fit(*TRAIN)) != bits(model)


def test_it_clones_and_cross_validates():
    assert repr(clone(Tagger(max_iter=3))) == "Tagger(max_iter=3)"
    assert cross_val_score(Tagger(), *TRAIN, cv=3).min() > 0.95


def test_tables_and_arrays_of_sentences_are_read_in_order(model):
    pd = pytest.importorskip("pandas")
    series = pd.Series(map(np.array, TEST[0]), index=range(100, 0, -1))
    assert model.predict(series) == TEST[1]
    with pytest.raises(TypeError, match="DataFrame"):
        model.predict(series.to_frame())


def test_verbose_shows_the_epochs(capsys):
    Tagger(verbose=True, max_iter=2).fit(*TEST)
    assert "2/2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("sentence", "tags", "message"),
    [
        (["a", "b"], ["O"], "sentence 1 has 2 tokens but 1 tags"),
        ("a b", ["O"] * 3, "sentence 1 must have a list of tokens, but got 'a b'"),
        (["a", "b"], "OO", "sentence 1 must have a list of tags"),
        (None, [], "sentence 1 must have a list of tokens"),
        ({"a"}, ["O"], "sentence 1 must have a list of tokens"),
        (["a", None], ["O", "O"], "sentence 1, token 1: expected a string"),
        *[
            (["a", "b"], ["O", gap], "sentence 1, token 1: the tag is missing")
            for gap in (None, np.nan, "", ["O"])
        ],
    ],
)
def test_bad_input_names_its_sentence_and_leaves_the_model_whole(sentence, tags, message):
    model = Tagger().fit([["a", "b"]], [["X", "Y"]])
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit([["a", "b"], sentence], [["O", "X"], tags])
    with pytest.raises((TypeError, ValueError), match=f"in the validation data, {message}"):
        model.fit([["a", "b"]], [["O", "X"]], ([["a"], sentence], [["O"], tags]))
    assert model.predict_one(["a", "b"]) == ["X", "Y"]


@pytest.mark.parametrize("value", [np.inf, 10**400, object(), b"a"], ids=type)
def test_a_bad_feature_is_named_wherever_it_is(value):
    sentences = [[{"a": 1}] * 10] * 4000 + [[{}, {"size": value}]]
    with pytest.raises((TypeError, ValueError), match="sentence 4000, token 1: feature 'size'"):
        Tagger(n_jobs=2).fit(sentences, [["x", "y"] * (len(s) // 2) for s in sentences])


def test_too_little_to_learn_from_is_refused():
    with pytest.raises(ValueError, match="no tokens"):
        Tagger().fit([[]], [[]])
    with pytest.raises(ValueError, match="every token has the tag 'O'"):
        Tagger().fit([["a"]], [["O"]])
    with pytest.raises(ValueError, match="2 sentences of tokens but 1 of tags"):
        Tagger().fit([["a"], ["b"]], [["O"]])
    with pytest.raises(perceptron.NotFittedError):
        Tagger().predict([["a"]])


def test_saving_and_pickling_keep_everything(tmp_path):
    model = Tagger(max_iter=4).fit(*corpus(200, 0, "IOB1"), validation=TEST)
    model.save(tmp_path / "tagger.npz")
    for copy in (perceptron.load(tmp_path / "tagger.npz"), pickle.loads(pickle.dumps(model))):
        assert bits(copy) == bits(model) and repr(copy) == repr(model)
        assert copy.predict(TEST[0]) == model.predict(TEST[0])


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_model_is_refused_or_works(model, data):
    state, arrays = model._pack()
    entries = data.draw(st.sampled_from([state, state["weights"], arrays]))
    name = data.draw(st.sampled_from(sorted(entries)))
    entries[name] = data.draw(damaged(entries[name]))
    copy = Tagger()
    with suppress(ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError):
        copy._unpack(state, arrays)
    if copy.__sklearn_is_fitted__():
        assert list(map(len, copy.predict(TEST[0]))) == list(map(len, TEST[0]))


def test_a_stray_tag_among_entities_is_refused():
    tags = [["B-PER", "I-PER", "O"], ["O", "0", "O"]]
    with pytest.raises(ValueError, match="sentence 1, token 1: the tag '0' stands among"):
        Tagger().fit([["a", "b", "c"]] * 2, tags)
    assert Tagger().fit([["a", "b"]], [["B-PER", "NOUN"]]).scheme_ is None
