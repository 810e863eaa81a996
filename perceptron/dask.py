"""Train a `Perceptron` on a Dask cluster, and predict there."""

from __future__ import annotations

import copy
import re
from functools import partial
from typing import Any

import numpy as np

try:
    import dask.array as da
    from dask import delayed, is_dask_collection
    from dask.utils import is_dataframe_like, is_series_like
    from distributed import Future
except ImportError as error:
    raise ImportError(f"perceptron.dask needs the [dask] extra: {error}") from error

from perceptron._api.streaming import adopt
from perceptron._common.checks import check_count
from perceptron._training import cluster, shards
from perceptron._training.plan import make_plan
from perceptron.estimator import Perceptron

__all__ = ["fit", "predict"]

_SHUFFLE = re.compile(r"(disk|task|simple|p2p)shuffle-|hashjoinp2p-")  # as Dask names its tasks


def fit(model: Perceptron, X: Any, y: Any, n_shards: int | None = None) -> Perceptron:
    """Train `model` from zero on data that lies on a cluster, and return it.

    Parameters
    ----------
    model : Perceptron
        Its settings mean what they do on one machine, but `probability` is refused.
    X : Dask DataFrame or array
        An array's blocks may be dense or SciPy CSR.
    y : column name, Dask array or Series
        The column of `X` that has the labels; the others are the features. Or the labels
        themselves, in the same blocks of rows as `X`.
    n_shards : int or None
        None is one for each worker. The same blocks, `n_shards` and `random_state` always give the
        same model.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> frame = dd.from_dict({"size": [1, 2, 3, 4], "label": [0, 0, 1, 1]}, npartitions=2)
    >>> fit(Perceptron(), frame, "label").predict([[0], [9]]).tolist()
    [0, 1]
    """
    if not isinstance(model, Perceptron):
        raise TypeError(f"model must be a Perceptron, not a {type(model).__name__}")
    plan_for = partial(make_plan, vars(model))
    if plan_for(np.float64).probability:  # and any bad setting, before the data is read
        raise ValueError(
            "probability=True cannot calibrate across shards: the default rule has probabilities "
            "without it"
        )
    n_shards = len(cluster.workers()) if n_shards is None else check_count("n_shards", n_shards)
    named = isinstance(y, str | int)
    split = delayed(shards.split_frame if named else shards.split, nout=1 + n_shards)
    pairs = _with_column(X, y) if named else _with_labels(X, y)
    blocks = [list(split(*pair, at, n_shards)) for at, pair in enumerate(pairs)]
    return adopt(model, cluster.fit_blocks(plan_for, blocks))


def predict(model: Perceptron, X: Any) -> Any:
    """A lazy Dask array of each row's label, from the model as it is now."""
    dtype, frozen = model.classes_.dtype, delayed(copy.deepcopy(model), traverse=False)
    blocks = _blocks(X)
    lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(blocks)
    labels = [delayed(_predict)(frozen, block, number) for number, block in enumerate(blocks)]
    return da.concatenate(
        [da.from_delayed(each, (n,), dtype) for each, n in zip(labels, lengths, strict=True)]
    )


def _predict(model: Perceptron, X: Any, block: int) -> Any:
    with shards.naming(block):
        return model.predict(X)


def _blocks(data: Any, name: str = "X", optimise: bool = False) -> list[Any]:
    """Optimised apart, two parts of a frame would each be read, and might be cut differently."""
    if not is_dask_collection(data):
        raise TypeError(f"{name} must be a Dask array or DataFrame, not a {type(data).__name__}")
    if isinstance(data, da.Array):
        data = data.rechunk(dict.fromkeys(range(1, data.ndim), -1))
    blocks = data.to_delayed(optimize_graph=optimise)
    return list(blocks.ravel() if isinstance(data, da.Array) else blocks)


def _with_column(frame: Any, label: str | int) -> list[tuple[Any, Any]]:
    blocks = _blocks(frame, optimise=True)
    if isinstance(frame, da.Array) or frame.ndim != 2:
        raise TypeError(f"y names the column {label!r}, so X must be a Dask DataFrame")
    if label not in frame.columns:
        raise ValueError(f"X has no column {label!r}: its columns are {list(frame.columns)}")
    return [(block, delayed(label, traverse=False)) for block in blocks]


def _with_labels(X: Any, y: Any) -> list[tuple[Any, Any]]:
    y_is_frame = is_dask_collection(y) and not isinstance(y, da.Array)
    if isinstance(X, da.Array) and not np.isnan(X.shape[0]) and not y_is_frame:
        y = da.asarray(y)
        if y.shape[0] == X.shape[0]:
            y = y.rechunk({0: X.chunks[0]})
        elif not np.isnan(y.shape[0]):
            raise ValueError(f"there are {X.shape[0]} rows but {y.shape[0]} labels")
    blocks, labels = _blocks(X), _blocks(y, "y")
    if _orderings(X, blocks[0]) != _orderings(y, labels[0]):
        raise ValueError(
            "X and y were shuffled, merged, sorted or persisted apart, so their rows may be in "
            "different orders: keep the labels in the frame, and call fit(model, frame, 'label')"
        )
    if len(blocks) != len(labels):
        raise ValueError(f"X has {len(blocks)} blocks of rows but y has {len(labels)}: rechunk y")
    return list(zip(blocks, labels, strict=True))


def _orderings(data: Any, block: Any) -> set[str]:
    """The tasks after which the rows may be in any order.

    They are a frame's shuffles, and its persisted blocks, whose graphs are gone.
    """
    graph = {key: task for key, task in block.dask.items() if isinstance(key, tuple)}
    names = {key[0] for key in graph}
    found = set(filter(_SHUFFLE.search, names))
    from_frame = not isinstance(data, da.Array) or any("values-" in name for name in names)
    if from_frame or np.isnan(data.shape[0]):
        found.update(
            key[0]
            for key, task in graph.items()
            if isinstance(task, Future | np.ndarray)
            or is_dataframe_like(task)
            or is_series_like(task)
        )
    return found
