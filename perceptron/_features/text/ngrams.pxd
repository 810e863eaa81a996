cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t

from perceptron._features.buffer cimport Vector
from perceptron._features.hashtable cimport HashTable
from perceptron._features.text.tokens cimport Char, Text, Token
from perceptron._features.text.vocabulary cimport Vocabulary


cdef enum:
    QUEUE = 256  # n-grams wait here while their slots are fetched from memory

cdef struct Gram:
    uint64_t key
    Py_ssize_t start, stop
    uint8_t kind

cdef struct Row:
    float* values
    int32_t* columns
    Py_ssize_t size


@cython.final
cdef class Counter:
    cdef Vocabulary vocabulary
    cdef HashTable table
    cdef Py_ssize_t min_words, max_words, min_chars, max_chars, since_signals
    cdef bint punctuation, learn
    cdef Vector texts, chars, tokens, values
    cdef Vector tally  # by column number, how often it was read since the last `take`
    cdef Vector seen  # the column numbers with a tally
    cdef Gram queue[QUEUE]

    cdef const Text* view_all(self, tuple texts) except NULL
    cdef int take(self, const Text* text, Row* row) except -1 nogil
    cdef int read(self, const Text* text) except -1 nogil
    cdef int read_words(self, const Char* chars, const Token* tokens, Py_ssize_t n) except -1 nogil
    cdef int read_chars(self, const Char* chars, Py_ssize_t n) except -1 nogil
    cdef int flush(self, Py_ssize_t queued) except -1 nogil


@cython.final
cdef class CounterPool:
    cdef readonly Vocabulary vocabulary
    cdef readonly tuple words, chars
    cdef bint punctuation
    cdef list idle

    cdef Counter borrow(self)
    cdef give_back(self, Counter counter)
