cimport cython
from libc.stdint cimport uint8_t

from perceptron._features.buffer cimport Vector
from perceptron._features.hashtable cimport HashTable
from perceptron._features.text.tokens cimport Char


cpdef enum:  # kinds of n-gram
    WORD = 87  # "W"
    PHRASE = 80  # "P": several tokens
    OPENING = 79  # "O": a phrase that begins with the start marker
    CHARS = 67  # "C"


@cython.final
cdef class Vocabulary:
    cdef HashTable table
    cdef Vector spelling, stops
    cdef int spell(self, uint8_t kind, const Char* chars, Py_ssize_t n) except -1 nogil
