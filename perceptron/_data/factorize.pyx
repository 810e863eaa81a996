"""Numbers the distinct items of a sequence in one pass, without sorting it."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcmp, memcpy

cnp.import_array()

cdef enum:
    CACHE_BITS = 12


def factorize(items):
    """Each item's number, in order of first appearance, and the places of those appearances.

    The items of an array count as equal if their bytes are; those of a list, if `==` says so.
    """
    cdef cnp.npy_intp n = len(items)
    codes = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT32, 0)
    if type(items) is list:
        return codes, number_objects(items, <int32_t*> cnp.PyArray_DATA(codes), n)
    return codes, number_bytes(items, <int32_t*> cnp.PyArray_DATA(codes), n)


cdef list number_objects(list items, int32_t* codes, Py_ssize_t n):
    cdef dict known = {}
    cdef list firsts = []
    cdef Py_ssize_t i
    for i, item in zip(range(n), items):
        code = known.get(item)
        if code is None:
            code = known[item] = len(firsts)
            firsts.append(i)
        codes[i] = code
    return firsts


cdef inline uint64_t digest(const char* item, Py_ssize_t size) noexcept:
    cdef uint64_t total = 0, word
    cdef Py_ssize_t at
    for at in range(size // 8):
        memcpy(&word, item + 8 * at, 8)
        total = (total ^ word ^ total >> 32) * 0x9E3779B97F4A7C15ULL
    for at in range(size - size % 8, size):
        total = (total ^ <unsigned char> item[at] ^ total >> 32) * 0x9E3779B97F4A7C15ULL
    return total


cdef list number_bytes(cnp.ndarray items, int32_t* codes, Py_ssize_t n):
    cdef const char* start = cnp.PyArray_BYTES(items)
    cdef Py_ssize_t i, slot, earlier, size = cnp.PyArray_ITEMSIZE(items), step = items.strides[0]
    cdef dict known = {}
    cdef list firsts = []
    # Most items are settled by a look at an earlier one with the same digest, without the dict.
    cdef int32_t[::1] cache = np.zeros(1 << CACHE_BITS, np.int32)
    cdef const char* item
    cdef uint64_t mark
    for i in range(n):
        item = start + i * step
        mark = digest(item, size)
        slot = mark >> (64 - CACHE_BITS)
        earlier = cache[slot] - 1
        if earlier >= 0 and (
            memcmp(item, start + earlier * step, 8) if size == 8  # as a constant, it is inlined
            else memcmp(item, start + earlier * step, size)
        ) == 0:
            codes[i] = codes[earlier]
            continue
        codes[i] = known.setdefault(item[:size], len(firsts))
        if codes[i] == len(firsts):
            firsts.append(i)
        cache[slot] = <int32_t> (i + 1) if i < 0x7FFFFFFF else 0
    return firsts
