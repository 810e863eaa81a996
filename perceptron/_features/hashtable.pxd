cimport cython
from libc.stdint cimport int32_t, uint64_t

from perceptron._features.buffer cimport Vector
from perceptron._kernels.arithmetic cimport prefetch as prefetch_address


cdef packed struct Slot:
    uint64_t key
    int32_t number  # 0 in a free slot


@cython.final
cdef class HashTable:
    cdef Vector key_list
    cdef object table
    cdef Slot* slots
    cdef int shift
    cdef uint64_t mask, multiplier

    cdef int reserve(self, Py_ssize_t capacity) except -1
    cdef int32_t add(self, uint64_t key) except -1 nogil
    cdef void truncate(self, Py_ssize_t size) noexcept

    cdef inline Py_ssize_t size(self) noexcept nogil:
        return self.key_list.size

    cdef inline void prefetch(self, uint64_t key) noexcept nogil:
        prefetch_address(self.slots + ((key * self.multiplier) >> self.shift))

    cdef inline int32_t number(self, uint64_t key) noexcept nogil:
        """The key's number, counting from 1, or 0 if it is absent."""
        return self.slot(key).number

    cdef inline Slot* slot(self, uint64_t key) noexcept nogil:
        """The slot that holds the key, or else the free one where it belongs."""
        cdef uint64_t at = (key * self.multiplier) >> self.shift
        # A minimum, not two tests: one branch, which hits and misses take the same way.
        while min(self.slots[at].key ^ key, <uint64_t>self.slots[at].number):
            at = (at + 1) & self.mask
        return self.slots + at
