"""Labels and weights of any type in; class numbers and plain floats out."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._common.checks import check_number
from perceptron._common.errors import sklearn_class
from perceptron._data.convert import as_values
from perceptron._data.factorize import factorize
from perceptron._data.frames import as_column, index_of, is_sparse

Codes: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[Any]
ClassWeight: TypeAlias = Mapping[Any, float] | str | None

MAX_WEIGHT = 1e100  # so that no total of weights overflows
MAX_PADDED = 64  # characters, beyond which labels are objects: NumPy pads all to the longest


def distinct(y: Any, n_rows: int) -> tuple[Labels, Codes]:
    """The labels that occur, checked but unsorted, and each row's place among them."""
    if y is None:
        raise ValueError("this requires y to be passed, but the target y is None")
    items = list(y) if isinstance(y, tuple | Iterator) else y
    if type(items) is not list or (items and isinstance(items[0], list | tuple | np.ndarray)):
        items = _as_column(items)
    if len(items) != n_rows:
        raise ValueError(f"there are {n_rows} rows but {len(items)} labels")
    if isinstance(items, np.ndarray) and not items.dtype.hasobject:
        codes, firsts = factorize(items)
        values = items[firsts]
        if values.dtype.kind not in "biuUS":
            _check_labels(values.tolist(), firsts)
        return values, codes
    objects = items if isinstance(items, list) else items.tolist()
    try:
        codes, firsts = factorize(objects)
    except TypeError as error:
        raise ValueError(
            f"each row takes one label, such as a number or a string: {error}"
        ) from None
    found = [objects[first] for first in firsts]
    _check_labels(found, firsts)
    as_objects = objects is not items and all(isinstance(label, str) for label in found)
    return label_array(found, np.dtype(object) if as_objects else None), codes


def encode(y: Any, n_rows: int) -> tuple[Labels, Codes]:
    """The sorted classes, and each row's class number.

    As in scikit-learn, a class stays even if all its rows have weight 0: its ensembles rely on it.
    """
    values, codes = distinct(y, n_rows)
    classes = label_array(sort_labels(values.tolist()), values.dtype)
    return classes, recode(values, codes, numbering(classes.tolist()), 0)


def encode_among(classes: Labels, y: Any, n_rows: int) -> Codes:
    """Each row's place among these classes, or -1 for a label that they lack."""
    values, codes = distinct(y, n_rows)
    labels = classes.tolist()
    for label in values.tolist():
        if labels and isinstance(label, str) != isinstance(labels[0], str):
            raise ValueError(
                f"y has the label {label!r:.40}, but the model's are of another type, such as "
                f"{labels[0]!r:.40}: convert y"
            )
    return recode(values, codes, numbering(labels), -1)


def numbering(labels: list[Any]) -> dict[Any, int]:
    """Each label's place."""
    return {label: code for code, label in enumerate(labels)}


def in_use(values: Labels, codes: Codes, weights: Floats | None) -> Labels:
    """The labels that some row of non-zero weight has."""
    if weights is None or weights.all():
        return values
    return values[np.bincount(codes, weights, len(values)) > 0]


def recode(values: Labels, codes: Codes, numbers: Mapping[Any, int], unknown: int) -> Codes:
    """Turn places among `values` into the given class numbers."""
    table = [numbers.get(label, unknown) for label in values.tolist()]
    return codes if table == list(range(len(table))) else np.array(table, np.int32).take(codes)


def sort_labels(labels: list[Any]) -> list[Any]:
    """Sorted, and each once."""
    try:
        return sorted(set(labels))
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"labels must be of one type that can be sorted, got {kinds}") from None


def label_array(labels: list[Any], dtype: np.dtype[Any] | None = None) -> Labels:
    """An array that gives back exactly these labels: of objects, if no other type does."""
    if dtype is None and {type(label) for label in labels} in ({np.datetime64}, {np.timedelta64}):
        return np.array(labels)
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if dtype is None and any(isinstance(x, str | bytes) and len(x) > MAX_PADDED for x in labels):
        dtype = np.dtype(object)
    if all(isinstance(label, str | bytes | int | float) for label in labels) or dtype is not None:
        array = np.array(labels, dtype)
        promoted = array.dtype.kind == "f" and not any(type(label) is float for label in labels)
        if array.tolist() == labels and not (promoted and labels):
            return array
    return np.fromiter(labels, object, len(labels))


def label_list(classes: Labels) -> list[Any]:
    """The labels as users get them back. `tolist` would make integers of nanosecond times."""
    labels: list[Any] = classes.tolist()
    return list(classes) if classes.dtype.kind in "mM" and int in map(type, labels) else labels


