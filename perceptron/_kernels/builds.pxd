from perceptron._kernels.job cimport Job


cdef Py_ssize_t run(const Job* job, bint brief) except -1
