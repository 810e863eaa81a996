"""Weights as the JSON and arrays of the saved format, and back."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count
from perceptron._model.rule import Counters, Rule, Scaling
from perceptron._model.state import PARTS, check_size
from perceptron._model.weights import Weights


def pack(weights: Weights) -> tuple[dict[str, Any], Arrays]:
    """The whole state, as JSON and as arrays that leave out the zeros."""
    used = weights["w"] != 0
    if weights.rule.average:
        used |= weights["u"] != 0
    places = np.flatnonzero(used)
    arrays = {
        name: weights[name].take(places) if PARTS[name].by_feature else weights[name].copy()
        for name in weights.arrays
    }
    if 32 * len(places) > used.size:  # whichever is smaller
        arrays["used"] = np.packbits(used)
    else:
        arrays["places"] = places.astype(np.min_scalar_type(used.size))
    if weights.scaling is not None:
        factors, arrays["centred"], arrays["centres"] = weights.scaling
        arrays["scaled"] = np.flatnonzero(factors != 1)
        arrays["factors"] = factors[arrays["scaled"]]
    rule, counters = weights.rule._asdict(), weights.counters._asdict()
    return {"n_features": weights.n_features, "rule": rule, "counters": counters}, arrays


def unpack(meta: dict[str, Any], arrays: Arrays, n_classes: int) -> Weights:
    """Undo `pack`, trusting nothing."""
    n_features = check_count("n_features", meta["n_features"], minimum=0)
    rule, counters = Rule(**meta["rule"]), Counters(**meta["counters"])
    if not all(0 <= number < math.inf for number in (*rule, *counters)) or 0 < rule.window < 1:
        raise ValueError(f"its rule or its counters are impossible: {rule}, {counters}")
    dtype = np.dtype(np.float32 if arrays["w"].dtype.char == "f" else np.float64)
    check_size(n_features, n_classes, dtype, rule)
    scaling = None
    if "factors" in arrays:
        scaled, centred = (_places(arrays, name, n_features) for name in ("scaled", "centred"))
        factors = np.ones(n_features, dtype)
        factors[scaled] = stored_floats(arrays, "factors", scaled.shape, dtype, minimum=0)
        scaling = Scaling(factors, centred, stored_floats(arrays, "centres", centred.shape).copy())
    weights = Weights(n_features, n_classes, dtype, rule, scaling)
    size = weights["w"].size
    if "used" not in arrays:
        places = _places(arrays, "places", size)
    elif arrays["used"].shape == ((size + 7) // 8,):
        places = np.flatnonzero(np.unpackbits(arrays["used"], count=size).view(bool))
    else:
        raise ValueError(f"used does not have a bit for each of {size} places")
    for name, array in weights.arrays.items():
        if PARTS[name].by_feature:
            array.reshape(-1)[places] = stored_floats(arrays, name, places.shape, array.dtype)
        else:
            array[:] = stored_floats(arrays, name, array.shape)
    weights.counters = counters
    if not 0 <= weights["born"].min() <= weights["born"].max() <= counters.clock:
        raise ValueError("a class is older or younger than the model's clock allows")
    return weights


def stored_floats(
    arrays: Arrays,
    name: str,
    shape: tuple[int, ...],
    dtype: DTypeLike = np.float64,
    minimum: float = -math.inf,
) -> NDArray[Any]:
    """An array from a saved model, which must have this shape and type, and be finite."""
    array = arrays[name]
    if array.shape != shape or array.dtype.char != np.dtype(dtype).char:
        raise ValueError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}")
    if array.size and not (np.isfinite(array).all() and array.min() >= minimum):
        raise ValueError(f"{name} holds a value that is out of range or not finite")
    return np.ascontiguousarray(array, dtype)


def _places(arrays: Arrays, name: str, size: int) -> NDArray[np.int64]:
    places = arrays[name]
    if places.ndim != 1 or places.dtype.kind not in "iu":
        raise ValueError(f"{name} is not a list of integers")
    if len(places) and (
        places[0] < 0 or int(places[-1]) >= size or (places[1:] <= places[:-1]).any()
    ):
        raise ValueError(f"{name} must rise, and stay between 0 and {size}")
    return places.astype(np.int64)
