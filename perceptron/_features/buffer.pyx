"""Scratch space and output for compiled encoders."""

cimport cython
cimport numpy as cnp

import numpy as np

cnp.import_array()


@cython.final
cdef class Vector:
    """A NumPy array that code without the GIL can append to."""

    def __init__(self, array, Py_ssize_t size=0):
        self.array = array
        self.data = cnp.PyArray_BYTES(array)
        self.size, self.capacity, self.itemsize = size, len(array), array.itemsize

    cdef void* room(self, Py_ssize_t extra) except NULL nogil:
        """Point past the last item, at space for `extra` more. The caller then adds to `size`."""
        if self.size + extra > self.capacity:
            with gil:
                self.grow(max(self.size + extra, 2 * self.capacity))
        return self.data + self.size * self.itemsize

    cdef int grow(self, Py_ssize_t capacity) except -1:
        larger = np.empty(capacity, self.array.dtype)
        larger[:self.size] = self.values()
        self.__init__(larger, self.size)
        return 0

    cdef object values(self):
        return self.array[:self.size]
