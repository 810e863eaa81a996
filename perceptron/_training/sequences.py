"""Epochs of the structured perceptron over sentences."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._common.progress import Progress
from perceptron._common.threads import stop_if_abandoned
from perceptron._data.labels import Codes
from perceptron._model.rule import Rule, Scaling
from perceptron._model.state import new_weights
from perceptron._model.weights import Weights
from perceptron._training.viterbi import Decoder, occurrences

MARGIN = 3.0  # a wrong token's bonus, over the mean squared norm of a token's features
COMMON = 1000  # occurrences, beyond which a feature's step falls with their square root
MAX_REST = 3  # epochs that a sentence may sit out
PIECE = 64  # tokens; a longer sentence is learned in pieces, or it would get too few updates
WORK_PER_CALL = 1 << 27  # additions: some tens of milliseconds


class TokenRows(NamedTuple):
    """The features of sentences' tokens. Column 0 stands for a feature that the model lacks."""

    starts: NDArray[np.int64]  # each sentence's first token, and then the number of tokens
    fixed: Codes  # columns of value 1, equally many for each token
    indptr: NDArray[np.int64] | None = None  # and a sparse row for each
    columns: Codes | None = None
    values: NDArray[np.float32] | None = None


class Trained(NamedTuple):
    """The averaged weights, and how each epoch went."""

    weights: Weights
    mistakes: list[int]
    validation_scores: list[float]


def weights_shape(n_columns: int, decoder: Decoder) -> tuple[int, int]:
    """The features and classes of the weights. With under three classes they would share one."""
    return n_columns + len(decoder), max(len(decoder), 3)


def tokens_per_call(decoder: Decoder) -> int:
    """So many that Ctrl-C is still answered at once."""
    return WORK_PER_CALL // (len(decoder) + 40) ** 2 + 1


def fit_sequences(
    decoder: Decoder,
    rows: TokenRows,
    n_columns: int,
    truth: Codes,
    max_iter: int,
    seed: int,
    verbose: bool,
    validation_scorer: Callable[[Weights], float] | None,
) -> Trained:
    """Train from zero. With a validation scorer, keep the epoch that it likes best.

    A sentence that was right at its last n visits sits out n epochs, up to `MAX_REST`.
    """
    n_features, n_classes = weights_shape(n_columns, decoder)
    scaling, squared_norm = _scaling(rows, n_features)
    weights = new_weights(n_features, Rule(average=True), n_classes, np.float32, scaling)
    rows = rows._replace(starts=_in_pieces(rows.starts, truth >= decoder.first_opening))
    n_pieces = len(rows.starts) - 1
    wrong, streak, due = np.zeros((3, n_pieces), np.int32)
    step = tokens_per_call(decoder) * n_pieces // len(truth) + 1
    shuffler = np.random.RandomState(divmod(seed, 2**32))  # NumPy never changes its draws
    best, mistakes, scores = None, [], list[float]()
    with Progress(max_iter, verbose) as progress:
        for epoch in range(max_iter):
            order = shuffler.permutation(np.flatnonzero(due <= epoch)).astype(np.int64)
            for at in range(0, len(order), step):
                stop_if_abandoned()
                part = order[at : at + step]
                decoder.train(weights, rows, truth, MARGIN * squared_norm, part, wrong)
            streak[order] = np.where(wrong[order], 0, np.minimum(streak[order] + 1, MAX_REST))
            due[order] = epoch + 1 + streak[order]
            mistakes.append(int(wrong.sum()))
            if validation_scorer is None:
                progress.advance(mistakes=mistakes[-1])
                continue
            settled = weights.settled_copy()
            scores.append(validation_scorer(settled))
            progress.advance(mistakes=mistakes[-1], validation=f"{scores[-1]:.4f}")
            if np.argmax(scores) == epoch:
                best = settled
    return Trained(weights.settled_copy() if best is None else best, mistakes, scores)


def _scaling(rows: TokenRows, n_features: int) -> tuple[Scaling, float]:
    """Each column's step, and a token's mean squared norm under those steps.

    A common feature takes smaller steps, as one whose values are large does.
    """
    counts = occurrences([rows.fixed.ravel(), rows.columns], n_features)
    squares = counts.astype(np.float64)
    if rows.columns is not None and rows.values is not None:
        other = np.flatnonzero(rows.values != 1)  # most values are 1, and need no work
        excess = np.square(rows.values[other], dtype=np.float64) - 1
        squares += np.bincount(rows.columns[other], excess, n_features)
    steps = 1 / np.sqrt(counts + COMMON)
    steps *= (counts.sum() + 1) / ((steps * counts).sum() + steps.max())  # 1 on average, as moves
    steps[squares > counts] *= counts[squares > counts] / squares[squares > counts]
    scaling = Scaling(steps.astype(np.float32), np.empty(0, np.int64), np.empty(0))
    return scaling, max(float((steps * squares).sum()) / len(rows.fixed), 1)


def _in_pieces(starts: NDArray[np.int64], may_open: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Drop empty sentences, and cut long ones about every `PIECE` tokens, never in an entity."""
    cuts = np.arange(0, starts[-1], PIECE)
    after = np.searchsorted(starts, cuts, "right")
    cuts = cuts[np.minimum(cuts - starts[after - 1], starts[after] - cuts) >= PIECE // 2]
    openings = np.append(np.flatnonzero(may_open), starts[-1])
    return np.union1d(starts, openings[np.searchsorted(openings, cuts)]).astype(np.int64)
