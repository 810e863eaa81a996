"""What each term of a trained scorecard usually adds to a score, and how much that varies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._features.table.encoder import Coded
from perceptron._features.table.evidence import add_contributions
from perceptron._features.table.layout import Layout
from perceptron._model.weights import Weights

SAMPLE = 2000  # rows


def groups(layout: Layout) -> dict[str, list[int]]:
    """The terms of each column and cross, by its name. A text's words count as one last term."""
    terms = [[place] for place, _ in layout.slopes]
    terms += [sorted(place for place, _ in parts) for parts in layout.lookups]
    names = [" & ".join(layout.fields[place].name for place in term) for term in terms]
    found: dict[str, list[int]] = {}
    for term, name in enumerate(names + [name for name, _ in layout.texts]):
        found.setdefault(name, []).append(term)
    return found


def summarise(
    layout: Layout, weights: Weights, coded: Coded
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each of `groups`, its mean for each score, and its standard deviation over them all."""
    members = list(groups(layout).values())
    w, width = weights["w"], layout.terms.width
    owners = np.empty(width + len(layout.texts), np.intp)
    for group, terms in enumerate(members):
        owners[terms] = group
    sums, squares = np.zeros((2, len(members), w.shape[1]))
    n_rows = min(coded.n_rows, SAMPLE)
    for block in layout.blocks(coded, range(n_rows)):
        rows: Any = layout.rows(coded, block)
        add_contributions(
            rows.indptr,
            rows.indices,
            rows.values,
            w,
            owners,
            np.array(layout.first_words, np.int64),
            sums,
            squares,
        )
    means = sums / n_rows
    return means, np.sqrt(np.maximum(squares / n_rows - means**2, 0).mean(axis=1))
