"""What `TableClassifier.fit` does: check its arguments, encode the frame, and train."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from perceptron._common.checks import as_seed, check_count
from perceptron._common.progress import Progress
from perceptron._common.threads import thread_count
from perceptron._data.labels import (
    Labels,
    as_weights,
    class_weights,
    encode,
    encode_among,
    log_weights,
)
from perceptron._features.table import encoder
from perceptron._features.table.columns import LEFT_OUT, USED, Column
from perceptron._features.table.copies import originals
from perceptron._features.table.frames import Frame
from perceptron._features.table.layout import Layout
from perceptron._features.table.scorecard import Scorecard, places_in
from perceptron._features.table.summary import summarise
from perceptron._features.table.trainer import Data, Trainer
from perceptron._model.head import Calibration
from perceptron._training.fit import check_classes

MAX_EPOCHS = 30


def fit_table(
    settings: Mapping[str, Any], X: Any, y: Any, sample_weight: Any, validation: Any
) -> Scorecard:
    """With the settings and arguments of `TableClassifier.fit`."""
    n_crosses, n_epochs = settings["interactions"], settings["max_iter"]
    n_crosses = None if n_crosses is None else check_count("interactions", n_crosses, minimum=0)
    n_epochs = MAX_EPOCHS if n_epochs is None else check_count("max_iter", n_epochs)
    n_jobs = thread_count(settings["n_jobs"])
    rng = np.random.default_rng(as_seed(settings["random_state"]))
    frame = Frame(X)
    classes, columns, data = _encode(frame, y, sample_weight, settings["column_types"], n_jobs)
    shifts = np.zeros(len(classes))
    if settings["class_weight"] is not None:
        totals = data.totals(len(classes))
        shifts = log_weights(class_weights(settings["class_weight"], classes.tolist(), totals))
    trainer = Trainer(classes, data.shuffled(rng), rng, n_jobs)
    layout, start = trainer.choose_terms(columns, n_crosses)
    given = _validation_data(validation, layout, frame.named, classes, n_jobs)
    with Progress(n_epochs, bool(settings["verbose"])) as progress:
        model = trainer.train(layout, start, given, n_epochs, progress)
    model.weights["bias"][:] += shifts[1:] - shifts[0] if len(classes) == 2 else shifts
    model.calibration = Calibration(1.0, -shifts)
    return Scorecard(layout, model, frame.named, *summarise(layout, model.weights, data.coded))


def _encode(
    frame: Frame, y: Any, sample_weight: Any, column_types: Any, n_jobs: int
) -> tuple[Labels, list[Column], Data]:
    if not frame.n_rows or not frame.names:
        raise ValueError(
            f"X has {frame.n_rows} rows and {len(frame.names)} feature(s) "
            f"(shape={frame.n_rows, len(frame.names)}) while a minimum of 1 is required."
        )
    declared = _declared(column_types, frame.names)
    weights, rows = as_weights(sample_weight, frame.n_rows), None
    classes, labels = encode(y, frame.n_rows)
    check_classes(classes, weights)
    labels = labels.astype(np.min_scalar_type(len(classes)))
    if weights is not None:  # a row of weight 0 must not shape the bins either
        rows = None if weights.all() else np.flatnonzero(weights).astype(np.int64)
        labels, weights = labels[weights > 0], weights[weights > 0]
    columns, coded = encoder.learn(frame, rows, declared, n_jobs)
    if thinned := originals(columns, coded, labels, weights):  # the copies misled the guesses too
        kept, weights = thinned
        rows, labels = kept if rows is None else rows[kept], labels[kept]
        del columns, coded
        columns, coded = encoder.learn(frame, rows, declared, n_jobs)
    if weights is not None:
        weights /= weights.mean()
    if not coded.codes and not coded.bags:
        found = ", ".join(f"{column.name!r} ({column.type})" for column in columns)
        raise ValueError(
            f"there is nothing to learn from, as every column was left out: {found:.300}. "
            "To use an id, give it another type in column_types"
        )
    return classes, columns, Data(coded, labels, weights, range(coded.n_rows))


def _declared(column_types: Any, names: list[str]) -> dict[str, str]:
    if not isinstance(column_types, Mapping | None):
        raise ValueError(f"column_types must be None or a dict by name, got {column_types!r}")
    declared, known = {}, set(names)
    for key, kind in (column_types or {}).items():
        name = str(key) if str(key) in known else f"x{key}"
        if name not in known:
            raise ValueError(f"column_types names {key!r}, which is not a column of X")
        if kind not in USED + LEFT_OUT:
            raise ValueError(
                f"column {name!r} cannot have the type {kind!r}: "
                f"the types are {', '.join(USED + LEFT_OUT)}"
            )
        declared[name] = kind
    return declared


def _validation_data(
    validation: Any, layout: Layout, named: bool, classes: Labels, n_jobs: int
) -> Data | None:
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise ValueError("validation must be a pair, (X_val, y_val)")
    try:
        frame = Frame(validation[0])
        coded = encoder.encode(frame, places_in(frame, layout.columns, named), n_jobs)
        labels = encode_among(classes, validation[1], frame.n_rows)
        if len(np.unique(labels[labels >= 0])) < 2:
            raise ValueError("the labels must include at least two of the classes")
    except ValueError as error:
        raise ValueError(f"in the validation data, {error}") from None
    return Data(layout.add_one_hots(coded), labels, None, range(frame.n_rows))
