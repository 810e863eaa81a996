from perceptron._kernels.job cimport Job


cdef Py_ssize_t run(const Job* job, bint brief) except -1
cdef Py_ssize_t run_without_gil(const Job* job) except -1 nogil
