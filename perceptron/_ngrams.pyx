"""Counts the word and character n-grams of texts."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from perceptron._tokens cimport (
    MARK, PUNCTUATION, SPACE, Char, Text, Token, code_of, fold, kind_of, mix, split, view
)
from perceptron._vocabulary cimport Vector, Vocabulary

import numpy as np


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address) ((void)0)
    #endif
    """
    void prefetch(const void* address) nogil

cdef enum:
    QUEUE = 256  # n-grams wait here while their slots are fetched from memory
    WORD_SEED = 3
    CHAR_SEED = 4
    BREATH = 2000000  # characters between looks at Ctrl-C
    MAX_IDLE = 200000  # scratch space for more characters than this is freed after use

cdef struct Gram:
    uint64_t key
    Py_ssize_t start, stop


@cython.final
cdef class Counter:
    """Finds the columns of texts in a vocabulary. It holds scratch space: one to a thread.

    `words` and `chars` are the shortest and longest n-gram, or (0, 0) for none. With `learn`,
    new n-grams join the vocabulary; otherwise they are skipped.
    """

    cdef Vocabulary vocabulary
    cdef Py_ssize_t min_words, max_words, min_chars, max_chars
    cdef bint punctuation, learn
    cdef Vector texts, chars, tokens
    cdef Vector tally  # by column number, how often it was read since `clear`
    cdef Vector seen  # the column numbers with a tally
    cdef Gram queue[QUEUE]

    def __init__(self, Vocabulary vocabulary not None, words, chars, punctuation=True, learn=False):
        self.vocabulary, self.punctuation, self.learn = vocabulary, punctuation, learn
        self.min_words, self.max_words = words
        self.min_chars, self.max_chars = chars
        self.texts = Vector(np.empty(1, f"V{sizeof(Text)}"))
        self.chars = Vector(np.empty(1, np.uint32))
        self.tokens = Vector(np.empty(1, f"V{sizeof(Token)}"))
        self.tally = Vector(np.zeros(len(vocabulary) + 1, np.uint32), len(vocabulary) + 1)
        self.seen = Vector(np.empty(1, np.int32))

    def count(self, tuple texts not None):
        """Give the counts as CSR arrays (values, columns, row pointers), columns unsorted."""
        cdef const Text* views = self.view_all(texts)
        cdef Py_ssize_t i, j, n = len(texts), guess = 1, since_breath = 0
        for i in range(n):
            guess += views[i].length // 2 + views[i].length * (self.max_chars > 0) * 3
        guess = min(guess, 1 << 25)
        cdef Vector values = Vector(np.empty(guess, np.float32))
        cdef Vector columns = Vector(np.empty(guess, np.int32))
        cdef int64_t[::1] starts = np.zeros(n + 1, np.int64)
        cdef float* value
        cdef int32_t* column
        cdef const int32_t* seen
        with nogil:
            for i in range(n):
                breathe(&since_breath, views[i].room)
                self.clear()
                self.read(views + i)
                seen = <const int32_t*>self.seen.data
                value = <float*>values.room(self.seen.size)
                column = <int32_t*>columns.room(self.seen.size)
                for j in range(self.seen.size):
                    column[j] = seen[j] - 1
                    value[j] = <float>(<uint32_t*>self.tally.data)[seen[j]]
                values.size = columns.size = starts[i + 1] = starts[i] + self.seen.size
        return values.values(), columns.values(), np.asarray(starts)

    def totals(self, tuple texts not None):
        """Give how often each column occurs in all the texts together."""
        cdef const Text* views = self.view_all(texts)
        cdef Py_ssize_t i, n = len(texts), since_breath = 0
        self.clear()
        with nogil:
            for i in range(n):
                breathe(&since_breath, views[i].room)
                self.read(views + i)
        return self.tally.values()[1:len(self.vocabulary) + 1].astype(np.int64)

    cdef const Text* view_all(self, tuple texts) except NULL:
        cdef Text* views = <Text*>self.texts.room(len(texts))
        cdef Py_ssize_t i
        for i in range(len(texts)):
            view(texts[i], views + i)
        return views

    cdef void clear(self) noexcept nogil:
        cdef uint32_t* tally = <uint32_t*>self.tally.data
        cdef const int32_t* seen = <const int32_t*>self.seen.data
        cdef Py_ssize_t j
        for j in range(self.seen.size):
            tally[seen[j]] = 0
        self.seen.size = 0

    cdef int read(self, const Text* text) except -1 nogil:
        """Add the n-grams of a text to `seen` and `tally`."""
        cdef Char* chars = <Char*>self.chars.room(text.room)
        cdef Token* tokens = <Token*>self.tokens.room(text.room)
        cdef Py_ssize_t n_chars = fold(text, chars)
        if n_chars > 1:
            self.read_words(chars, tokens, split(chars, n_chars, tokens))
            self.read_chars(chars, n_chars)
        return 0

    cdef int read_words(self, const Char* chars, const Token* tokens, Py_ssize_t n) except -1 nogil:
        cdef Py_ssize_t i, j, start = 0, queued = 0
        cdef uint64_t key
        for i in range(n - 1):
            key = WORD_SEED
            if self.punctuation or kind_of(chars[start]) != PUNCTUATION:
                for j in range(i, min(n, i + self.max_words)):
                    key = mix(key, tokens[j].hash)
                    if j - i + 1 >= self.min_words and j > 0:  # a marker alone says nothing
                        queued = self.push(queued, Gram(key, start, tokens[j].stop), False)
            start = tokens[i].stop + (kind_of(chars[tokens[i].stop]) == SPACE)
        return self.flush(queued, False)

    cdef int read_chars(self, const Char* chars, Py_ssize_t n) except -1 nogil:
        """A character here is a base with its marks."""
        cdef Py_ssize_t start, stop, _length, queued = 0
        cdef uint64_t key
        for start in range(n if self.max_chars else 0):
            if kind_of(chars[start]) == MARK:
                continue
            key, stop = CHAR_SEED, start
            for _length in range(1, self.max_chars + 1):
                key, stop = mix(key, code_of(chars[stop])), stop + 1
                while stop < n and kind_of(chars[stop]) == MARK:
                    key, stop = mix(key, code_of(chars[stop])), stop + 1
                if _length >= self.min_chars:
                    queued = self.push(queued, Gram(key, start, stop), True)
                if stop == n:
                    break
        return self.flush(queued, True)

    cdef inline Py_ssize_t push(self, Py_ssize_t queued, Gram gram, bint of_chars) except -1 nogil:
        prefetch(self.vocabulary.home(gram.key))
        self.queue[queued] = gram
        return queued + 1 if queued + 1 < QUEUE else self.flush(QUEUE, of_chars)

    cdef int flush(self, Py_ssize_t queued, bint of_chars) except -1 nogil:
        """Look up and tally the queued n-grams."""
        cdef int32_t* seen = <int32_t*>self.seen.room(QUEUE)
        cdef Py_ssize_t i, n_new = 0, short = self.vocabulary.key_list.size + 1 - self.tally.size
        cdef int32_t number
        cdef Gram* gram
        short += queued * self.learn
        if short > 0:
            memset(self.tally.room(short), 0, short * sizeof(uint32_t))
            self.tally.size += short
        cdef uint32_t* tally = <uint32_t*>self.tally.data
        for i in range(queued):
            gram = &self.queue[i]
            number = self.vocabulary.find(gram.key).number
            if self.learn and number == 0:
                number = self.vocabulary.add(gram.key)
                self.vocabulary.spell(
                    of_chars, <Char*>self.chars.data + gram.start, gram.stop - gram.start
                )
            seen[n_new] = number
            n_new += (number != 0) & (tally[number] == 0)
            tally[number] += 1
        self.seen.size += n_new
        return 0


