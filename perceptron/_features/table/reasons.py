"""One row's score, as named terms."""

from typing import Any

import numpy as np

from perceptron._features.table.fields import Bins, Field
from perceptron._features.table.scorecard import Scorecard
from perceptron._features.table.summary import groups

Reason = tuple[str, float]


def explain(card: Scorecard, row: Any, code: int | None) -> tuple[list[Reason], float]:
    """The terms of one class's score, strongest first, and its baseline. None is the best class.

    Each column and cross counts from its mean in training, so a usual value adds about nothing.
    """
    layout, weights = card.layout, card.linear.weights
    codes, texts = card.read_one(row)
    cells, values = card.entries(codes, texts)
    score, sign = score_of(card, weights.best_one((cells, values)) if code is None else code)
    added = sign * values.astype(np.float64) * weights["w"][cells, score]
    width, n_slopes = layout.terms.width, len(layout.slopes)
    baseline, reasons = sign * float(weights["bias"][score]), []
    for terms, mean in zip(groups(layout).values(), sign * card.means[:, score], strict=True):
        lookups = [layout.lookups[term - n_slopes] for term in terms if n_slopes <= term < width]
        if terms[-1] >= width:  # words count from 0, as a text is known by those that it has
            text = terms[-1] - width
            name, words = layout.texts[text]
            first, last = layout.first_words[text : text + 2]
            own = np.flatnonzero((first <= cells) & (cells < last))
            spelled = words.counters.vocabulary.names(cells[own] - first)
            reasons += [
                (f"{name}: {w}", a) for w, a in zip(spelled, added[own].tolist(), strict=True)
            ]
            mean = 0.0
        if lookups:
            ranges: dict[int, tuple[int, int]] = {}
            for place, levels in (part for parts in lookups for part in parts):
                same = np.flatnonzero(levels == levels[codes[place]])
                ranges.setdefault(place, (same[0], same[-1]))  # a cross may have several grids
            total = sum(added[term] for term in terms if term < width)
            reasons.append((_conditions(layout.fields, ranges), float(total - mean)))
        baseline += float(mean)
    return sorted(reasons, key=lambda reason: -abs(reason[1])), baseline


def score_of(card: Scorecard, code: int) -> tuple[int, int]:
    """Which score speaks for a class, and with which sign."""
    return (0, 2 * code - 1) if len(card.linear.classes) == 2 else (code, 1)


def _conditions(fields: list[Field], ranges: dict[int, tuple[int, int]]) -> str:
    """Of a number that is also a category, the value if that is known, and else its range."""
    said: dict[str, str] = {}
    for place, (first, last) in sorted(ranges.items()):
        field = fields[place]
        if isinstance(field, Bins) or first < field.size - 1 or field.name not in said:
            said[field.name] = field.condition(first, last)
    return " & ".join(said.values())
