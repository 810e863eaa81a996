"""Cross-validation, for `train --cv`."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.loaded import Loaded
from perceptron._cli.report import Report, report_of
from perceptron._cli.tally import Tally
from perceptron._common.threads import each
from perceptron._data.rows import Rows, csr_rows
from perceptron._io.labels import Labels


def cross_validate(
    fit: Callable[[Any, Labels], Loaded], X: Any, labels: Labels, folds: NDArray[Any], n_jobs: int
) -> Report:
    """Predict each fold with a model fitted on the others, and measure all rows together."""

    def without(fold: int) -> Loaded:
        return fit(_take(X, folds != fold), labels.take(folds != fold))

    tally = Tally(list(map(str, labels.names)))
    for fold, loaded in enumerate(each(without, range(folds.max() + 1), n_jobs)):
        held = folds == fold
        tally.add(loaded, _take(X, held), labels.take(held))
    return report_of(tally, loaded)


def split(labels: Labels, n_folds: int, seed: int) -> NDArray[Any]:
    """Each row's fold. With one label a row, every fold gets its share of each class."""
    if n_folds > labels.n_rows:
        raise ValueError(f"--cv {n_folds} needs as many rows, but there are {labels.n_rows}")
    order = np.random.default_rng(seed).permutation(labels.n_rows)
    if labels.counts is None:
        order = order[np.argsort(labels.codes[order], kind="stable")]
    folds = np.empty(labels.n_rows, np.int64)
    folds[order] = np.arange(labels.n_rows) % n_folds
    return folds


def _take(X: Any, chosen: NDArray[np.bool_]) -> Any:
    if isinstance(X, list):
        return list(compress(X, chosen))
    if not isinstance(X, Rows):
        return X.filter(chosen)
    if X.indptr is None or X.indices is None:
        return X.values.reshape(len(X), -1)[chosen]
    lengths = np.diff(X.indptr)
    starts = np.concatenate([[0], np.cumsum(lengths[chosen])]).astype(X.indptr.dtype)
    pairs = np.repeat(chosen, lengths)
    return csr_rows(starts, X.indices[pairs], X.values[pairs], X.n_features)