@cython.final
cdef class Reader:
    """A finished vocabulary, for any number of threads. It lends each call an idle `Counter`."""

    cdef readonly Vocabulary vocabulary
    cdef readonly tuple words, chars
    cdef bint punctuation
    cdef list idle

    def __init__(self, Vocabulary vocabulary not None, words, chars, punctuation=True):
        self.vocabulary, self.words, self.chars = vocabulary, words, chars
        self.punctuation, self.idle = punctuation, []

    def __reduce__(self):
        return Reader, (self.vocabulary, self.words, self.chars, self.punctuation)

    def columns(self, text):
        """Give the sorted columns of one text."""
        cdef Counter counter = self.borrow()
        cdef Text inside
        view(text, &inside)
        counter.clear()
        with nogil:
            counter.read(&inside)
        cdef list found = [(<int32_t*>counter.seen.data)[j] - 1 for j in range(counter.seen.size)]
        self.give_back(counter)
        found.sort()
        return found

    cdef Counter borrow(self):
        if self.idle:
            return self.idle.pop()
        return Counter(self.vocabulary, self.words, self.chars, self.punctuation)

    cdef give_back(self, Counter counter):
        if counter.chars.capacity + counter.texts.capacity < MAX_IDLE:
            self.idle.append(counter)


cdef inline int breathe(Py_ssize_t* work, Py_ssize_t more) except -1 nogil:
    work[0] += more
    if work[0] > BREATH:
        work[0] = 0
        with gil:
            PyErr_CheckSignals()
    return 0
