cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from perceptron._kernels.job cimport Matrix


@cython.final
cdef class Rows:
    cdef Matrix matrix
    cdef Py_ssize_t n_rows
    cdef readonly cnp.ndarray values, indices, indptr
    cdef public object frame  # the one that the values came from, which names the columns in errors
    cdef int64_t[2] ends  # the indptr of a single row
    cdef public bint checked  # `measure` has passed every row, so training may trust them

    cdef int make_contiguous(self) except -1


cdef Rows sparse_row(cnp.ndarray columns, cnp.ndarray values, Py_ssize_t n_features)
cpdef Rows one_row(object x, Py_ssize_t n_features)
