"""`perceptron evaluate`."""

import json
from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.files import Loaded, check_output, file_options
from perceptron._cli.terminal import aligned, say, write
from perceptron._data.labels import numbering
from perceptron._io.formats import open_reader
from perceptron._io.labels import as_class, spellings_of
from perceptron._io.reader import Reader
from perceptron._training.metrics import auc

RATES = {"precision": "precision", "recall": "recall", "f1": "F1"}
SMALLEST_PROBABILITY = 1e-15  # keeps the log-loss finite


class Outcome(NamedTuple):
    """Labels are places in `names`: the model's classes, and then any that it lacks."""

    names: list[str]
    true: NDArray[Any]
    predicted: NDArray[Any]
    scores: NDArray[Any]  # Empty unless there are two classes.
    losses: NDArray[Any]  # Empty without probabilities. Only rows of a known class have one.


def evaluate(args: Namespace) -> None:
    if args.plot:
        check_output(args.plot, args.model, args.file)
        from perceptron._cli.plot import draw_confusion
    loaded = Loaded(args.model, args.threads)
    with open_reader(args.file, file_options(args), loaded.trained) as reader:
        outcome = _predict_all(loaded, reader)
    report = _report(outcome, len(loaded.names))
    if args.json:
        write(json.dumps(report, indent=2) + "\n")
    else:
        say(*reader.describe(), *_as_lines(report))
    if args.plot:
        draw_confusion(args.plot, loaded.names, outcome.true, outcome.predicted)


def _predict_all(loaded: Loaded, reader: Reader) -> Outcome:
    model, n_classes = loaded.model, len(loaded.names)
    place = numbering(loaded.names)
    parts = []
    for X, labels in reader.stream():
        spellings, codes = spellings_of(labels)
        names = [str(as_class(name, loaded.numbered)) for name in spellings]
        true = np.array([place.setdefault(name, len(place)) for name in names], np.int32)[codes]
        scores = losses = np.empty(0)
        if n_classes == 2:
            scores = model.decision_function(X)
        predicted = scores > 0 if n_classes == 2 else model.classes_.searchsorted(model.predict(X))
        if model.probability:
            known = np.flatnonzero(true < n_classes)
            losses = -np.log(model.predict_proba(X)[known, true[known]].clip(SMALLEST_PROBABILITY))
        parts.append((true, predicted.astype(np.int32), scores, losses))
    if not parts:
        raise reader.source.error("the file has no rows")
    return Outcome(list(place), *map(np.concatenate, zip(*parts, strict=True)))


def _report(outcome: Outcome, n_classes: int) -> dict[str, Any]:
    names, true, predicted, scores, losses = outcome
    support, chosen, right = (
        np.bincount(codes, minlength=len(names)).tolist()
        for codes in (true, predicted, true[true == predicted])
    )
    labels = {
        name: {
            "precision": right[i] / (chosen[i] or 1),
            "recall": right[i] / (support[i] or 1),
            "f1": 2 * right[i] / (support[i] + chosen[i]),
            "support": support[i],
        }
        for i, name in enumerate(names)
        if support[i] or chosen[i]
    }
    report = {
        "rows": len(true),
        "accuracy": sum(right) / len(true),
        "macro_f1": sum(rates["f1"] for rates in labels.values()) / len(labels),
    }
    if n_classes == 2 and all(support[:2]):
        report["auc"] = auc(true[true < 2] == 1, scores[true < 2])
    if len(losses):
        report["log_loss"] = float(losses.mean())
    return {**report, "labels": labels, "unknown_labels": names[n_classes:]}


def _as_lines(report: dict[str, Any]) -> list[str]:
    totals = {"accuracy": "accuracy", "macro_f1": "macro F1", "auc": "AUC", "log_loss": "log-loss"}
    unknown = set(report["unknown_labels"])
    table = [["label", *RATES.values(), "support"]] + [
        [name + " *" * (name in unknown), *(f"{rates[key]:.4f}" for key in RATES), rates["support"]]
        for name, rates in report["labels"].items()
    ]
    return [
        f"rows: {report['rows']}",
        *(f"{title}: {report[key]:.4f}" for key, title in totals.items() if key in report),
        "",
        *aligned(table),
        *(["* The model lacks this label, so its rows count as errors."] if unknown else []),
    ]
