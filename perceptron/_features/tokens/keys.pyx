"""Features' keys to their columns."""

cimport numpy as cnp
from libc.stdint cimport int32_t, uint64_t

from perceptron._features.hashtable cimport HashTable

cnp.import_array()

cdef enum:
    AHEAD = 64  # how many keys early a slot is asked for
    BRIEF = 2000  # keys: less work than handing over the GIL


def columns_of(HashTable table not None, const uint64_t[::1] keys not None, bint add=False):
    """Each key's number in the table. One that is absent is added, or else gets 0."""
    cdef cnp.npy_intp n = len(keys)
    out = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT32, 0)
    cdef int32_t* columns = <int32_t*> cnp.PyArray_DATA(out)
    if add:
        table.reserve(table.size() + n // 2)
    if n < BRIEF:
        look_up(table, &keys[0], n, add, columns)
    else:
        with nogil:
            look_up(table, &keys[0], n, add, columns)
    return out


cdef inline int look_up(
    HashTable table, const uint64_t* keys, Py_ssize_t n, bint add, int32_t* columns
) except -1 nogil:
    cdef Py_ssize_t i
    for i in range(min(n, <Py_ssize_t> AHEAD)):
        table.prefetch(keys[i])
    for i in range(n):
        if i + AHEAD < n:
            table.prefetch(keys[i + AHEAD])
        columns[i] = table.number(keys[i])
        if add and not columns[i]:
            columns[i] = table.add(keys[i])
    return 0
