"""A hash table from the 64-bit keys of n-grams to columns, with a name for each column."""

cimport cython
cimport numpy as cnp
from libc.stdint cimport INT32_MAX, int64_t, uint32_t
from libc.string cimport memcpy

from perceptron._kernels.arithmetic cimport prefetch
from perceptron._features.text.tokens cimport code_of

import os
from unicodedata import normalize

import numpy as np

cnp.import_array()

cdef enum:
    AHEAD = 16  # how many keys early a slot is asked for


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


@cython.final
cdef class Vocabulary:
    """Columns, numbered in the order they were added.

    `spelling` is UTF-8 with a line for each column: a letter for its kind, and then the folded
    text where it was first seen. In a phrase, a space at either end stands for a marker.
    """

    def __init__(self, keys=(), spelling=()):
        keys, spelling = np.array(keys, np.uint64, ndmin=1), np.array(spelling, np.uint8, ndmin=1)
        stops = np.append(0, np.flatnonzero(spelling == 10) + 1).astype(np.int64)
        if keys.ndim != 1 or spelling.ndim != 1 or len(stops) != len(keys) + 1:
            raise ValueError(f"the vocabulary has {keys.size} keys but {len(stops) - 1} names")
        self.key_list = Vector(keys, len(keys))
        self.spelling = Vector(spelling, stops[len(keys)])
        self.stops = Vector(stops, len(stops))
        # Where keys sit is random, so no text or file can be made to crowd them together.
        self.scatter = int.from_bytes(os.urandom(8)) | 1
        self.index(len(keys))

    def __len__(self):
        return self.key_list.size

    def __reduce__(self):
        return Vocabulary, self.arrays()

    def arrays(self):
        """The keys and the spelling, from which the constructor makes it again."""
        return self.key_list.values(), self.spelling.values()

    def kinds(self):
        """Each column's kind of n-gram."""
        return self.spelling.values().take(self.stops.values()[:len(self)])

    def names(self, columns):
        """Readable names. Folded text has no capitals, so these labels cannot clash with it."""
        cdef const int64_t* stops = <const int64_t*>self.stops.data
        cdef Py_ssize_t column
        cdef str name
        names = []
        for column in checked(columns, len(self)):
            name = self.spelling.data[stops[column]:stops[column + 1] - 1].decode(
                "utf-8", "replace"
            )
            if name.startswith("C"):
                name = "CHARS:" + name[1:]
            else:
                name = "<START>" * name.startswith("O") + name[1:] + "<END>" * name.endswith(" ")
            names.append(normalize("NFC", name) if len(name) < 1000 else name)  # it is quadratic
        return names

    def absorb(self, Vocabulary other not None, columns):
        """Add these columns of another vocabulary, unless present; give their columns here."""
        cdef int32_t[::1] moved = checked(columns, len(other))
        cdef const uint64_t* keys = <const uint64_t*>other.key_list.data
        cdef const int64_t* stops = <const int64_t*>other.stops.data
        cdef Py_ssize_t i, column, length
        if <uint64_t>(2 * (len(self) + len(moved))) > self.mask:
            self.index(len(self) + len(moved))
        with nogil:
            for i in range(moved.shape[0]):
                if i + AHEAD < moved.shape[0]:
                    prefetch(self.home(keys[moved[i + AHEAD]]))
                column = moved[i]
                moved[i] = self.find(keys[column]).number - 1
                if moved[i] < 0:
                    moved[i] = self.add(keys[column]) - 1
                    length = stops[column + 1] - stops[column]
                    memcpy(self.spelling.room(length), other.spelling.data + stops[column], length)
                    end_name(self, length)
        return np.asarray(moved)

    cdef int index(self, Py_ssize_t capacity) except -1:
        """Build the table afresh, at most half full with this many keys."""
        cdef const uint64_t* keys = <const uint64_t*>self.key_list.data
        cdef Py_ssize_t column
        cdef int slack = 4 if capacity < 1 << 17 else 2  # fewer probes, while the cache allows
        cdef int bits = max(10, int(slack * capacity).bit_length())
        if capacity >= INT32_MAX:
            raise ValueError(f"the texts have over {INT32_MAX - 1} distinct n-grams")
        self.table = np.zeros((2 ** <object>bits, sizeof(Slot)), np.uint8)
        self.slots = <Slot*>cnp.PyArray_DATA(self.table)
        self.shift, self.mask = 64 - bits, len(self.table) - 1
        with nogil:
            for column in range(self.key_list.size):
                if column + AHEAD < self.key_list.size:
                    prefetch(self.home(keys[column + AHEAD]))
                self.find(keys[column])[0] = Slot(keys[column], <int32_t>column + 1)
        return 0

    cdef int32_t add(self, uint64_t key) except -1 nogil:
        """Give an absent key the next column, and return its number. Its name must follow."""
        if <uint64_t>(2 * self.key_list.size) > self.mask:
            with gil:
                self.index(self.key_list.size)
        (<uint64_t*>self.key_list.room(1))[0] = key
        self.key_list.size += 1
        self.find(key)[0] = Slot(key, <int32_t>self.key_list.size)
        return <int32_t>self.key_list.size

    cdef int spell(self, uint8_t kind, const Char* chars, Py_ssize_t n) except -1 nogil:
        """Name the newest column."""
        cdef uint8_t* out = <uint8_t*>self.spelling.room(4 * n + 2)
        cdef Py_ssize_t i, length = 1
        out[0] = kind
        for i in range(n):
            length += encode(code_of(chars[i]), out + length)
        out[length] = b"\n"
        return end_name(self, length + 1)


cdef checked(columns, size):
    columns = np.array(columns, np.int32)
    if columns.size and columns.view(np.uint32).max() >= size:
        raise IndexError(f"the vocabulary has only {size} columns")
    return columns


cdef inline int end_name(Vocabulary vocabulary, Py_ssize_t length) except -1 nogil:
    vocabulary.spelling.size += length
    (<int64_t*>vocabulary.stops.room(1))[0] = vocabulary.spelling.size
    vocabulary.stops.size += 1
    return 0


cdef inline int encode(uint32_t code, uint8_t* out) noexcept nogil:
    """Write a code point as UTF-8, and give the number of bytes."""
    cdef int i, n
    if code < 0x80:
        out[0] = <uint8_t>code
        return 1
    n = 2 + (code >= 0x800) + (code >= 0x10000)
    for i in range(n - 1, 0, -1):
        out[i] = <uint8_t>(0x80 | (code & 0x3F))
        code >>= 6
    out[0] = <uint8_t>((0xF00 >> n) | code)
    return n
