"""The columns of n-grams, found by their 64-bit keys, with a name for each."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from perceptron._features.text.tokens cimport code_of

from unicodedata import normalize

import numpy as np

cdef enum:
    AHEAD = 16  # how many keys early a slot is asked for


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
        self.table = HashTable(keys)
        self.spelling = Vector(spelling, stops[len(keys)])
        self.stops = Vector(stops, len(stops))

    def __len__(self):
        return self.table.size()

    def arrays(self):
        """The keys and the spelling, from which the constructor makes it again."""
        return self.table.keys(), self.spelling.values()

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
        cdef const uint64_t* keys = <const uint64_t*>other.table.key_list.data
        cdef const int64_t* stops = <const int64_t*>other.stops.data
        cdef Py_ssize_t i, column, length
        self.table.reserve(len(self) + len(moved))
        with nogil:
            for i in range(moved.shape[0]):
                if i + AHEAD < moved.shape[0]:
                    self.table.prefetch(keys[moved[i + AHEAD]])
                column = moved[i]
                moved[i] = self.table.number(keys[column]) - 1
                if moved[i] < 0:
                    moved[i] = self.table.add(keys[column]) - 1
                    length = stops[column + 1] - stops[column]
                    memcpy(self.spelling.room(length), other.spelling.data + stops[column], length)
                    end_name(self, length)
        return np.asarray(moved)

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
