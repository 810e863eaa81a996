"""The built-in features of string tokens, as 64-bit keys.

Most features depend on one word alone, and most tokens repeat a word. So each word's keys are made
and looked up once, and only the few that join neighbours are made for every token. names.py
lists the features in their order.
"""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy

from perceptron._features.text.tokens cimport (
    LETTER, MARK, SOLO, Char, Text, code_of, fold, kind_of, mix, view,
)
from perceptron._features.tokens.keys cimport character, extend, finish

cnp.import_array()


cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISUPPER(Py_UCS4 code)
    bint Py_UNICODE_ISLOWER(Py_UCS4 code)
    bint Py_UNICODE_ISDIGIT(Py_UCS4 code)


cpdef enum:
    AFFIX = 6  # characters
    MAX_LENGTH = 8
    MAX_RUN = 4  # of like characters in the long shape

cdef enum:
    OWN = 5 + 2 * AFFIX  # a word's keys as a feature of its own token...
    PER_WORD = OWN + 8  # ...and of its neighbours
    PER_TOKEN = 11
    FEATURES = PER_WORD + PER_TOKEN
    MAX_FOLDED = 64  # room for one character

WIDTH = FEATURES
cdef int[8] OFFSETS = [-2, -1, 1, 2, -1, 1, -1, 1]  # the neighbour that each of those comes from


cdef struct Word:
    uint64_t spelling, folded, shape, ending  # hashes; the short shape, the last two characters
    uint32_t initial  # the shape of its first character
    Py_ssize_t token  # where it first occurs


@cython.final
cdef class Words:
    """The keys of some sentences' features. `columns` lays their numbers out token by token."""

    cdef public cnp.ndarray keys  # `columns` does not need them, so they may be dropped
    cdef const int64_t[::1] starts
    cdef Text* texts
    cdef Word* words  # number 0 stands for what lies beyond a sentence's ends
    cdef int32_t* word_at
    cdef Py_ssize_t n_tokens, n_words

    def __cinit__(self, tuple tokens not None, const int64_t[::1] starts not None):
        """`starts` rises from 0 to the number of tokens."""
        cdef Py_ssize_t i, room = 0, n = len(tokens)
        self.starts, self.n_tokens = starts, n
        self.texts = <Text*> checked(malloc((n + 1) * sizeof(Text)))
        self.words = <Word*> checked(malloc((n + 1) * sizeof(Word)))
        self.word_at = <int32_t*> checked(malloc((n + 1) * sizeof(int32_t)))
        for i in range(n):
            view(tokens[i], self.texts + i)
            room = max(room, self.texts[i].room)
        with nogil:
            self.number_words()
        cdef cnp.npy_intp size = self.n_words * PER_WORD + n * PER_TOKEN
        self.keys = cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT64, 0)
        cdef uint64_t* keys = <uint64_t*> cnp.PyArray_DATA(self.keys)
        cdef Char* chars = <Char*> checked(malloc((room + 1) * sizeof(Char)))
        with nogil:
            for i in range(PER_WORD):
                keys[i] = finish(1, i)
            for i in range(1, self.n_words):
                word_keys(
                    self.texts + self.words[i].token, chars, self.words + i, keys + i * PER_WORD
                )
            self.token_keys(keys + self.n_words * PER_WORD)
        free(chars)

    def __dealloc__(self):
        free(self.texts)
        free(self.words)
        free(self.word_at)

    @property
    def n_word_keys(self):
        """How many of the keys belong to words. Those after them belong to tokens."""
        return self.n_words * PER_WORD

    cdef int number_words(self) except -1 nogil:
        """A word that has been pushed out of the cache is only described a second time."""
        cdef Py_ssize_t t, size = 64
        cdef uint64_t spelling
        cdef int32_t* slot
        while size < 2 * self.n_tokens:
            size *= 2
        cdef int32_t* cache = <int32_t*> checked(calloc(size, sizeof(int32_t)))
        self.words[0], self.n_words = Word(0, 1, 1, 1, 0, 0), 1
        for t in range(self.n_tokens):
            spelling = finish(extend(2, self.texts + t), 0)
            slot = cache + (spelling & (size - 1))
            if not slot[0] or self.words[slot[0]].spelling != spelling:
                slot[0] = <int32_t> self.n_words
                self.words[self.n_words] = Word(spelling, 0, 0, 0, 0, t)
                self.n_words += 1
            self.word_at[t] = slot[0]
        free(cache)
        return 0

    cdef inline Py_ssize_t word_near(self, Py_ssize_t sentence, Py_ssize_t t) noexcept nogil:
        return self.word_at[t] if self.starts[sentence] <= t < self.starts[sentence + 1] else 0

    cdef void token_keys(self, uint64_t* keys) noexcept nogil:
        cdef Py_ssize_t s, t, i, first
        cdef uint64_t cases
        cdef Word* around[5]  # the token's own word is number 2
        for s in range(self.starts.shape[0] - 1):
            first, cases = self.starts[s], 0
            for t in range(first, self.starts[s + 1]):  # the first word's capital tells nothing
                cases |= self.words[self.word_at[t]].initial == ord("x")
                cases |= (self.words[self.word_at[t]].initial == ord("X") and t > first) << 1
            for t in range(first, self.starts[s + 1]):
                for i in range(5):
                    around[i] = self.words + self.word_near(s, t + i - 2)
                for i in range(4):
                    keys[i] = mix(around[i].folded, around[i + 1].folded)
                keys[4] = mix(around[1].folded, around[3].folded)
                for i in range(2):
                    keys[5 + i] = mix(around[1 + i].folded, around[2 + i].ending)
                    keys[7 + i] = mix(around[1 + i].ending, around[2 + i].folded)
                keys[9] = mix(mix(around[1].shape, around[2].shape), around[3].shape)
                keys[10] = mix(around[2].shape, cases)
                for i in range(PER_TOKEN):
                    keys[i] = finish(keys[i], PER_WORD + i)
                keys += PER_TOKEN

    def columns(self, const int32_t[::1] numbers not None, int32_t[:, ::1] out not None):
        """Given the number of each key, write those of each token's features."""
        cdef Py_ssize_t s, t, i
        cdef int32_t* row
        cdef Py_ssize_t n_keys = self.n_words * PER_WORD + self.n_tokens * PER_TOKEN
        if len(numbers) != n_keys or len(out) != self.n_tokens or out.shape[1] != FEATURES:
            raise ValueError("the numbers do not fit the keys")
        cdef const int32_t* of_word = &numbers[0]
        cdef const int32_t* of_token = of_word + self.n_words * PER_WORD
        with nogil:
            for s in range(self.starts.shape[0] - 1):
                for t in range(self.starts[s], self.starts[s + 1]):
                    row = &out[t, 0]
                    memcpy(row, of_word + self.word_near(s, t) * PER_WORD, OWN * sizeof(int32_t))
                    for i in range(OWN, PER_WORD):
                        row[i] = of_word[self.word_near(s, t + OFFSETS[i - OWN]) * PER_WORD + i]
                    memcpy(row + PER_WORD, of_token + t * PER_TOKEN, PER_TOKEN * sizeof(int32_t))


