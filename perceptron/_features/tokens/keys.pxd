"""The hash that gives a feature its key. Saved models hold the keys, so it must never change."""

from libc.stdint cimport uint64_t

from perceptron._features.text.tokens cimport Text, mix


cdef extern from "Python.h" nogil:
    Py_UCS4 PyUnicode_READ(int width, const void* data, Py_ssize_t index)


cdef inline Py_UCS4 character(const Text* text, Py_ssize_t i) noexcept nogil:
    return PyUnicode_READ(max(text.width, 1), text.data, i)


cdef inline uint64_t extend(uint64_t hash, const Text* text) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(text.length):
        hash = mix(hash, <uint64_t> character(text, i))
    return hash


cdef inline uint64_t finish(uint64_t hash, uint64_t template) noexcept nogil:
    """The key of one template's feature. Its low bits are as good as its high ones."""
    hash = mix(hash, template + 0x110000)  # beyond any character
    return hash ^ hash >> 32
