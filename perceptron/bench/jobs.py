"""A table, texts, a stream and tagging, from raw data, beside whichever peers are installed."""

import os
import tempfile
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from typing import Any

import numpy as np

import perceptron
from perceptron.bench import raw
from perceptron.bench.report import Figure, figures_of
from perceptron.bench.timing import race

Fits = dict[str, Callable[[], Callable[[], Any]]]
"""Each learner's timed call. It returns a call that predicts the held-out rows."""


def table(n_rows: int, rounds: int) -> list[Figure]:
    """LightGBM is told which columns are categories, and we are not."""
    columns, y = raw.table(2 * n_rows)
    frame = import_module("pyarrow").table(columns)
    fits = {"perceptron": _fit(perceptron.TableClassifier(), frame, y, n_rows)}
    if find_spec("lightgbm") and find_spec("pandas") and find_spec("sklearn"):
        peer = import_module("lightgbm").LGBMClassifier(n_jobs=1, verbose=-1)
        fits["LightGBM"] = _fit(peer, frame.to_pandas(strings_to_categorical=True), y, n_rows)
    return _compare(f"table of {n_rows:,} rows", "TableClassifier.fit", fits, y[n_rows:], rounds)


def text(n_texts: int, rounds: int) -> list[Figure]:
    """The peer has TF-IDF of words and pairs of words."""
    texts, y = raw.texts(2 * n_texts)
    fits = {"perceptron": _fit(perceptron.TextClassifier(), texts, y, n_texts)}
    if find_spec("sklearn"):
        words = import_module("sklearn.feature_extraction.text").TfidfVectorizer
        steps = (
            words(ngram_range=(1, 2), sublinear_tf=True),
            import_module("sklearn.svm").LinearSVC(),
        )
        peer = import_module("sklearn.pipeline").make_pipeline(*steps)
        fits["TF-IDF, LinearSVC"] = _fit(peer, texts, y, n_texts)
    return _compare(f"{n_texts:,} texts", "TextClassifier.fit", fits, y[n_texts:], rounds)


def stream(n_events: int, rounds: int) -> list[Figure]:
    """Each event is predicted and then learned. For river, its features are made beforehand."""
    events, clicks = raw.click_stream(n_events)

    def run(model: Any, events: list[dict[str, Any]]) -> Callable[[], Any]:
        chances = []
        for event, click in zip(events, clicks, strict=True):
            chances.append(model.predict_proba_one(event))
            model.learn_one(event, click)
        return lambda: [each.get(True, 0) > 0.5 for each in chances]

    fits: Fits = {"perceptron": lambda: run(perceptron.DictPerceptron(), events)}
    if find_spec("river"):
        peer = import_module("river.linear_model").LogisticRegression
        made = [
            {f"{name}={value}": 1.0 for name, value in event.items() if name != "price"}
            | {"price": (event["price"] - 65) / 43}  # as a scaler would have it
            for event in events
        ]
        fits["river"] = lambda: run(peer(), made)
    return _compare(f"stream of {n_events:,} clicks", "predict and learn", fits, clicks, rounds)


def tagging(n_sentences: int, rounds: int) -> list[Figure]:
    """CRFsuite's averaged perceptron has the usual features, whose making is timed."""
    tokens, tags = raw.sentences(2 * n_sentences)
    train, held_out = (tokens[:n_sentences], tags[:n_sentences]), tokens[n_sentences:]

    def ours() -> Callable[[], Any]:
        model = perceptron.Tagger().fit(*train)
        return lambda: list(chain(*model.predict(held_out)))

    def crfsuite() -> Callable[[], Any]:
        crf = import_module("pycrfsuite")
        trainer, tagger = crf.Trainer("ap", {"max_iterations": 10}, verbose=False), crf.Tagger()
        for sentence, labels in zip(*train, strict=True):
            trainer.append(_token_features(sentence), labels)
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := os.path.join(folder, "model"))
            tagger.open(path)
        return lambda: [tag for each in held_out for tag in tagger.tag(_token_features(each))]

    fits = {"perceptron": ours} | ({"CRFsuite": crfsuite} if find_spec("pycrfsuite") else {})
    truth = list(chain(*tags[n_sentences:]))
    return _compare(f"{len(truth):,} tokens", "Tagger.fit", fits, truth, rounds)


def _token_features(tokens: list[str]) -> list[list[str]]:
    padded = ["<", "<", *tokens, ">", ">"]
    return [
        ["bias", *(f"{offset}:{padded[at + offset].lower()}" for offset in range(5))]
        + [affix for n in (1, 2, 3) for affix in (f"p:{token[:n]}", f"s:{token[-n:]}")]
        for at, token in enumerate(tokens)
    ]


def _fit(model: Any, X: Any, y: Any, n_rows: int) -> Callable[[], Callable[[], Any]]:
    def fit() -> Callable[[], Any]:
        model.fit(X[:n_rows], y[:n_rows])
        return lambda: model.predict(X[n_rows:])

    return fit


def _compare(workload: str, task: str, fits: Fits, truth: Any, rounds: int) -> list[Figure]:
    timings = race(fits, rounds, budget=0)
    seconds = {name: timing.seconds for name, timing in timings.items()}
    accuracy = {
        name: float(np.mean(np.asarray(timing.result()) == np.asarray(truth)))
        for name, timing in timings.items()
    }
    return figures_of(workload, task, len(truth), seconds, accuracy)
