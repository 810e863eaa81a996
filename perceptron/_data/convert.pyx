"""Turns lists and arrays of any type into arrays that the kernels read, copying only if needed."""

from collections.abc import Iterator, Mapping

import numpy as np

cimport numpy as cnp
from cpython.bool cimport PyBool_Check
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.list cimport PyList_GET_ITEM
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyObject
from libc.string cimport memcpy

from perceptron._data.frames import index_of, is_sparse

cnp.import_array()


cdef inline bint is_vector(object array, int type_number):
    """Whether this is a plain 1-D array of that type: contiguous, aligned and in native order."""
    return (
        cnp.PyArray_CheckExact(array)
        and cnp.PyArray_TYPE(array) == type_number
        and cnp.PyArray_NDIM(array) == 1
        and cnp.PyArray_ISCARRAY_RO(array)
    )


cdef bint unbox_values(list items, double* out):
    """The fast path for a list: False unless it holds only Python's own numbers."""
    cdef Py_ssize_t i
    cdef int overflow = 0
    cdef PyObject* item
    for i in range(len(items)):
        item = PyList_GET_ITEM(items, i)  # borrowed: counting references would write to them all
        if PyFloat_CheckExact(<object> item):
            out[i] = PyFloat_AS_DOUBLE(<object> item)
        elif PyLong_CheckExact(<object> item) or PyBool_Check(<object> item):
            out[i] = <double> PyLong_AsLongLongAndOverflow(<object> item, &overflow)
            if overflow:
                return False
        else:
            return False
    return True


cdef bint unbox_indices(list items, cnp.int64_t* out):
    cdef Py_ssize_t i
    cdef int overflow = 0
    cdef PyObject* item
    for i in range(len(items)):
        item = PyList_GET_ITEM(items, i)
        if not PyLong_CheckExact(<object> item):
            return False
        out[i] = PyLong_AsLongLongAndOverflow(<object> item, &overflow)
        if overflow:
            return False
    return True


def as_floats(data, str name):
    """An array of any shape as native float32, if it was that, or else as float64."""
    if type(data) is not np.ndarray:
        if isinstance(data, (Mapping, Iterator)) or is_sparse(data):
            raise ValueError(
                f"{name} must be a list or an array of numbers, not a {type(data).__name__}. "
                "One sparse row is (row.indices, row.data), and dicts are for DictPerceptron"
            )
        if index_of(data) is not None:  # NumPy's search of a pandas row for attributes is slow
            data = data.values
        masked = isinstance(data, np.ndarray) and np.ma.is_masked(data)
        try:
            data = np.ma.filled(data.astype(float), np.nan) if masked else np.asarray(data)
        except ValueError as error:
            raise ValueError(f"{name} must be an array of numbers: {error}") from None
    kind = data.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers")
    if kind not in "biufO":
        raise ValueError(f"{name} must hold numbers, not {data.dtype}")
    if kind == "O":
        return unbox_objects(data, name)
    if data.dtype.char == "f":
        return data.astype(np.float32, copy=False)
    return data.astype(np.float64, order="K" if data.dtype.char == "d" else "C", copy=False)


cdef unbox_objects(data, str name):
    try:
        return data.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        pass
    for place, item in np.ndenumerate(data):
        try:
            float(np.nan if item is None else item)
        except (TypeError, ValueError, OverflowError) as error:
            where = f"row {place[0]}, column {place[1]} of {name}" if len(place) == 2 else name
            kind = TypeError if isinstance(item, (dict, set)) else ValueError
            raise kind(f"{where} holds {item!r:.40}, not a number: {error}") from None
    raise ValueError(f"{name} must hold numbers")


cdef cnp.ndarray flat(array, str name):
    if array.ndim != 1:
        raise ValueError(f"{name} must be 1-D, but has shape {array.shape}")
    return np.require(array, requirements=["C", "A", "E"])


cpdef cnp.ndarray as_values(object values, str name="values"):
    """A 1-D float32 or float64 array."""
    cdef cnp.npy_intp n
    if is_vector(values, cnp.NPY_FLOAT64) or is_vector(values, cnp.NPY_FLOAT32):
        return values
    if type(values) is list:
        n = len(<list> values)
        out = cnp.PyArray_EMPTY(1, &n, cnp.NPY_FLOAT64, 0)
        if unbox_values(values, <double*> cnp.PyArray_DATA(out)):
            return out
    return flat(as_floats(values, name), name)


cpdef cnp.ndarray as_indices(object indices, str name="indices"):
    """A 1-D int32 or int64 array."""
    cdef cnp.npy_intp n
    if is_vector(indices, cnp.NPY_INT32) or is_vector(indices, cnp.NPY_INT64):
        return indices
    if type(indices) is list:
        n = len(<list> indices)
        out = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT64, 0)
        if unbox_indices(indices, <cnp.int64_t*> cnp.PyArray_DATA(out)):
            return out
    array = np.asarray(list(indices) if isinstance(indices, (set, frozenset)) else indices)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers that fit in 64 bits, not {array.dtype}")
    return flat(array.astype(np.int64, copy=False), name)


cdef int check_length(cnp.ndarray array, Py_ssize_t n) except -1:
    if array.shape[0] != n:
        raise ValueError(f"found {array.shape[0]} values where {n} belong")


cdef int copy_values(object values, double* out, Py_ssize_t n) except -1:
    """Write exactly n values."""
    cdef Py_ssize_t i
    if type(values) is list and len(<list> values) == n and unbox_values(values, out):
        return 0
    cdef cnp.ndarray array = as_values(list(values) if type(values) is tuple else values)
    check_length(array, n)
    if cnp.PyArray_ITEMSIZE(array) == 8:
        memcpy(out, cnp.PyArray_DATA(array), 8 * n)
    else:
        for i in range(n):
            out[i] = (<float*> cnp.PyArray_DATA(array))[i]


cdef int copy_indices(object indices, cnp.int64_t* out, Py_ssize_t n) except -1:
    """Write exactly n indices."""
    cdef Py_ssize_t i
    if type(indices) is list and len(<list> indices) == n and unbox_indices(indices, out):
        return 0
    cdef cnp.ndarray array = as_indices(list(indices) if type(indices) is tuple else indices)
    check_length(array, n)
    if cnp.PyArray_ITEMSIZE(array) == 8:
        memcpy(out, cnp.PyArray_DATA(array), 8 * n)
    else:
        for i in range(n):
            out[i] = (<cnp.int32_t*> cnp.PyArray_DATA(array))[i]
