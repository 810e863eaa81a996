cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from perceptron._features.text.tokens cimport Char


@cython.final
cdef class Vector:
    cdef object array
    cdef char* data
    cdef Py_ssize_t size, capacity, itemsize
    cdef void* room(self, Py_ssize_t extra) except NULL nogil
    cdef int grow(self, Py_ssize_t capacity) except -1
    cdef object values(self)


cpdef enum:  # kinds of n-gram
    WORD = 87  # "W"
    PHRASE = 80  # "P": several tokens
    OPENING = 79  # "O": a phrase that begins with the start marker
    CHARS = 67  # "C"


cdef packed struct Slot:
    uint64_t key
    int32_t number  # the column plus one, so that 0 means absent


@cython.final
cdef class Vocabulary:
    cdef Vector key_list, spelling, stops
    cdef object table
    cdef Slot* slots
    cdef int shift
    cdef uint64_t mask, scatter
    cdef int index(self, Py_ssize_t capacity) except -1
    cdef int32_t add(self, uint64_t key) except -1 nogil
    cdef int spell(self, uint8_t kind, const Char* chars, Py_ssize_t n) except -1 nogil

    cdef inline Slot* home(self, uint64_t key) noexcept nogil:
        return self.slots + ((key * self.scatter) >> self.shift)

    cdef inline Slot* find(self, uint64_t key) noexcept nogil:
        """The slot that holds the key, or else the empty one where it belongs."""
        cdef uint64_t at = (key * self.scatter) >> self.shift
        # A minimum, not two tests: one branch, which hits and misses take the same way.
        while min(self.slots[at].key ^ key, <uint64_t>self.slots[at].number):
            at = (at + 1) & self.mask
        return self.slots + at
