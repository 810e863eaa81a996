"""Packs lists of rows into one matrix, without running Python code for each row."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from perceptron._data.convert cimport copy_indices, copy_values
from perceptron._data.rows cimport Rows, sparse_row
from perceptron._kernels.merge cimport Merged, add, begin, release
from perceptron._kernels.arithmetic cimport rises

from perceptron._data.rows import csr_rows, dense_rows

cnp.import_array()


cdef cnp.ndarray empty(cnp.npy_intp n, int type_number):
    return cnp.PyArray_EMPTY(1, &n, type_number, 0)


def pack_dense(rows):
    """Equally long rows of numbers."""
    cdef tuple items = tuple(rows)
    cdef Py_ssize_t i = 0, width = len(items[0]) if items else 0
    cdef cnp.ndarray out = np.empty((len(items), width))
    try:
        for i in range(len(items)):
            copy_values(items[i], <double*> cnp.PyArray_DATA(out) + i * width, width)
    except ValueError as error:
        raise ValueError(f"row {i}: {error}") from None
    return dense_rows(out)


def pack_pairs(rows, Py_ssize_t n_features):
    """Rows that are `(indices, values)` pairs."""
    cdef tuple items = tuple(rows)
    cdef Py_ssize_t i = 0, n
    cdef int64_t[::1] indptr = np.zeros(len(items) + 1, np.int64)
    cdef cnp.ndarray columns, values
    try:
        for i in range(len(items)):
            indices, _ = items[i]
            indptr[i + 1] = checked_sum(indptr[i], len(indices))
        columns = empty(indptr[len(items)], cnp.NPY_INT64)
        values = empty(indptr[len(items)], cnp.NPY_FLOAT64)
        for i in range(len(items)):
            indices, numbers = items[i]
            n = indptr[i + 1] - indptr[i]
            copy_indices(indices, <int64_t*> cnp.PyArray_DATA(columns) + indptr[i], n)
            copy_values(numbers, <double*> cnp.PyArray_DATA(values) + indptr[i], n)
    except (TypeError, ValueError) as error:
        raise ValueError(f"row {i} is not a pair of indices and their values: {error}") from None
    return csr_rows(indptr.base, columns, values, n_features)


def pack_active(rows, Py_ssize_t n_features):
    """Rows that list their features of value 1. A repeated index counts once."""
    cdef tuple items = tuple(rows)
    cdef Py_ssize_t i = 0, n, total = 0
    cdef int64_t[::1] indptr = np.zeros(len(items) + 1, np.int64)
    cdef cnp.ndarray columns, ones
    try:
        for i in range(len(items)):
            total = checked_sum(total, len(items[i]))
        columns, ones = empty(total, cnp.NPY_INT64), np.ones(total)
        for i in range(len(items)):
            n = min(len(items[i]), total - indptr[i])
            indptr[i + 1] = indptr[i] + copy_distinct(items[i], columns, ones, indptr[i], n)
    except (TypeError, ValueError) as error:
        raise ValueError(f"row {i} is not a list of indices: {error}") from None
    return csr_rows(indptr.base, columns, ones, n_features)


def active_row(indices, Py_ssize_t n_features):
    """One row, as `pack_active` takes them."""
    cdef Py_ssize_t i, n = len(indices)
    cdef cnp.ndarray columns = empty(n, cnp.NPY_INT64), ones = empty(n, cnp.NPY_FLOAT64)
    for i in range(n):
        (<double*> cnp.PyArray_DATA(ones))[i] = 1
    cdef Rows row = sparse_row(columns, ones, n_features)
    row.ends[1] = copy_distinct(indices, columns, ones, 0, n)
    return row


cdef Py_ssize_t checked_sum(Py_ssize_t total, Py_ssize_t n) except -1:
    if n > (<Py_ssize_t> 1 << 48) - total:
        raise ValueError(f"it has {n} entries, more than any machine holds")
    return total + n


cdef Py_ssize_t copy_distinct(
    indices, cnp.ndarray columns, cnp.ndarray ones, Py_ssize_t start, Py_ssize_t n
) except -1:
    """Write n indices at `start`, less those that repeat, and return how many are left."""
    cdef int64_t* out = <int64_t*> cnp.PyArray_DATA(columns) + start
    cdef Merged row
    copy_indices(indices, out, n)
    if rises(out, n):
        return n
    memset(&row, 0, sizeof(row))
    if not begin(&row, n):
        raise MemoryError()
    add(&row, <double*> cnp.PyArray_DATA(ones), out, n, 1)
    memcpy(out, row.columns, 8 * row.n)
    release(&row)
    return row.n
