cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t

from perceptron._data.rows cimport Rows
from perceptron._kernels.job cimport Job, State, Task


@cython.final
cdef class Weights:
    cdef State state
    cdef int type_number
    cdef Weights frozen
    cdef readonly Py_ssize_t n_features, n_classes
    cdef readonly object dtype
    cdef readonly dict arrays
    cdef object current_rule, scaling_arrays

    cdef Job job(self, Task task, Rows rows, Py_ssize_t start, Py_ssize_t stop) except *
    cdef int run_scores(self, Job* job, Rows rows) except -1
    cdef int score_into(self, Rows row, void* out, int32_t* best) except -1
    cpdef learn_one(self, x, int32_t label, double weight, bint forced=*)
    cpdef Py_ssize_t best_one(self, x) except -1
    cpdef score_one(self, x)
