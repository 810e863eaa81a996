cimport numpy as cnp

from perceptron._data.rows cimport Rows
from perceptron._kernels.job cimport Job, Matrix, State, Task


cdef Job job_for(
    Task task, State* state, Matrix* matrix, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil
cdef cnp.ndarray aligned_zeros(Py_ssize_t size, int type_number)
cdef void* data(cnp.ndarray array, int type_number, Py_ssize_t size) except? NULL
cdef State state_for(Rows rows) noexcept
cdef bind_scaling(State* state, scaling, bint growing)
cdef int measure(State* state, Rows rows, double* norms) except -1
