"""Makes, grows, packs and unpacks the weights that an `Engine` holds."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._common.errors import check_count, check_memory
from perceptron._model.weights import Engine

Arrays: TypeAlias = dict[str, NDArray[Any]]


class Rule(NamedTuple):
    """How a variant learns. The defaults are the textbook's; `scale` is the mean squared norm."""

    margin: float = 0.0  # update unless the true class leads by more than margin * scale
    bias_step: float = 1.0  # the intercept moves by bias_step + bias_share * scale
    bias_share: float = 0.0
    average: bool = False
    window: float = 0.0  # rows that the average remembers; 0 for all of them
    ticks_on_updates: bool = False  # average over updates, not over rows
    zero_is_negative: bool = False  # a score of exactly 0 is right for the negative class


class Scaling(NamedTuple):
    """Standardising, as the kernels apply it inside each update."""

    factors: Any  # 1 / spread^2 of every column
    centred: NDArray[np.int64]
    centres: NDArray[np.float64]


def check_size(n_features: int, n_classes: int, dtype: DTypeLike, rule: Rule) -> None:
    """Refuse a model that does not fit in memory along with its settled weights."""
    size = (n_features + 1) * (n_classes if n_classes > 2 else 1) * np.dtype(dtype).itemsize
    what = f"a model of {n_features:,} features and {n_classes:,} classes"
    check_memory((2 + rule.average) * size, what)


def new_engine(
    n_features: int,
    rule: Rule,
    n_classes: int = 2,
    dtype: DTypeLike = np.float64,
    scaling: Scaling | None = None,
) -> Engine:
    """All zeros."""
    check_size(n_features, n_classes, dtype, rule)
    return Engine(n_features, n_classes, dtype, rule, scaling)


def copied(old: Engine, *, n_features: int | None = None, rule: Rule | None = None) -> Engine:
    """The same state in new arrays, which may be wider or learn by another rule."""
    width = n_features or old.n_features
    new = new_engine(width, rule or old.rule, old.n_classes, old.dtype, old.scaling)
    new.w[: old.n_features] = old.w
    if old.u is not None and new.u is not None:
        new.u[: old.n_features] = old.u
    new.biases[:] = old.biases
    new.counters = old.counters
    return new


def with_classes(old: Engine, places: list[int], n_classes: int) -> Engine:
    """Add classes: the old ones move to `places`, and the new ones average from now on."""
    new = new_engine(old.n_features, old.rule, n_classes, old.dtype, old.scaling)
    new.counters = old.counters
    if n_classes > 2:
        new.biases[2] = old.counters[0]
        new.biases[2, places] = old.biases[2]
    for source, target in ((old.w, new.w), (old.u, new.u), (old.biases[:2], new.biases[:2])):
        if source is None or target is None:
            continue
        if n_classes == 2:  # a lone class was learned as the negative one
            target[:] = -source if places == [1] else source
        elif old.n_classes <= 2:
            target[:, places] = source * [-0.5, 0.5][: len(places)]
        else:
            target[:, places] = source
    return new


def scale_of(engine: Engine) -> float:
    """The mean squared norm of the rows visited."""
    _, rows, norms, _ = engine.counters
    return norms / max(rows, 1)


def skip_rows(engine: Engine, n_rows: int) -> None:
    """Let the average count rows that would have changed nothing."""
    clock, *totals = engine.counters
    window = engine.rule.window or math.inf
    steady = min(n_rows, max(window - clock, 0), 1e15)
    if window < math.inf and engine.u is not None:
        fade = (1 + 1 / window) ** (steady - n_rows)  # in place of a clock that would overflow
        engine.u[:] *= fade
        engine.biases[1:] *= fade
    engine.counters = (clock + steady, *totals)


def pack(engine: Engine) -> tuple[dict[str, Any], Arrays]:
    """The whole state, as JSON and as arrays that leave out the zeros."""
    used = engine.w != 0
    if engine.u is not None:
        used |= engine.u != 0
    places = np.flatnonzero(used)
    arrays = {
        "w": engine.w.take(places),
        "biases": engine.biases.copy(),
        "counters": np.array(engine.counters),
    }
    if 32 * len(places) > used.size:  # whichever is smaller
        arrays["used"] = np.packbits(used)
    else:
        arrays["places"] = places.astype(np.min_scalar_type(used.size))
    if engine.u is not None:
        arrays["u"] = engine.u.take(places)
    if engine.scaling is not None:
        factors, arrays["centred"], arrays["centres"] = engine.scaling
        arrays["scaled"] = np.flatnonzero(factors != 1)
        arrays["factors"] = factors[arrays["scaled"]]
    return {"n_features": engine.n_features, "rule": engine.rule._asdict()}, arrays


def unpack(meta: dict[str, Any], arrays: Arrays, n_classes: int) -> Engine:
    """Undo `pack`, trusting nothing."""
    n_features = check_count("n_features", meta["n_features"], least=0)
    rule = Rule(**meta["rule"])
    if not all(0 <= number < math.inf for number in rule) or 0 < rule.window < 1:
        raise ValueError(f"its rule is impossible: {rule}")
    dtype = np.dtype(np.float32 if arrays["w"].dtype.char == "f" else np.float64)
    check_size(n_features, n_classes, dtype, rule)
    scaling = None
    if "factors" in arrays:
        scaled, centred = (_places(arrays, name, n_features) for name in ("scaled", "centred"))
        factors = np.ones(n_features, dtype)
        factors[scaled] = stored_floats(arrays, "factors", scaled.shape, dtype, least=0)
        scaling = Scaling(factors, centred, stored_floats(arrays, "centres", centred.shape).copy())
    engine = Engine(n_features, n_classes, dtype, rule, scaling)
    if "used" not in arrays:
        places = _places(arrays, "places", engine.w.size)
    elif arrays["used"].shape == ((engine.w.size + 7) // 8,):
        places = np.flatnonzero(np.unpackbits(arrays["used"], count=engine.w.size).view(bool))
    else:
        raise ValueError(f"used does not have a bit for each of {engine.w.size} places")
    for name, target in (("w", engine.w), ("u", engine.u)):
        if target is not None:
            target.reshape(-1)[places] = stored_floats(arrays, name, places.shape, dtype)
    engine.biases[:] = stored_floats(arrays, "biases", engine.biases.shape)
    engine.counters = tuple(stored_floats(arrays, "counters", (4,), least=0))
    if not 0 <= engine.biases[2].min() <= engine.biases[2].max() <= engine.counters[0]:
        raise ValueError("a class is older or younger than the model's clock allows")
    return engine


def stored_floats(
    arrays: Arrays,
    name: str,
    shape: tuple[int, ...],
    dtype: DTypeLike = np.float64,
    least: float = -math.inf,
) -> NDArray[Any]:
    """An array from a saved model, which must have this shape and type, and be finite."""
    array = arrays[name]
    if array.shape != shape or array.dtype.char != np.dtype(dtype).char:
        raise ValueError(f"{name} is {array.dtype} {array.shape}, not {np.dtype(dtype)} {shape}")
    if array.size and not (np.isfinite(array).all() and array.min() >= least):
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
