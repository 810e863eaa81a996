"""Draws the confusion matrix. Importing this needs Matplotlib."""

import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.terminal import escaped
from perceptron._common.archive import replacing

try:
    from matplotlib.figure import Figure
except ImportError:
    raise ValueError("--plot needs Matplotlib: pip install 'fast-perceptron[plot]'") from None

MAX_COUNTED, MAX_NAMED = 25, 150  # Classes, past which counts and then names do not fit.


def draw_confusion(
    path: str, classes: list[str], true: NDArray[Any], predicted: NDArray[Any]
) -> None:
    """Shade each cell by its share of the row. Labels that the model lacks share the last row."""
    n = len(classes)
    names = [escaped(name if len(name) <= 30 else name[:29] + "…") for name in classes]
    row_names = names + ["(not in the model)"] * bool(true.max() >= n)
    counts = np.zeros((len(row_names), n), np.int64)
    np.add.at(counts, (true.clip(max=n), predicted), 1)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)

    side = 5 + min(0.4 * n, 7 + 0.08 * min(n, MAX_NAMED))
    figure = Figure(figsize=(side + 1, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, label="share of the true label's rows", shrink=0.7)
    axes.set(xlabel="predicted", ylabel="true", title=f"accuracy {np.mean(true == predicted):.2%}")
    if n <= MAX_NAMED:
        style: dict[str, Any] = {"parse_math": False, "usetex": False}
        style["fontsize"] = 10 if n <= MAX_COUNTED else 6
        axes.set_xticks(range(n), names, rotation=90, **style)
        axes.set_yticks(range(len(row_names)), row_names, **style)
    if n <= MAX_COUNTED:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour)

    # Matplotlib warns once for each character that its font lacks.
    with warnings.catch_warnings(record=True) as caught, replacing(path) as file:
        warnings.simplefilter("always")
        figure.savefig(file, format=os.path.splitext(path)[1][1:] or "png")
    if any("missing from" in str(warning.message) for warning in caught):
        warnings.warn(
            "the font lacks some characters; set font.family in matplotlibrc", stacklevel=1
        )
