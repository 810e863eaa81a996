from libc.stdint cimport uint32_t, uint64_t

# A folded character: 21 bits of code point, 3 of kind and 8 of combining class.
ctypedef uint32_t Char

cdef enum:
    SPACE = 1
    LETTER = 2
    MARK = 3
    SOLO = 4
    PUNCTUATION = 5

cdef struct Text:  # the inside of a str, readable without the GIL
    const void* data
    int width  # bytes a character; 0 for ASCII
    Py_ssize_t length
    Py_ssize_t room  # neither `fold` nor `split` writes more items than this

cdef struct Token:
    uint64_t hash
    Py_ssize_t stop  # it starts where the last one stops, or a space later

cdef int view(object string, Text* text) except -1
cdef Py_ssize_t fold(const Text* text, Char* chars) noexcept nogil
cdef Py_ssize_t split(const Char* chars, Py_ssize_t n_chars, Token* tokens) noexcept nogil


cdef inline uint32_t code_of(Char c) noexcept nogil:
    return c & 0x1FFFFF


cdef inline uint32_t kind_of(Char c) noexcept nogil:
    return (c >> 21) & 7


cdef inline uint64_t mix(uint64_t hash, uint64_t item) noexcept nogil:
    """Extend a hash by one item. Saved models hold these hashes, so it must never change."""
    return (((hash << 29) | (hash >> 35)) ^ item) * 0x9E3779B97F4A7C15ULL
