"""Text classification beside TF-IDF with LinearSVC and fastText, on one thread each.

    python bench/text.py DATA/text [--sets imdb trec6] [--keep results.json]

The folder holds `NAME/train.tsv.gz` and `NAME/test.tsv.gz`, with lines of `label<TAB>text`.
It needs scikit-learn and fasttext-wheel, and Linux for the memory figures.
"""

import argparse
import collections
import json
import multiprocessing
import os
import pickle
import re
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import fasttext
import numpy as np
from sets import read_texts
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import perceptron
from perceptron.bench.timing import best_of, once

SAMPLE = 200  # test texts for the calls that take one text


def unspaced(texts):
    return sum(text.count(" ") for text in texts) * 15 < sum(map(len, texts))


def seconds(call, budget=1.0):
    """The best of as many runs as fit the budget, and at least one."""
    return best_of(call, 1, budget).seconds


def each(call, texts):
    sample = texts[:: max(1, len(texts) // SAMPLE)]
    return seconds(lambda: list(map(call, sample)), 0.3) / len(sample)


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def first_fit(fit):
    """Fit once for the model and its peak memory, and again for the time if that is quick."""
    before = megabytes("VmRSS")
    first, model = once(fit)
    figures = {"first fit": first, "memory": megabytes("VmHWM") - before}
    quick = figures["first fit"] < 2
    figures["fit"] = min(figures["first fit"], seconds(fit, 2.0) if quick else np.inf)
    return model, figures


def ours(texts, labels, test, file):
    model, figures = first_fit(lambda: perceptron.TextClassifier().fit(texts, labels))
    return model.predict(test), figures | {
        "predict": seconds(lambda: model.predict(test)),
        "predict_one": each(model.predict_one, test),
        "explain": each(model.explain, test),
        "save": seconds(lambda: model.save(file)),
        "load": seconds(lambda: perceptron.load(file)),
        "file": file.stat().st_size / 1e6,
    }


def linear_svc(texts, labels, test, file, analyzer="word"):
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, analyzer=analyzer)
    model, figures = first_fit(lambda: make_pipeline(vectorizer, LinearSVC()).fit(texts, labels))
    figures |= {
        "predict": seconds(lambda: model.predict(test)),
        "predict_one": each(lambda text: model.predict([text]), test[:: len(test) // 40]),
        "save": seconds(lambda: file.write_bytes(pickle.dumps(model))),
        "load": seconds(lambda: pickle.loads(file.read_bytes())),
        "file": file.stat().st_size / 1e6,
    }
    names, weights = vectorizer.get_feature_names_out(), model[-1].coef_[0]

    def explain(text):  # at its cheapest: the names are ready and the class is given
        row = vectorizer.transform([text])
        moves = row.data * weights[row.indices]
        return [(names[row.indices[j]], moves[j]) for j in np.argsort(-abs(moves))[:10]]

    return model.predict(test), figures | {"explain": each(explain, test)}


def linear_svc_chars(*data):
    return linear_svc(*data, analyzer="char")


def fast_text(texts, labels, test, file):
    """fastText gets lower-cased, split text, and that preparation is not timed."""
    token = re.compile(r"\S" if unspaced(texts) else r"\w+|\S")
    texts, test = ([" ".join(token.findall(t.lower())) for t in part] for part in (texts, test))
    lines = (f"__label__{label} {text}\n" for label, text in zip(labels, texts, strict=True))
    file.write_text("".join(lines), encoding="utf-8")
    model, figures = first_fit(
        lambda: fasttext.train_supervised(
            str(file), epoch=25, lr=1, wordNgrams=2, thread=1, verbose=0
        )
    )
    predicted = [best.removeprefix("__label__") for (best,) in model.predict(test)[0]]
    return predicted, figures | {
        "predict": seconds(lambda: model.predict(test)),
        "predict_one": each(lambda text: model.f.predict(text + "\n", 1, 0.0, "strict"), test),
    }


def vectorizing(vectorizer, texts, test):
    return None, {
        "fit_transform": seconds(lambda: vectorizer.fit_transform(texts)),
        "transform": seconds(lambda: vectorizer.transform(test)),
    }


def text_vectorizer(texts, labels, test, file):
    """Words only, like its peer."""
    return vectorizing(perceptron.TextVectorizer(char_ngrams=None), texts, test)


def tfidf_vectorizer(texts, labels, test, file):
    analyzer = "char" if unspaced(texts) else "word"
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, analyzer=analyzer)
    return vectorizing(vectorizer, texts, test)


def light(texts, labels, test, file):
    preprocessor = perceptron.LightPreprocessor(1000)
    return None, {
        "build_vocabulary": seconds(lambda: preprocessor.build_vocabulary(texts)),
        "text_to_sparse": each(preprocessor.text_to_sparse, test),
    }


def light_peers(texts, labels, test, file):
    """The quicker of CountVectorizer and a regular expression with a Counter."""
    words = re.compile(r"\S" if unspaced(texts) else r"\w+").findall

    def build():
        counts = collections.Counter(words(" ".join(texts).casefold()))
        return {word: index for index, (word, _) in enumerate(counts.most_common(1000))}

    known = build()
    vectorizer = CountVectorizer(max_features=1000, token_pattern=words.__self__.pattern)
    return None, {
        "build_vocabulary": min(seconds(build), seconds(lambda: vectorizer.fit(texts))),
        "text_to_sparse": each(
            lambda text: sorted({known[w] for w in words(text.casefold()) if w in known}), test
        ),
    }


SYSTEMS = {
    "TextClassifier": ours,
    "LinearSVC": linear_svc,
    "LinearSVC on characters": linear_svc_chars,
    "fastText": fast_text,
    "TextVectorizer": text_vectorizer,
    "TfidfVectorizer": tfidf_vectorizer,
    "LightPreprocessor": light,
    "Python or CountVectorizer": light_peers,
}
OURS = ("TextClassifier", "TextVectorizer", "LightPreprocessor")
UNITS = {"ms": 1e3, "µs": 1e6, "MB": 1, "%": 1}
FIGURES = {
    **{"accuracy": "%", "F1 of action": "%", "fit": "ms", "first fit": "ms", "predict": "ms"},
    **{"predict_one": "µs", "explain": "µs", "save": "ms", "load": "ms", "memory": "MB"},
    **{"file": "MB", "fit_transform": "ms", "transform": "ms"},
    **{"build_vocabulary": "ms", "text_to_sparse": "µs"},
}


def measure(system, folder, head):
    (texts, labels), (test, truth) = read_texts(folder, "train"), read_texts(folder, "test")
    texts, labels = texts[:head], labels[:head]
    if SYSTEMS[system] is linear_svc_chars and not unspaced(texts):
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        predicted, figures = SYSTEMS[system](texts, labels, test, Path(scratch, "model"))
    if predicted is not None:
        figures["unspaced"] = unspaced(test)
        figures["accuracy"] = 100 * np.mean(np.array(predicted) == truth)
        if "action" in truth:
            figures["F1 of action"] = 100 * f1_score(truth, predicted, pos_label="action")
    return figures


def report(results):
    print("After each set comes our lead over the best peer: in points, or as a ratio.")
    for figure, unit in FIGURES.items():
        lines = []
        for name, systems in results.items():
            values = {s: f[figure] * UNITS[unit] for s, f in systems.items() if figure in f}
            mine = [value for system, value in values.items() if system in OURS]
            peers = [value for system, value in values.items() if system not in OURS]
            if mine and peers:
                lead = (
                    f"{mine[0] - max(peers):+.2f}"
                    if unit == "%"
                    else f"{min(peers) / mine[0]:.1f}x"
                )
                cells = ", ".join(f"{system} {value:.2f}" for system, value in values.items())
                lines.append(f"  {name:16}{lead:>7}  {cells}")
        if lines:
            print(f"\n{figure} ({unit})", *lines, sep="\n")


def report_mean(results):
    """Over the sets that the word pipeline can read."""
    spaced = [s for s in results.values() if not any(f.get("unspaced") for f in s.values())]
    print(f"\nmean accuracy over {len(spaced)} sets written with spaces (%)")
    for system in SYSTEMS:
        if spaced and all("accuracy" in systems.get(system, ()) for systems in spaced):
            print(f"  {system:16}{np.mean([s[system]['accuracy'] for s in spaced]):7.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", help="default: every folder in data")
    parser.add_argument("--systems", nargs="*", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--head", type=int, help="train on only this many texts of each set")
    parser.add_argument("--keep", type=Path, help="a JSON file that gathers results across runs")
    arguments = parser.parse_args()
    keep = arguments.keep
    results = json.loads(keep.read_text()) if keep and keep.exists() else {}
    for name in arguments.sets or sorted(path.name for path in arguments.data.iterdir()):
        for system in arguments.systems:
            with multiprocessing.get_context("spawn").Pool(1) as fresh:  # for its own peak memory
                figures = fresh.apply(measure, (system, arguments.data / name, arguments.head))
            results.setdefault(name, {})[system] = figures
            if keep:
                keep.write_text(json.dumps(results, indent=1))
    report(results)
    report_mean(results)


if __name__ == "__main__":
    main()
