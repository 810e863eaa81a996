"""The tokeniser: a str to folded characters, and those to hashed tokens."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GetLength, PyUnicode_KIND
from libc.stdint cimport uint8_t

from perceptron._features.text.characters import describe


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object string)
    Py_UCS4 PyUnicode_READ(int width, const void* data, Py_ssize_t index) nogil

cdef enum:
    SEVERAL = 6  # a kind only in FOLDED: the code is a place in PARTS, the class a length
    MAX_PARTS = 131072  # Unicode 16 needs under half
    MAX_MARKS = 30  # how far a mark moves when sorted, as in Unicode's stream-safe format
    BLANK = 32 | (SPACE << 21)
    APOSTROPHE = 39 | (PUNCTUATION << 21)

# What each code point folds to. An entry is written once, under the GIL, when `view` first
# meets it: describing all of Unicode would take seconds.
cdef Char FOLDED[0x110000]
cdef Char PARTS[MAX_PARTS]
cdef Py_ssize_t n_parts = 0


cdef int learn(uint32_t code) except -1:
    global n_parts
    cdef list parts = [c | kind << 21 | order << 24 for c, kind, order in describe(chr(code))]
    if FOLDED[code]:  # another thread was quicker
        return 0
    if len(parts) == 1:
        FOLDED[code] = parts[0]
        return 0
    if n_parts + len(parts) > MAX_PARTS:
        raise MemoryError("this version of Unicode has too many decompositions")
    FOLDED[code] = <Char>(n_parts | SEVERAL << 21 | len(parts) << 24)
    for part in parts:
        PARTS[n_parts] = part
        n_parts += 1
    return 0


for ascii_code in range(128):
    learn(ascii_code)


cdef int view(object string, Text* text) except -1:
    """Prepare a str for `fold`. The caller keeps it alive."""
    cdef Py_ssize_t i
    cdef uint32_t code
    if not isinstance(string, str):
        raise TypeError(f"a text must be a str, not {type(string).__name__}")
    text.length = PyUnicode_GetLength(string)
    text.data = PyUnicode_DATA(string)
    text.width = 0 if PyUnicode_IS_ASCII(string) else PyUnicode_KIND(string)
    text.room = text.length + 3
    for i in range(text.length if text.width else 0):
        code = PyUnicode_READ(text.width, text.data, i)
        if not FOLDED[code]:
            learn(code)
        if kind_of(FOLDED[code]) == SEVERAL:
            text.room += FOLDED[code] >> 24
    return 0


cdef Py_ssize_t fold(const Text* text, Char* chars) noexcept nogil:
    """Write the folded text, with single spaces inside it and one at each end; give its length."""
    cdef const uint8_t* ascii = <const uint8_t*>text.data
    cdef Py_ssize_t i, j, n = 1
    cdef Char c, last = BLANK
    chars[0] = BLANK
    if text.width == 0:
        for i in range(text.length):
            c = FOLDED[ascii[i]]
            chars[n] = c
            n += (c != BLANK) | (last != BLANK)
            last = c
    else:
        for i in range(text.length):
            c = FOLDED[<uint32_t>PyUnicode_READ(text.width, text.data, i)]
            if kind_of(c) == SEVERAL:
                for j in range(c >> 24):
                    n = append(chars, n, PARTS[code_of(c) + j], &last)
            else:
                n = append(chars, n, c, &last)
    return append(chars, n, BLANK, &last)


cdef inline Py_ssize_t append(Char* chars, Py_ssize_t n, Char c, Char* last) noexcept nogil:
    """Add a character, dropping a second space and keeping marks in canonical order."""
    cdef Py_ssize_t at = n
    cdef bint kept = (c != BLANK) | (last[0] != BLANK)
    while 0 < c >> 24 < chars[at - 1] >> 24 and n - at < MAX_MARKS:
        chars[at] = chars[at - 1]
        at -= 1
    chars[at] = last[0] = c
    return n + kept


cdef Py_ssize_t split(const Char* chars, Py_ssize_t n_chars, Token* tokens) noexcept nogil:
    """Write the tokens of a folded text and give their number.

    The spaces at the two ends become the start and end markers. Word boundaries cannot be
    predicted, so the loop does not branch on them: a space is a token that the next overwrites.
    """
    cdef Py_ssize_t i, n = 1
    cdef uint64_t hash = 0, joins
    cdef uint32_t kind, last = SPACE
    tokens[0] = Token(1, 1)
    for i in range(1, n_chars):
        kind = kind_of(chars[i])
        joins = (kind == LETTER) & (last == LETTER)
        if kind == MARK:
            joins = last != SPACE
            kind = last if joins else LETTER
        elif chars[i] == APOSTROPHE and last == LETTER and kind_of(chars[i + 1]) == LETTER:
            joins = True
            kind = LETTER
        n += (joins ^ 1) & (last != SPACE)
        hash = mix(hash & (0 - joins), chars[i] & 0x1FFFFF)
        tokens[n].hash = hash
        tokens[n].stop = i + 1
        last = kind
    tokens[n] = Token(2, n_chars)
    return n + 1
