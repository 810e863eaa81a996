"""The textbook perceptron: rows in order, labels -1 and +1, no margin and no average."""

from __future__ import annotations

import warnings
from typing import Any

from numpy.typing import ArrayLike

from perceptron._common.checks import check_count, check_number
from perceptron._common.errors import ConvergenceWarning
from perceptron._data.labels import as_signs
from perceptron._data.matrices import MatrixLike, RowLike, as_rows
from perceptron._model.jobs import squared_norms
from perceptron._model.rule import Rule
from perceptron._model.state import new_weights
from perceptron._model.weights import score_with
from perceptron._training.epochs import Examples
from perceptron._training.epochs import epochs as run_epochs


def predict(weights: ArrayLike, bias: float, x: RowLike) -> int:
    """+1 if `bias + weights . x` is above 0, and otherwise -1.

    Examples
    --------
    >>> predict([3.0, 2.0], -4.0, [1, 1])
    1
    """
    return 1 if score_with(weights, bias, x) > 0 else -1


def fit(
    X: MatrixLike, y: Any, learning_rate: float = 1.0, epochs: int = 20
) -> tuple[list[float], float, int]:
    """Train until an epoch has no mistakes, and return the weights, the bias and the epochs run.

    From zero weights a learning rate only rescales the result, so training counts whole steps:
    rounding in 0.1 + 0.2 - 0.3 never decides a tie.

    Examples
    --------
    >>> fit([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1])
    ([3.0, 2.0], -4.0, 9)
    """
    rate = check_number("learning_rate", learning_rate, maximum=1e100)
    limit = check_count("epochs", epochs, minimum=0)
    rows = as_rows(X)
    state = new_weights(rows.n_features, Rule())
    examples = Examples(rows, as_signs(y, len(rows)), norms=state.measure(rows))
    mistakes = list(run_epochs(state, examples, limit))
    if mistakes and mistakes[-1]:
        warnings.warn(
            f"the last epoch of {limit} still had {mistakes[-1]} mistakes: "
            "the data needs more epochs, or no line separates it",
            ConvergenceWarning,
            stacklevel=2,
        )
    return (rate * state["w"][:, 0]).tolist(), rate * float(state["bias"][0]), len(mistakes)


def mistake_bound(X: MatrixLike, margin: float) -> float:
    """Novikoff's bound on the mistakes, (R / margin)^2, where R is the longest row's norm.

    To bound `fit`, which has a bias, add a column of ones to `X`, and measure the margin with it.

    Examples
    --------
    >>> mistake_bound([[3, 4], [1, 0]], margin=0.5)
    100.0
    """
    margin = check_number("margin", margin)
    rows = as_rows([[]] if isinstance(X, list) and not X else X)
    return float(squared_norms(rows).max(initial=0)) / margin / margin
