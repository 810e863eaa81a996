"""The woven shuffle: a random order that still reads memory in long runs."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    STRANDS = 16  # runs that are visited in turn
    SHORT_RUN = 4  # learns like a full shuffle even on rows sorted by label
    LONG_RUN = 256
    FEWEST_RUNS = 1024


cdef inline uint64_t below(uint64_t* state, uint64_t limit) noexcept nogil:
    """A random number under `limit`, from the SplitMix64 sequence."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = state[0]
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    bits ^= bits >> 31
    return (bits >> 32) * limit >> 32 if limit >> 32 == 0 else bits % limit


cdef bint clumped(const int32_t[::1] labels, Py_ssize_t n_classes) except -1:
    """Whether some class, however rare, follows itself clearly more often than by chance."""
    cdef int64_t[:, ::1] tally = np.zeros((n_classes, 2), np.int64)
    cdef Py_ssize_t i, n = len(labels)
    cdef double count, chance
    for i in range(1, n):
        tally[labels[i], 0] += 1
        tally[labels[i], 1] += labels[i] == labels[i - 1]
    for i in range(n_classes):
        count = tally[i, 0]
        chance = count / n
        if tally[i, 1] > count * (chance + 0.2 * (1 - chance)) + 2:
            return True
    return False


@cython.final
cdef class Shuffler:
    """Gives each epoch's order. It depends on the labels and the seed, never on the layout."""

    cdef readonly Py_ssize_t run
    cdef uint64_t state
    cdef int64_t[::1] starts, order

    def __init__(self, const int32_t[::1] labels, Py_ssize_t n_classes, uint64_t seed):
        cdef Py_ssize_t n = len(labels)
        self.run = 1
        while self.run < LONG_RUN and 2 * self.run * FEWEST_RUNS <= n:
            self.run *= 2
        if self.run > SHORT_RUN and clumped(labels, n_classes):
            self.run = SHORT_RUN
        self.state = seed
        self.starts = np.arange(0, n, self.run, dtype=np.int64)
        self.order = np.empty(n, np.int64)

    def draw(self):
        """A new order, in the array that held the last one."""
        cdef int64_t[::1] starts = self.starts, order = self.order
        cdef Py_ssize_t n = len(order), n_runs = len(starts), run = self.run
        cdef Py_ssize_t i, j, first = 0, strands, row, filled = 0
        cdef Py_ssize_t[STRANDS] offsets
        cdef uint64_t state = self.state
        with nogil:
            for i in range(n_runs - 1, 0, -1):
                j = below(&state, i + 1)
                starts[i], starts[j] = starts[j], starts[i]
            while first < n_runs:
                strands = min(n_runs - first, <Py_ssize_t> STRANDS)
                for j in range(strands):  # or labels in a cycle would arrive in blocks
                    offsets[j] = below(&state, run)
                for i in range(run):
                    for j in range(strands):
                        row = starts[first + j] + ((offsets[j] + i) & (run - 1))
                        if row < n:
                            order[filled] = row
                            filled += 1
                first += strands
        self.state = state
        return order.base
