"""The shuffle: a random order that still reads memory in runs of consecutive rows.

Where neighbouring labels are independent, long runs are as good as single rows. Where they are
not, the runs are short, and several are woven together by taking a row from each in turn.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from perceptron._kernels.chance cimport draw

cdef enum:
    LONG_RUN = 256
    SHORT_RUN = 4  # woven, it learns like a full shuffle even on rows sorted by label
    STRANDS = 16  # short runs that are woven together
    FEWEST_RUNS = 256


cdef inline uint64_t below(uint64_t* state, uint64_t limit) noexcept nogil:
    """A random number under `limit`, from the SplitMix64 sequence."""
    cdef uint64_t bits = draw(state[0], 1)
    state[0] += 0x9E3779B97F4A7C15ULL
    return (bits >> 32) * limit >> 32 if limit >> 32 == 0 else bits % limit


cdef bint clumped(const int32_t[::1] labels, Py_ssize_t n_classes, Py_ssize_t run) except -1:
    """Whether the rows of some class, however rare, share runs of this length beyond chance."""
    cdef int64_t[:, ::1] tally = np.zeros((n_classes, 3), np.int64)
    cdef int64_t* own  # a class's rows, those of them before this run, and its pairs within runs
    cdef Py_ssize_t i, start = 0, n = len(labels)
    cdef double count, share
    while start < n:
        for i in range(start, min(start + run, n)):
            own = &tally[labels[i], 0]
            own[2] += own[0] - own[1]
            own[0] += 1
        for i in range(start, min(start + run, n)):
            tally[labels[i], 1] = tally[labels[i], 0]
        start += run
    for i in range(n_classes):
        count = tally[i, 0]
        share = count / n
        # Allow each row one companion more than chance gives it, which doubles a run's variance.
        if 2 * tally[i, 2] > count * (share * (run - 1) + 1 - share) + 6:
            return True
    return False


@cython.final
cdef class Shuffler:
    """Gives each epoch's order. It depends on the labels and the seed, never on the layout."""

    cdef readonly Py_ssize_t run
    cdef uint64_t state
    cdef int64_t[::1] starts, order

    def __init__(
        self, const int32_t[::1] labels, Py_ssize_t n_classes, uint64_t seed, bint runs=True
    ):
        cdef Py_ssize_t n = len(labels)
        self.run = LONG_RUN if runs else 1
        while self.run > 1 and (
            self.run * FEWEST_RUNS > n
            or self.run > SHORT_RUN and clumped(labels, n_classes, self.run)
        ):
            self.run //= 4
        self.state = seed
        self.starts = np.arange(0, n, self.run, dtype=np.int64)
        self.order = np.empty(n, np.int64)

    def draw(self):
        """A new order, in the array that held the last one."""
        cdef int64_t[::1] starts = self.starts, order = self.order
        cdef Py_ssize_t i, j, filled = 0, n = len(order), run = self.run
        cdef uint64_t state = self.state
        with nogil:
            for i in range(len(starts) - 1, 0, -1):
                j = below(&state, i + 1)
                starts[i], starts[j] = starts[j], starts[i]
            if run == SHORT_RUN:
                weave(starts, order, &state)
            else:
                for i in range(len(starts)):
                    for j in range(starts[i], min(starts[i] + run, n)):
                        order[filled] = j
                        filled += 1
        self.state = state
        return order.base


cdef void weave(int64_t[::1] starts, int64_t[::1] order, uint64_t* state) noexcept nogil:
    cdef Py_ssize_t i, j, row, strands, first = 0, filled = 0
    cdef Py_ssize_t[STRANDS] offsets
    while first < len(starts):
        strands = min(len(starts) - first, <Py_ssize_t> STRANDS)
        for j in range(strands):  # or labels in a cycle would arrive in blocks
            offsets[j] = below(state, SHORT_RUN)
        for i in range(SHORT_RUN):
            for j in range(strands):
                row = starts[first + j] + (offsets[j] + i) % SHORT_RUN
                if row < len(order):
                    order[filled] = row
                    filled += 1
        first += strands
