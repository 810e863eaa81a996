"""Predicts and then learns each event of eight streams, beside Vowpal Wabbit and river.

Usage: python bench/streams.py DATA [STREAM...]

DATA holds tables/NAME/train.csv.gz and streams/electricity.csv.gz. Each learner's input is made
before the clock starts: dicts for ours and river, and parsed examples for Vowpal Wabbit.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from perceptron import DictPerceptron
from perceptron.bench.raw import click_stream
from perceptron.bench.timing import once

TABLES = {"adult": "income", "bank": "deposit", "hotel": "booking_status", "amazon": "ACTION"}
STREAMS = [*TABLES, "electricity", "Phishing", "ImageSegments", "clicks"]


def read(data, name):
    """The events, and their labels: booleans for two classes, and numbers from 0 for more."""
    if name == "clicks":
        events, labels = click_stream(40_000)
    elif name[0].isupper():
        from river import datasets

        events, labels = zip(*getattr(datasets, name)(), strict=True)
    else:
        path = f"tables/{name}/train.csv.gz" if name in TABLES else f"streams/{name}.csv.gz"
        frame = pd.read_csv(data / path, dtype=str if name == "amazon" else None)
        labels = frame.pop(TABLES.get(name, "class"))
        events = frame.drop(columns="Booking_ID", errors="ignore").to_dict("records")
    classes, codes = np.unique(labels, return_inverse=True)
    return list(events), (codes if len(classes) > 2 else codes == 1).tolist()


def ours(events, labels):
    return _one_by_one(DictPerceptron(), events, labels)


def river(events, labels):
    """Numbers go through `StandardScaler`. It would turn a one-hot 1 into 0, so those do not."""
    from river import linear_model, preprocessing

    two = max(labels) == 1
    model = linear_model.LogisticRegression() if two else linear_model.SoftmaxRegression()
    scaler, found = preprocessing.StandardScaler(), []
    numbers = [{k: v for k, v in x.items() if not isinstance(v, str)} for x in events]
    flags = [{f"{k}={v}": 1.0 for k, v in x.items() if isinstance(v, str)} for x in events]

    def run():
        for x, more, label in zip(numbers, flags, labels, strict=True):
            found.append(model.predict_proba_one(scaler.transform_one(x) | more))
            scaler.learn_one(x)
            model.learn_one(scaler.transform_one(x) | more, label)

    return once(run).seconds, found


def vowpal_wabbit(events, labels):
    from vowpalwabbit import Workspace

    k = max(labels) + 1
    link = "--link logistic" if k == 2 else f"--oaa {k} --probabilities"
    model, found = Workspace(f"--quiet --loss_function logistic {link} -b 20"), []

    def line(x, label):
        cells = (
            f"{key}={v}" if isinstance(v, str) else f"{key}\0{float(v)}" for key, v in x.items()
        )
        words = (cell.translate({32: "_", 58: "_", 124: "_", 0: ":"}) for cell in cells)
        return f"{2 * label - 1 if k == 2 else label + 1} | {' '.join(words)}"

    examples = [model.parse(line(*pair)) for pair in zip(events, labels, strict=True)]

    def run():
        for example in examples:
            found.append(model.predict(example))
            model.learn(example)

    seconds = once(run).seconds
    return seconds, [dict(enumerate([1 - p, p] if k == 2 else p)) for p in found]


def _one_by_one(model, events, labels):
    found = []

    def run():
        for x, label in zip(events, labels, strict=True):
            found.append(model.predict_proba_one(x))
            model.learn_one(x, label)

    return once(run).seconds, found


def quality(found, labels):
    """Accuracy and log-loss. A label's first event is left out: not every learner is told of it."""
    seen, right, losses = set(), [], []
    for chances, label in zip(found, labels, strict=True):
        if label in seen:
            right.append(max(chances, key=chances.get) == label)
            losses.append(-np.log(max(chances[label], 1e-15)))
        seen.add(label)
    return 100 * np.mean(right), np.mean(losses)


def main():
    data, names = Path(sys.argv[1]), sys.argv[2:] or STREAMS
    print(
        "| stream | log-loss: ours | Vowpal Wabbit | river | accuracy: ours | better peer's ",
        end="",
    )
    print("| µs an event | x faster than the faster peer |\n|---|" + "--:|" * 7)
    gains = []
    for name in names:
        events, labels = read(data, name)
        runs = [
            min((learner(events, labels) for _ in range(n_runs)), key=lambda run: run[0])
            for learner, n_runs in ((ours, 3), (vowpal_wabbit, 3), (river, 1))
        ]
        times = [seconds / len(events) for seconds, _ in runs]
        accuracies, losses = zip(*(quality(found, labels) for _, found in runs), strict=True)
        gains.append(1 - losses[0] / min(losses[1:]))
        cells = [*(f"{loss:.3f}" for loss in losses), f"{accuracies[0]:.1f}"]
        cells += [f"{max(accuracies[1:]):.1f}", f"{1e6 * times[0]:.2f}"]
        print(f"| {name} | {' | '.join(cells)} | {min(times[1:]) / times[0]:.1f} |", flush=True)
    print(f"\nLog-loss is {np.mean(gains):.1%} below the better peer's; {min(gains):.1%} at worst.")


if __name__ == "__main__":
    main()
