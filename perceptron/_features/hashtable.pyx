"""The one hash table under all encoders: it numbers 64-bit keys in the order they were added."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport INT32_MAX

import os

import numpy as np

cnp.import_array()

cdef enum:
    AHEAD = 16  # how many keys early a slot is asked for


@cython.final
cdef class HashTable:
    """It stores no names, so a look-up reads one slot, and a row's cache misses can overlap."""

    def __cinit__(self, keys=()):
        keys = np.array(keys, np.uint64).ravel()
        self.key_list = Vector(keys, len(keys))
        # Where keys sit is random, so no input can be made to crowd them together.
        self.multiplier = int.from_bytes(os.urandom(8)) | 1
        self.reserve(len(keys))

    def __len__(self):
        return self.size()

    def keys(self):
        """In the order of their numbers."""
        return self.key_list.values()

    cdef int reserve(self, Py_ssize_t capacity) except -1:
        """Make sure that the table is at most half full with this many keys."""
        if self.slots and <uint64_t>(2 * capacity) <= self.mask:
            return 0
        cdef const uint64_t* keys = <const uint64_t*>self.key_list.data
        cdef Py_ssize_t i, n = self.size()
        cdef int slack = 4 if capacity < 1 << 17 else 2  # fewer probes, while the cache allows
        cdef int bits = max(8, int(slack * capacity).bit_length())
        if capacity >= INT32_MAX:
            raise ValueError(f"there are over {INT32_MAX - 1} distinct features")
        self.table = np.zeros((2 ** <object>bits, sizeof(Slot)), np.uint8)
        self.slots = <Slot*>cnp.PyArray_DATA(self.table)
        self.shift, self.mask = 64 - bits, len(self.table) - 1
        with nogil:
            for i in range(n):
                if i + AHEAD < n:
                    self.prefetch(keys[i + AHEAD])
                self.slot(keys[i])[0] = Slot(keys[i], <int32_t>i + 1)

    cdef int32_t add(self, uint64_t key) except -1 nogil:
        """Give an absent key the next number."""
        if <uint64_t>(2 * self.size()) > self.mask:
            with gil:
                self.reserve(self.size())
        (<uint64_t*>self.key_list.room(1))[0] = key
        self.key_list.size += 1
        self.slot(key)[0] = Slot(key, <int32_t>self.size())
        return <int32_t>self.size()

    cdef void truncate(self, Py_ssize_t size) noexcept:
        """Forget all but the first keys. Last in, first out leaves no gap in a probe sequence."""
        while self.size() > size:
            self.key_list.size -= 1
            self.slot((<uint64_t*>self.key_list.data)[self.size()]).number = 0
