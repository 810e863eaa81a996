from cpython.pythread cimport PyThread_type_lock


cdef class Lock:
    cdef PyThread_type_lock lock
    cdef unsigned long owner
    cdef Py_ssize_t depth, forks

    cdef int renew(self) except -1
    cdef int acquire(self) except -1
    cdef void release(self) noexcept
