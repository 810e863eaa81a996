"""Several labels a text, from raw text on one thread, beside LinearSVC and fastText.

Usage: python bench/multilabel.py DATA/multilabel [ours] [linearsvc] [fasttext]

Every learner gives the labels over its threshold, or its best one if there is none.
"""

import re
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sets import read_texts
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from perceptron import TextClassifier
from perceptron.bench.timing import best_of, once


def ours(texts, labels, others):
    seconds, model = best_of(lambda: TextClassifier().fit(texts, labels), 2)
    return seconds, model.predict(others)


def linearsvc(texts, labels, others):
    words, binary = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), MultiLabelBinarizer()
    seconds, model = once(
        lambda: OneVsRestClassifier(LinearSVC()).fit(
            words.fit_transform(texts), binary.fit_transform(labels)
        )
    )
    scores = model.decision_function(words.transform(others))
    ranked = [np.argsort(-row)[: max((row > 0).sum(), 1)] for row in scores]
    return seconds, [binary.classes_[codes].tolist() for codes in ranked]


def fasttext(*data):
    """In a new process: with one thread, it leaves most of its matrix as it finds the memory."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(run_fasttext, data)


def run_fasttext(texts, labels, others):
    """With its tutorial's settings. Its text is lower-cased and split beforehand, untimed."""
    from fasttext import train_supervised

    def split(text):
        return re.sub(r"([^\w\s])", r" \1 ", text.lower())

    settings = {"lr": 0.5, "epoch": 25, "wordNgrams": 2, "bucket": 200_000, "dim": 50}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        marks = ("".join(f"__label__{label} " for label in each) for each in labels)
        path.write_text("".join(f"{m}{split(t)}\n" for m, t in zip(marks, texts, strict=True)))
        seconds, model = once(
            lambda: train_supervised(str(path), loss="ova", thread=1, verbose=0, **settings)
        )
    texts = list(map(split, others))
    chosen, best = model.predict(texts, k=-1, threshold=0.5)[0], model.predict(texts)[0]
    return seconds, [
        [name.removeprefix("__label__") for name in names or first]
        for names, first in zip(chosen, best, strict=True)
    ]


def main():
    print("| set | learner | micro-F1 | precision at 1 | `fit`, s |\n|---|---|--:|--:|--:|")
    for folder in sorted(Path(sys.argv[1]).iterdir()):
        (texts, labels), (others, truth) = (read_texts(folder, part) for part in ("train", "test"))
        labels, truth = ([each.split(",") for each in part] for part in (labels, truth))
        for name in sys.argv[2:] or ["ours", "linearsvc", "fasttext"]:
            seconds, found = globals()[name](texts, labels, others)
            pairs = list(zip(found, truth, strict=True))
            right = sum(len(set(a) & set(b)) for a, b in pairs)
            f1 = 200 * right / sum(len(a) + len(b) for a, b in pairs)
            first = 100 * np.mean([a[0] in b for a, b in pairs])
            print(
                f"| {folder.name} | {name} | {f1:.1f} | {first:.1f} | {seconds:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()
