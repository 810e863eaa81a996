"""Hypothesis strategies that take a good argument and spoil it."""

import copy

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import sparse

INTEGERS = st.integers(-2, 9) | st.sampled_from([2**31 - 1, -(2**31), 2**32, 2**63 - 1, -(2**63)])
FLOATS = st.sampled_from([0.0, 0.5, np.nan, np.inf, -np.inf, 1e308, 3e38, 1e-320])
SCALARS = INTEGERS | FLOATS | st.sampled_from([None, True, "", "1", "\ud800", b"1", 1j, 2**64])
DTYPES = st.sampled_from([*"?bBhiIqQefdgDO", ">i4", ">i8", ">f4", ">f8", "U3", "S3"])
JUNK = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=4), max_leaves=8) | hnp.arrays(
    hnp.scalar_dtypes() | hnp.array_dtypes(),
    hnp.array_shapes(min_dims=0, min_side=0, max_side=4),
)
PARTS = {
    "csr": ["data", "indices", "indptr"],
    "csc": ["data", "indices", "indptr"],
    "bsr": ["data", "indices", "indptr"],
    "coo": ["data", "row", "col"],
    "dia": ["data", "offsets"],
    "lil": ["data", "rows"],
}


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


RESHAPES = [
    lambda array: array[:0],
    lambda array: array[:-1],
    lambda array: array[::-1],
    lambda array: array[..., :0],
    lambda array: array[..., ::2],
    lambda array: array[..., None],
    lambda array: array.T,
    lambda array: array.ravel(),
    lambda array: np.concatenate([array, array], axis=-1),
    lambda array: np.broadcast_to(array[:1], array.shape),
    lambda array: np.ma.masked_array(array, np.arange(array.size) == 0),
    lambda array: array if array.dtype.hasobject else unaligned(array),
]


@st.composite
def damaged_array(draw, array):
    """One wrong cell, another type or another shape: near enough to pass a careless check."""
    how = draw(st.sampled_from(["cell", "type", "shape"]))
    if not array.size:
        return draw(JUNK)
    if how == "shape":
        return draw(st.sampled_from(RESHAPES))(array)
    with np.errstate(all="ignore"):
        if how == "type" and array.dtype.kind in "iuf":
            return array.astype(draw(DTYPES))
        array, at = array.copy(), draw(st.integers(0, array.size - 1))
        if array.dtype.hasobject:
            array.flat[at] = draw(damaged(array.flat[at]))
        else:
            value = draw(FLOATS if array.dtype.kind == "f" else INTEGERS)
            array.flat[at] = np.array(value).astype(array.dtype)
        return array


@st.composite
def damaged_sparse(draw, matrix):
    """SciPy checks a matrix when it is made, and never again."""
    matrix, part = copy.deepcopy(matrix), draw(st.sampled_from(PARTS[matrix.format]))
    spoiled = draw(damaged_array(getattr(matrix, part)))
    if part in ("row", "col") and hasattr(matrix, "coords"):  # their setters would convert
        matrix.coords = (spoiled, matrix.col) if part == "row" else (matrix.row, spoiled)
    else:
        setattr(matrix, part, spoiled)
    return matrix


@st.composite
def damaged_items(draw, items):
    at = draw(st.integers(0, len(items) - 1))
    instead = draw(st.lists(damaged(items[at]), max_size=2))
    return type(items)([*items[:at], *instead, *items[at + 1 :]])


def damaged(value):
    """Junk, or more often something close to the value."""
    if sparse.issparse(value):
        return damaged_sparse(value)
    if isinstance(value, np.ndarray):
        near = damaged_array(value)
    elif isinstance(value, dict):
        near = damaged_items(list(value.values())).map(lambda new: dict(enumerate(new)))
    elif isinstance(value, list | tuple) and value:
        near = damaged_items(value)
    else:
        near = SCALARS
    return st.sampled_from([near, near, near, JUNK]).flatmap(lambda strategy: strategy)
