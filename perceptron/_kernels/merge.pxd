"""Adds up the values of repeated columns in one pass, without sorting."""

from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free

from perceptron._kernels.arithmetic cimport column, index, value


cdef struct Merged:
    # A row with distinct columns, in order of first appearance. Starts zeroed; ends in `release`.
    double* x
    int64_t* columns
    Py_ssize_t n
    # A hash table from column to 1 + base + position. Raising `base` empties it.
    int64_t* slots
    int64_t base
    int bits


cdef inline bint begin(Merged* row, Py_ssize_t room) noexcept nogil:
    """Empty the row, with room for so many values. False if memory has run out."""
    row.base += row.n
    row.n = 0
    if row.slots and room <= (<Py_ssize_t> 1 << row.bits) // 8:
        return True
    release(row)
    while room > (<Py_ssize_t> 1 << row.bits) // 8 or row.bits < 8:
        row.bits += 1
    room = (<Py_ssize_t> 1 << row.bits) // 8
    row.slots = <int64_t*> calloc(10 * room, 8)
    if row.slots:
        row.columns = row.slots + 8 * room
        row.x = <double*> (row.slots + 9 * room)
    return row.slots != NULL


cdef inline void add(
    Merged* row, const value* x, const index* columns, Py_ssize_t n, double sign
) noexcept nogil:
    """row += sign * x"""
    cdef Merged to = row[0]
    cdef Py_ssize_t i, j, slot, at
    for i in range(n):
        j = column(columns, i)
        slot = (<uint64_t> j * 0x9E3779B97F4A7C15ULL) >> (64 - to.bits)
        at = to.slots[slot] - to.base - 1
        while at >= 0 and to.columns[at] != j:
            slot = (slot + 1) & ((<Py_ssize_t> 1 << to.bits) - 1)
            at = to.slots[slot] - to.base - 1
        if at >= 0:
            to.x[at] += sign * x[i]
        else:
            to.columns[to.n] = j
            to.x[to.n] = sign * x[i]
            to.n += 1
            to.slots[slot] = to.base + to.n
    row.n = to.n


cdef inline void release(Merged* row) noexcept nogil:
    free(row.slots)
    row.slots = NULL
