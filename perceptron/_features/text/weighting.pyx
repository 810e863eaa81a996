"""Passes over n-gram counts. They trust the arrays, which come straight from a `Counter`."""

from libc.math cimport log, sqrt
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef enum:
    TABULATED = 256

cdef float DAMPED[TABULATED]  # 1 + log(count)
cdef int count
for count in range(1, TABULATED):
    DAMPED[count] = 1 + log(count)

cdef double SMOOTHING = 0.5  # texts' worth of doubt in each naive Bayes estimate


cdef void weigh_row(Row row, const float* scale, float* out) noexcept nogil:
    """Write (1 + log(count)) * scale, brought to unit length."""
    cdef Py_ssize_t j
    cdef double squares = 0
    cdef float count, value
    for j in range(row.size):
        count = row.values[j]
        value = DAMPED[<int>count] if count < TABULATED else <float>(1 + log(count))
        out[j] = value = value * scale[row.columns[j]]
        squares += <double>value * value
    value = <float>(1 / sqrt(squares)) if squares else 0
    for j in range(row.size):
        out[j] *= value


def weigh(
    float[::1] counts, int32_t[::1] columns, const int64_t[::1] starts,
    const float[::1] scale, float[::1] out,
):
    """Weigh the rows into `out`, which may be `counts` itself."""
    cdef Py_ssize_t i, at
    with nogil:
        for i in range(starts.shape[0] - 1):
            at = starts[i]
            weigh_row(Row(&counts[at], &columns[at], starts[i + 1] - at), &scale[0], &out[at])


def frequencies(const int32_t[::1] columns, Py_ssize_t n_columns):
    """Give the number of rows that have each column, without `bincount`'s 64-bit copy."""
    cdef int32_t[::1] rows = np.zeros(n_columns, np.int32)
    cdef Py_ssize_t j
    with nogil:
        for j in range(columns.shape[0]):
            rows[columns[j]] += 1
    return np.asarray(rows)


def renumber(float[::1] counts, int32_t[::1] columns, int64_t[::1] starts, const int32_t[::1] new):
    """Move each column to `new[column]`, in place, and drop it where that is negative."""
    cdef Py_ssize_t i, j, start = 0, kept = 0
    cdef int32_t column
    with nogil:
        for i in range(1, starts.shape[0]):
            for j in range(start, starts[i]):
                column = new[columns[j]]
                counts[kept], columns[kept] = counts[j], column
                kept += column >= 0
            start, starts[i] = starts[i], kept


def class_ratios(
    const int32_t[::1] columns, const int64_t[::1] starts,
    const int64_t[::1] rows, const int32_t[::1] labels, Py_ssize_t n_columns,
):
    """Give each column's highest naive Bayes ratio: its rate in one class over that in the rest.

    Only `rows` count. Their `labels` are sorted, which saves a table of columns x classes.
    """
    cdef int32_t[::1] everywhere = np.zeros(n_columns, np.int32)
    cdef int32_t[::1] here = np.zeros(n_columns, np.int32)
    cdef int32_t[::1] touched = np.empty(n_columns + 1, np.int32)
    cdef float[::1] highest = np.ones(n_columns, np.float32)
    cdef Py_ssize_t i, j, n_touched = 0, size = 0, total = 0, n_rows = rows.shape[0]
    cdef int32_t column
    cdef double share, inside, outside
    with nogil:
        for i in range(n_rows):
            total += starts[rows[i] + 1] - starts[rows[i]]
            for j in range(starts[rows[i]], starts[rows[i] + 1]):
                everywhere[columns[j]] += 1
        for i in range(n_rows):
            size += starts[rows[i] + 1] - starts[rows[i]]
            for j in range(starts[rows[i]], starts[rows[i] + 1]):
                touched[n_touched] = column = columns[j]
                n_touched += here[column] == 0
                here[column] += 1
            if i + 1 < n_rows and labels[i + 1] == labels[i]:
                continue
            share = (size + 0.5) / (total + 1)
            for j in range(n_touched):
                column = touched[j]
                inside = here[column] / share + SMOOTHING
                outside = (everywhere[column] - here[column]) / (1 - share) + SMOOTHING
                highest[column] = max(highest[column], <float>(inside / outside))
                here[column] = 0
            n_touched = size = 0
    return np.asarray(highest)
