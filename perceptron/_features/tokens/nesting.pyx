"""Lists of sentences to one flat list, and back."""

from collections.abc import Iterable, Mapping, Set

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t

from perceptron._data.frames import as_column, as_frame


def flatten(sentences, str items):
    """The items of all sentences; where each sentence starts, and then where the last one ends."""
    if type(sentences) is not list:
        sentences = as_list(sentences, f"expected a list with the {items} of each sentence")
    cdef Py_ssize_t i, n = len(sentences)
    cdef int64_t[::1] starts = np.zeros(n + 1, np.int64)
    cdef list flat = []
    for i in range(n):
        with cython.boundscheck(True):
            sentence = (<list> sentences)[i]
        if type(sentence) is not list and type(sentence) is not tuple:
            sentence = as_list(sentence, f"sentence {i} must have a list of {items}")
        flat.extend(sentence)
        starts[i + 1] = len(flat)
    return flat, starts.base


cdef list as_list(items, str expected):
    """Iterating over a string, a set or a table would work, and give nonsense."""
    column = as_column(items)
    if column is not None:
        return column.to_list()
    if isinstance(items, (str, bytes, Mapping, Set)) or as_frame(items) is not None or not (
        isinstance(items, Iterable) or hasattr(items, "__getitem__")
    ):
        advice = ": split each text, and put a lone sentence in a list" * isinstance(items, str)
        raise TypeError(f"{expected}, but got {items!r:.40} ({type(items).__name__}){advice}")
    return list(items.tolist() if isinstance(items, np.ndarray) else items)


@cython.boundscheck(True)
def nest(tuple labels not None, const int32_t[::1] codes, const int64_t[::1] starts):
    """For each sentence, a list of the labels with these numbers."""
    cdef Py_ssize_t i, t
    return [
        [labels[codes[t]] for t in range(starts[i], starts[i + 1])] for i in range(len(starts) - 1)
    ]
