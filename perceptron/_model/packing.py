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
    """The whole state, as JSON and as arrays that leave out the zeros if that halves them."""
    used = weights["w"] != 0
    if weights.rule.average:
        used |= weights["u"] != 0
    arrays: Arrays = {}
    n_used, places, scaled = np.count_nonzero(used), None, None
    if 2 * n_used < used.size:
        places = np.flatnonzero(used)
        if 32 * n_used > used.size:  # whichever is smaller
            arrays["used"] = np.packbits(used)
        else:
            arrays["places"] = places.astype(np.min_scalar_type(used.size))
    if (scaling := weights.scaling) is not None:
        factors, arrays["centred"], arrays["centres"] = scaling
        if factors is not None:
            scaled = np.flatnonzero(factors != _usual_factor(weights.rule))
            arrays["scaled"], arrays["factors"] = scaled, factors[scaled]
    for name in weights.arrays:
        part, array = PARTS[name], weights[name]
        if not part.by_score:
            arrays[name] = array[scaled]
        else:
            sparse = part.by_feature and places is not None
            arrays[name] = array.ravel()[places] if sparse else array.flatten()
    rule, counters = weights.rule._asdict(), weights.counters._asdict()
    return {"n_features": weights.n_features, "rule": rule, "counters": counters}, arrays


def unpack(meta: dict[str, Any], arrays: Arrays, n_classes: int) -> Weights:
    """Undo `pack`, trusting nothing."""
    n_features = check_count("n_features", meta["n_features"], minimum=0)
    rule, counters = Rule(**meta["rule"]), Counters(**meta["counters"])
    if (
        not all(0 <= (number or 0) < math.inf for number in (*rule, *counters))
        or 0 < rule.window < 1
    ):
        raise ValueError(f"its rule or its counters are impossible: {rule}, {counters}")
    if (
        max(counters.rows, counters.tracked, counters.fit_rows) > 2**53
        or counters.share > 1
        or counters.slope > 2
        or not counters.unit
    ):
        raise ValueError(f"its counters are impossible: {counters}")
    if counters.fit_rows and not counters.rows:
        raise ValueError("it was fitted, but has seen no row")
    dtype = np.dtype(np.float32 if arrays["w"].dtype.char == "f" else np.float64)
    check_size(n_features, n_classes, dtype, rule)
    weights = Weights(n_features, n_classes, dtype, rule, _scaling(arrays, n_features, dtype, rule))
    places = _used_places(arrays, weights["w"].size)
    for name, array in weights.arrays.items():
        part, flat = PARTS[name], array.reshape(-1)
        if not part.by_score:
            scaled = _places(arrays, "scaled", n_features)
            array[scaled] = stored_floats(arrays, name, (len(scaled), array.shape[1]))
            if (
                len(scaled)
                and not 0 <= arrays[name][:, 0].min() <= arrays[name][:, 0].max() < 2**53
            ):
                raise ValueError("a column's count is impossible")
        elif part.by_feature and places is not None:
            flat[places] = stored_floats(arrays, name, places.shape, array.dtype)
        else:
            flat[:] = stored_floats(arrays, name, flat.shape, array.dtype)
    weights.counters = counters
    if not 0 <= weights["born"].min() <= weights["born"].max() <= counters.clock:
        raise ValueError("a class is older or younger than the model's clock allows")
    return weights


def _usual_factor(rule: Rule) -> float:
    return 0.0 if rule.band else 1.0


def _scaling(arrays: Arrays, n_features: int, dtype: DTypeLike, rule: Rule) -> Scaling | None:
    if "centred" not in arrays:
        return None
    factors, centred = None, _places(arrays, "centred", n_features)
    if "factors" in arrays:
        scaled = _places(arrays, "scaled", n_features)
        factors = np.full(n_features, _usual_factor(rule), dtype)
        factors[scaled] = stored_floats(arrays, "factors", scaled.shape, dtype, minimum=0)
    return Scaling(factors, centred, stored_floats(arrays, "centres", centred.shape))


def _used_places(arrays: Arrays, size: int) -> NDArray[np.int64] | None:
    if "used" not in arrays:
        return _places(arrays, "places", size) if "places" in arrays else None
    if arrays["used"].shape != ((size + 7) // 8,):
        raise ValueError(f"used does not have a bit for each of {size} places")
    return np.flatnonzero(np.unpackbits(arrays["used"], count=size).view(bool))


def stored_floats(
    arrays: Arrays,
    name: str,
    shape: tuple[int, ...],
    dtype: DTypeLike = np.float64,
    minimum: float | None = None,
) -> NDArray[Any]:
    """An array from a saved model, which must have this shape and type, and be finite."""
    array = arrays[name]
    if array.shape != shape or array.dtype.char != np.dtype(dtype).char:
        raise ValueError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}")
    if not np.isfinite(array).all() or (minimum is not None and (array < minimum).any()):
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
