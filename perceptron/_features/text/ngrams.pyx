"""Counts the word and character n-grams of texts."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from perceptron._features.buffer cimport Vector
from perceptron._features.text.tokens cimport (
    MARK, PUNCTUATION, SPACE, Char, Text, Token, code_of, fold, kind_of, mix, split, view
)
from perceptron._features.text.vocabulary cimport CHARS, OPENING, PHRASE, WORD, Vocabulary

import numpy as np

cdef enum:
    WORD_SEED = 3
    CHAR_SEED = 4
    SIGNAL_INTERVAL = 2000000  # characters between looks at Ctrl-C
    MAX_GUESS = 1 << 25  # values to make room for at first; pages left unwritten cost nothing
    MAX_IDLE = 200000  # scratch space for more characters than this is freed after use


@cython.final
cdef class Counter:
    """Finds the columns of texts in a vocabulary. It holds scratch space: one to a thread.

    `words` and `chars` are the shortest and longest n-gram, or (0, 0) for none. With `learn`,
    new n-grams join the vocabulary; otherwise they are skipped.
    """

    def __init__(self, Vocabulary vocabulary not None, words, chars, punctuation=True, learn=False):
        self.vocabulary, self.punctuation, self.learn = vocabulary, punctuation, learn
        self.table = vocabulary.table
        self.min_words, self.max_words = words
        self.min_chars, self.max_chars = chars
        self.texts = Vector(np.empty(1, f"V{sizeof(Text)}"))
        self.chars = Vector(np.empty(1, np.uint32))
        self.tokens = Vector(np.empty(1, f"V{sizeof(Token)}"))
        self.tally = Vector(np.zeros(len(vocabulary) + 1, np.uint32), len(vocabulary) + 1)
        self.values = Vector(np.empty(1, np.float32))
        self.seen = Vector(np.empty(1, np.int32))

    def count(self, tuple texts not None):
        """Give the counts as CSR arrays (values, columns, row pointers), columns unsorted."""
        cdef const Text* views = self.view_all(texts)
        cdef Py_ssize_t i, n = len(texts), guess = 1
        for i in range(n):
            guess += views[i].length // 2 + 4 * views[i].length * (self.max_chars > 0)
        cdef Vector values = Vector(np.empty(min(guess, MAX_GUESS), np.float32))
        cdef Vector columns = Vector(np.empty(min(guess, MAX_GUESS), np.int32))
        cdef int64_t[::1] starts = np.zeros(n + 1, np.int64)
        cdef Row row
        with nogil:
            for i in range(n):
                self.take(views + i, &row)
                memcpy(values.room(row.size), row.values, row.size * sizeof(float))
                memcpy(columns.room(row.size), row.columns, row.size * sizeof(int32_t))
                values.size = columns.size = starts[i + 1] = starts[i] + row.size
        return values.values(), columns.values(), np.asarray(starts)

    def totals(self, tuple texts not None):
        """Give how often each column occurs in all the texts together."""
        cdef const Text* views = self.view_all(texts)
        cdef Py_ssize_t i, n = len(texts)
        with nogil:
            for i in range(n):
                self.read(views + i)
        return self.tally.values()[1:len(self.vocabulary) + 1].astype(np.int64)

    cdef const Text* view_all(self, tuple texts) except NULL:
        cdef Text* views = <Text*>self.texts.room(len(texts))
        cdef Py_ssize_t i
        for i in range(len(texts)):
            view(texts[i], views + i)
        return views

    cdef int take(self, const Text* text, Row* row) except -1 nogil:
        """Point `row` at the counts of a text. They last until the next call."""
        self.read(text)
        row.size, self.seen.size = self.seen.size, 0
        row.values, row.columns = <float*>self.values.room(row.size), <int32_t*>self.seen.data
        cdef uint32_t* tally = <uint32_t*>self.tally.data
        cdef Py_ssize_t j
        cdef int32_t number
        for j in range(row.size):
            number = row.columns[j]
            row.values[j], row.columns[j] = <float>tally[number], number - 1
            tally[number] = 0
        return 0

    cdef int read(self, const Text* text) except -1 nogil:
        """Add the n-grams of a text to `seen` and `tally`."""
        cdef Char* chars = <Char*>self.chars.room(text.room)
        cdef Token* tokens = <Token*>self.tokens.room(text.room)
        cdef Py_ssize_t n_chars = fold(text, chars)
        self.since_signals += n_chars
        if self.since_signals > SIGNAL_INTERVAL:
            self.since_signals = 0
            with gil:
                PyErr_CheckSignals()
        if n_chars > 1:
            self.read_words(chars, tokens, split(chars, n_chars, tokens))
            self.read_chars(chars, n_chars)
        return 0

    cdef int read_words(self, const Char* chars, const Token* tokens, Py_ssize_t n) except -1 nogil:
        cdef Py_ssize_t i, j, start = 0, queued = 0
        cdef uint64_t key
        cdef uint8_t kind
        for i in range(n - 1):
            key = WORD_SEED
            if self.punctuation or kind_of(chars[start]) != PUNCTUATION:
                for j in range(i, min(n, i + self.max_words)):
                    key = mix(key, tokens[j].hash)
                    if j - i + 1 >= self.min_words and j > 0:  # a marker alone says nothing
                        kind = WORD if j == i else PHRASE if i else OPENING
                        queued = push(self, queued, Gram(key, start, tokens[j].stop, kind))
            start = tokens[i].stop + (kind_of(chars[tokens[i].stop]) == SPACE)
        return self.flush(queued)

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
                    queued = push(self, queued, Gram(key, start, stop, CHARS))
                if stop == n:
                    break
        return self.flush(queued)

    cdef int flush(self, Py_ssize_t queued) except -1 nogil:
        """Look up and tally the queued n-grams."""
        cdef int32_t* seen = <int32_t*>self.seen.room(QUEUE)
        cdef Py_ssize_t i, n_new = 0, short = self.table.size() + 1 - self.tally.size
        cdef int32_t number
        cdef Gram* gram
        short += queued * self.learn
        if short > 0:
            memset(self.tally.room(short), 0, short * sizeof(uint32_t))
            self.tally.size += short
        cdef uint32_t* tally = <uint32_t*>self.tally.data
        for i in range(queued):
            gram = &self.queue[i]
            number = self.table.number(gram.key)
            if self.learn and number == 0:
                number = self.table.add(gram.key)
                self.vocabulary.spell(
                    gram.kind, <Char*>self.chars.data + gram.start, gram.stop - gram.start
                )
            seen[n_new] = number
            n_new += (number != 0) & (tally[number] == 0)
            tally[number] += 1
        self.seen.size += n_new
        return 0


cdef inline Py_ssize_t push(Counter counter, Py_ssize_t queued, Gram gram) except -1 nogil:
    counter.table.prefetch(gram.key)
    counter.queue[queued] = gram
    return queued + 1 if queued + 1 < QUEUE else counter.flush(QUEUE)


@cython.final
cdef class CounterPool:
    """A finished vocabulary, for any number of threads. It lends each call an idle `Counter`."""

    def __init__(self, Vocabulary vocabulary not None, words, chars, punctuation=True):
        self.vocabulary, self.words, self.chars = vocabulary, words, chars
        self.punctuation, self.idle = punctuation, []

    def count(self, texts):
        """As `Counter.count`."""
        cdef Counter counter = self.borrow()
        counts = counter.count(texts)
        self.give_back(counter)
        return counts

    def columns(self, text):
        """Give the sorted columns of one text."""
        cdef Counter counter = self.borrow()
        cdef Text inside
        cdef Row row
        view(text, &inside)
        with nogil:
            counter.take(&inside, &row)
        cdef list found = [row.columns[j] for j in range(row.size)]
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
