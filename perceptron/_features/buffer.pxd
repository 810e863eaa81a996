cimport cython


@cython.final
cdef class Vector:
    cdef object array
    cdef char* data
    cdef Py_ssize_t size, capacity, itemsize
    cdef void* room(self, Py_ssize_t extra) except NULL nogil
    cdef int grow(self, Py_ssize_t capacity) except -1
    cdef object values(self)
