"""The figures of `evaluate` and of cross-validation, as JSON and as lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.loaded import Loaded
from perceptron._cli.tally import DEPTHS, Tally
from perceptron._cli.terminal import aligned
from perceptron._training.metrics import auc

Report = dict[str, Any]

RATES = {"precision": "precision", "recall": "recall", "f1": "F1"}
FIGURES = {
    "accuracy": "accuracy",
    "entity_precision": "entity precision",
    "entity_recall": "entity recall",
    "entity_f1": "entity F1",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    **{f"precision_at_{k}": f"precision at {k}" for k in DEPTHS},
    "auc": "AUC",
    "average_precision": "average precision",
    "log_loss": "log-loss",
}
EXCERPT = 60  # Characters of a text, in the list of mistakes.


def report_of(tally: Tally, loaded: Loaded) -> Report:
    true, correct = tally.joined("true"), tally.joined("correct")
    counts = [
        np.bincount(tally.joined(name), minlength=len(tally.names)).tolist()
        for name in ("right", "predicted", "true")
    ]
    labels = {
        name: _rates(*its) for name, *its in zip(tally.names, *counts, strict=True) if any(its)
    }
    report: Report = {
        "rows": len(correct),
        "accuracy": float(correct.mean()),
        "macro_f1": sum(rates["f1"] for rates in labels.values()) / (len(labels) or 1),
    }
    if loaded.takes == "tokens":
        report |= {"rows": len(tally.sentences[0]), "tokens": len(correct)}
        report |= _entities(tally) if loaded.model.scheme_ else {}
    if loaded.multilabel:
        report["micro_f1"] = _rates(*map(sum, counts))["f1"]
    for name, part in (("log_loss", "loss"), *((f"precision_at_{k}",) * 2 for k in DEPTHS)):
        if len(values := tally.joined(part)):
            report[name] = float(values.mean())
    if len(tally.joined("score")) == len(true) and tally.n_classes == 2 and all(counts[2][:2]):
        known = true < 2
        report["auc"] = auc(true[known] == 1, tally.joined("score")[known])
        report["positive_label"] = tally.names[1]
        cut = "best_threshold" if loaded.has_probabilities else "best_score_threshold"
        figures = _precision_recall(true[known] == 1, tally.joined("strength")[known])
        report |= zip(("average_precision", "best_f1", cut), figures, strict=True)
    report |= {"labels": labels, "unknown_labels": tally.names[tally.n_classes :]}
    if tally.n_mistakes:
        report["errors"] = [
            {
                "line": int(mistake.line),
                "true": mistake.true if loaded.multilabel else mistake.true[0],
                "predicted": mistake.predicted if loaded.multilabel else mistake.predicted[0],
                "confidence": mistake.confidence,
                "text": mistake.text,
            }
            for mistake in tally.mistakes
        ]
    return report


def _rates(right: int, predicted: int, true: int) -> dict[str, float]:
    return {
        "precision": right / (predicted or 1),
        "recall": right / (true or 1),
        "f1": 2 * right / (true + predicted or 1),
        "support": true,
    }


def _entities(tally: Tally) -> Report:
    from perceptron._features.tokens.spans import entity_counts, total

    counts = entity_counts(*tally.sentences)
    overall = _rates(*total(counts))
    return {
        **{f"entity_{name}": overall[name] for name in RATES},
        "entities": {type: _rates(*its) for type, its in counts.items()},
    }


def _precision_recall(positive: NDArray[Any], strengths: NDArray[Any]) -> tuple[float, ...]:
    """Return the average precision, the best F1, and a threshold that gives it."""
    levels, places = np.unique(-strengths.astype(np.float64), return_inverse=True)
    gained = np.bincount(places, positive)
    right, predicted = gained.cumsum(), np.bincount(places).cumsum()
    f1 = 2 * right / (predicted + right[-1])
    best = int(f1.argmax())
    # Halfway to the next row, so that rounding it does not move a row across.
    threshold = -levels[best : best + 2].mean()
    return float(gained @ (right / predicted) / right[-1]), float(f1[best]), float(threshold)


def as_lines(report: Report) -> list[str]:
    lines = [f"rows: {report['rows']}"]
    if "tokens" in report:
        lines = [f"sentences: {report['rows']}", f"tokens: {report['tokens']}"]
    lines += [f"{title}: {report[key]:.4f}" for key, title in FIGURES.items() if key in report]
    if "best_f1" in report:
        is_score = "best_score_threshold" in report
        cut = report["best_score_threshold" if is_score else "best_threshold"]
        lines.append(
            f"best F1 for {report['positive_label']!r}: {report['best_f1']:.4f}, "
            + (
                f"with a threshold of {cut:.6g} on the score"
                if is_score
                else f"with --threshold {cut:.6g}"
            )
        )
    unknown = set(report["unknown_labels"]) if "entities" not in report else set()
    table = [["entity" if "entities" in report else "label", *RATES.values(), "support"]] + [
        [name + " *" * (name in unknown), *(f"{rates[key]:.4f}" for key in RATES), rates["support"]]
        for name, rates in report["entities" if "entities" in report else "labels"].items()
    ]
    lines += ["", *aligned(table)]
    if unknown:
        lines.append("* The model lacks this label, so its rows count as errors.")
    return lines + (["", *_mistake_lines(report["errors"])] if report.get("errors") else [])


def _mistake_lines(mistakes: list[Report]) -> list[str]:
    def cell(key: str, value: Any) -> str:
        if key == "confidence":
            return f"{value:.4f}"
        text = ", ".join(value) if isinstance(value, list) else str(value)
        return text if len(text) <= EXCERPT else text[: EXCERPT - 3] + "..."

    keys = [key for key, value in mistakes[0].items() if value is not None]
    return aligned([keys, *([cell(key, row[key]) for key in keys] for row in mistakes)], len(keys))