cdef void* checked(void* memory) except NULL nogil:
    if not memory:
        with gil:
            raise MemoryError("no memory left for the tokens' features")
    return memory


cdef void word_keys(const Text* text, Char* chars, Word* word, uint64_t* keys) noexcept nogil:
    """Saved models hold these keys, so they must never change."""
    cdef Py_ssize_t i, n = max(fold(text, chars) - 2, 0)  # less the space at each end
    cdef uint64_t folded = 2, prefix = 2, suffix = 2, brief = 2, full = 2
    cdef uint32_t mark, last = 0, run = 0
    for i in range(n):
        folded = mix(folded, code_of(chars[1 + i]))
    for i in range(AFFIX):
        if i < n:
            prefix, suffix = mix(prefix, code_of(chars[1 + i])), mix(suffix, code_of(chars[n - i]))
        keys[5 + i], keys[5 + AFFIX + i] = prefix, suffix
    for i in range(text.length):
        mark = shape_of(text, i)
        if mark:
            word.initial = word.initial or mark
            run, last = run + 1 if mark == last else 1, mark
            brief = mix(brief, mark) if run == 1 else brief
            full = mix(full, mark) if run <= MAX_RUN else full
    word.folded, word.shape = finish(folded, 0), finish(brief, 0)
    word.ending = finish(keys[5 + AFFIX + 1], 0)
    keys[0], keys[1], keys[2], keys[3], keys[4] = 0, folded, min(n, MAX_LENGTH), brief, full
    keys[OWN] = keys[OWN + 1] = keys[OWN + 2] = keys[OWN + 3] = folded
    keys[OWN + 4] = keys[OWN + 5] = keys[5 + AFFIX + 2]
    keys[OWN + 6], keys[OWN + 7] = keys[5 + AFFIX], keys[5]
    for i in range(PER_WORD):
        keys[i] = finish(keys[i], i)


cdef inline uint32_t shape_of(const Text* text, Py_ssize_t i) noexcept nogil:
    """X, x or d for a capital, small letter or digit; o for another letter; 0 for a mark."""
    cdef Py_UCS4 code = character(text, i)
    cdef Char[MAX_FOLDED] folded
    cdef Text alone = Text(<const uint8_t*> text.data + i * max(text.width, 1), text.width, 1, 0)
    if fold(&alone, folded) < 3 or kind_of(folded[1]) == MARK:
        return 0
    if Py_UNICODE_ISUPPER(code):
        return ord("X")
    if Py_UNICODE_ISLOWER(code):
        return ord("x")
    if Py_UNICODE_ISDIGIT(code):
        return ord("d")
    return ord("o") if kind_of(folded[1]) in (LETTER, SOLO) else code_of(folded[1])


def describe(token):
    """A token as its features see it: folded, and its shape with no run cut."""
    cdef Text text
    view(token, &text)
    cdef Char[::1] chars = np.empty(text.room, np.uint32)
    cdef Py_ssize_t i, n = fold(&text, &chars[0])
    marks = [shape_of(&text, i) for i in range(text.length)]
    folded = [code_of(chars[i]) for i in range(1, n - 1)]
    return "".join(map(chr, folded)), "".join(map(chr, filter(None, marks)))