def as_signs(y: Any, n_rows: int, negative: int = -1) -> Codes:
    """0 where the label is `negative` and 1 where it is 1. Any other label is refused."""
    values, codes = distinct(y, n_rows)
    for code, label in enumerate(values.tolist()):
        if label not in (negative, 1):
            expected = "-1 or +1" if negative else "0 or 1"
            row = np.argmax(codes == code)
            raise ValueError(f"labels must be {expected}, but row {row} has {label!r}")
    return recode(values, codes, {1: 1}, 0)


def as_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats | None:
    """One checked weight for each row."""
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights = as_values(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if len(weights) != n_rows:
        raise ValueError(f"there are {n_rows} rows but {len(weights)} sample weights")
    if n_rows and not 0 <= weights.min() <= weights.max() <= MAX_WEIGHT:
        row = int(np.argmin((weights >= 0) & (weights <= MAX_WEIGHT)))
        check_number(f"the weight of row {row}", float(weights[row]), zero=True, maximum=MAX_WEIGHT)
    return weights


def weight_of(label: Any, class_weight: ClassWeight) -> float:
    """One label's weight, as a stream can know it."""
    if isinstance(class_weight, dict | Mapping):
        weight = class_weight.get(label, 1.0)
        return check_number("each class_weight", weight, zero=True, maximum=MAX_WEIGHT)
    if isinstance(class_weight, str) and class_weight == "balanced":
        raise ValueError(
            "class_weight='balanced' needs all the labels at once, which a stream does not "
            "have: pass the weights themselves, as class_weight={label: weight}"
        )
    raise ValueError(f"class_weight must be None, 'balanced' or a dict, got {class_weight!r}")


def class_weights(class_weight: ClassWeight, labels: list[Any], totals: NDArray[Any]) -> Floats:
    """Each class's weight, given how much data each has."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        return np.asarray(totals[totals > 0].mean() / np.where(totals > 0, totals, np.inf))
    weights = np.array([weight_of(label, class_weight) for label in labels])
    strangers = set(class_weight or ()).difference(labels)
    if strangers and not set(class_weight or ()).issuperset(labels):
        raise ValueError(f"class_weight names {strangers.pop()!r}, which is not among the labels")
    if np.count_nonzero(weights) < 2:
        raise ValueError("class_weight must be above zero for at least two classes")
    return weights


def log_weights(by_class: Floats) -> Floats:
    """What class weights add to logits. A weight of 0 is one that no probability makes up for."""
    return np.log(np.maximum(by_class / (by_class.max() or 1), 1e-30))


def row_weights(by_class: Floats, codes: Codes, weights: Floats | None) -> Floats:
    """Each row's class weight, times its own weight."""
    product = by_class[codes]
    if weights is not None:
        product *= weights
    return product


def _as_column(y: Any) -> Labels:
    if is_sparse(y):
        raise ValueError("y is a sparse matrix, but each row takes one label: pass a 1-D array")
    if isinstance(y, np.ndarray) and type(y) is not np.ndarray and np.ma.is_masked(y):
        raise ValueError(f"the label of row {np.ma.getmaskarray(y).argmax()} is missing (masked)")
    if index_of(y) is None and (column := as_column(y)) is not None:
        if column.null_count():  # NumPy would get one of the labels from Arrow's dictionary
            raise ValueError(f"the label of row {column.is_null().arg_true()[0]} is missing (null)")
        if column.implementation.is_polars():
            column = column.to_native()  # any other way pads its strings to the longest
        y = column.to_numpy()
    array = np.asarray(y, dtype=object if type(y) is list else None)
    if array.ndim == 2 and array.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected: pass y.ravel()",
            sklearn_class("DataConversionWarning") or UserWarning,
            stacklevel=5,
        )
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"y should be a 1d array with one label a row, but has shape {array.shape}; "
            "only fit takes several labels a row"
        )
    return array


def _check_labels(labels: list[Any], rows: list[int]) -> None:
    for label, row in zip(labels, rows, strict=True):
        if label is None or type(label).__name__ == "NAType" or label != label:
            raise ValueError(f"the label of row {row} is missing (None or NaN)")
        if isinstance(label, complex | tuple):
            raise ValueError(f"Unknown label type: row {row} has {label!r}, which is not one class")
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise ValueError(
                f"Unknown label type: continuous. Row {row} has the label {label!r}, "
                "but a classifier needs whole numbers, strings or booleans"
            )
