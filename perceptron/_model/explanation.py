"""What each feature adds to a score."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._common.checks import check_count
from perceptron._data.rows import Rows
from perceptron._model.model import Model


def code_for(model: Model, label: Any, default: int | None = None) -> int:
    """The number of the class to explain."""
    if label is None and default is not None:
        return default
    label = label.item() if isinstance(label, np.generic) else label
    if label not in model.codes:
        raise ValueError(f"{label!r} is not among the labels: {model.labels!r:.200}")
    return model.codes[label]


def speaking_for(weights: NDArray[Any], code: int) -> NDArray[Any]:
    """One class's weights, from a row for each feature. Two classes share a column."""
    if weights.shape[1] > 1:
        return weights[:, code]
    return weights[:, 0] if code else -weights[:, 0]


def contributions(model: Model, row: Rows, code: int) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """A checked row's columns, and what each adds to a class's score beyond its centre."""
    values, scaling = row.values[: row.n_values], model.weights.scaling
    columns = np.arange(len(values)) if row.indices is None else row.indices[: len(values)]
    if scaling is not None:
        counted = np.isin(scaling.centred, columns) | (not model.weights.rule.absent_is_centre)
        columns = np.append(columns, scaling.centred[counted])
        values = np.append(values, -scaling.centres[counted])
    columns, places = np.unique(columns, return_inverse=True)
    table = np.array([model.weights.settled_feature(j) for j in columns.tolist()])
    weights = speaking_for(table.reshape(len(columns), model.weights.n_scores), code)
    return columns, np.bincount(places, values, len(columns)) * weights


def strongest(sizes: NDArray[Any], top: int) -> NDArray[np.intp]:
    """The places of the `top` greatest positive sizes, greatest first."""
    rest = max(len(sizes) - check_count("top", top, minimum=0), 1)
    cutoff = np.partition(sizes, rest - 1)[rest - 1] if len(sizes) > 1000 else 0
    best = np.flatnonzero((sizes >= cutoff) & (sizes > 0))
    return best[np.argsort(-sizes[best], kind="stable")[:top]]
