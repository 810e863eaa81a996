cimport numpy as cnp


cpdef cnp.ndarray as_values(object values, str name=*)
cpdef cnp.ndarray as_indices(object indices, str name=*)
cdef int copy_values(object values, double* out, Py_ssize_t n) except -1
cdef int copy_indices(object indices, cnp.int64_t* out, Py_ssize_t n) except -1
