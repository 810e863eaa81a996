"""Users' own features of tokens, in the forms that CRFsuite's Python wrappers take."""

from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GetLength, PyUnicode_KIND
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from perceptron._features.text.tokens cimport Text, mix
from perceptron._features.tokens.keys cimport extend, finish

cdef enum:
    MAX_DEPTH = 32
    TEMPLATE = 255  # no built-in feature has it

cdef double MAX_VALUE = 1e15  # so that no float32 score overflows


@cython.final
cdef class Dicts:
    """Reads tokens' features as sparse rows of keys and values.

    `{"a": "b"}` is the feature `a=b`, and `{"a": ["b"]}` or `{"a": {"b": 1}}` is `a:b`. Only the
    hash of such a name is made, unless `names` is a list to put them in.
    """

    cdef uint64_t[::1] keys
    cdef float[::1] values
    cdef Py_ssize_t size
    cdef list names
    cdef readonly Py_ssize_t token  # the one being read, for an error's message

    def __cinit__(self, list names=None):
        self.names = names

    def read(self, tuple tokens not None):
        """The `indptr`, keys and values."""
        cdef int64_t[::1] indptr = np.zeros(len(tokens) + 1, np.int64)
        room = 16 * len(tokens) + 16
        self.keys, self.values, self.size = np.empty(room, np.uint64), np.empty(room, np.float32), 0
        for self.token in range(len(tokens)):
            self.add_all(2, "", tokens[self.token], 0)
            indptr[self.token + 1] = self.size
        return indptr.base, self.keys.base[:self.size], self.values.base[:self.size]

    cdef int add_all(self, uint64_t hash, str prefix, features, int depth) except -1:
        if depth > MAX_DEPTH:
            raise ValueError(f"features are nested over {MAX_DEPTH} deep")
        if type(features) is dict:
            for name, value in (<dict> features).items():
                self.add(hash, prefix, name, value, depth)
        elif isinstance(features, (list, tuple)):
            for name in features:
                self.add(hash, prefix, name, True, depth)
        elif isinstance(features, (set, frozenset)):  # sums must not depend on a set's order
            self.add_all(hash, prefix, sorted(features, key=str), depth)
        elif isinstance(features, Mapping):
            self.add_all(hash, prefix, dict(features), depth)
        else:
            raise TypeError(f"expected a dict of features, got {features!r:.40}")
        return 0

    cdef int add(self, uint64_t hash, str prefix, name, value, int depth) except -1:
        cdef double number = 1
        if not isinstance(name, str):
            if not isinstance(name, Integral):
                raise TypeError(f"a feature's name must be a str or an int, not {name!r:.40}")
            name = str(name)
        if value is False or value is None:
            return 0
        hash = with_text(hash, name)
        if isinstance(value, str):
            hash = with_text(mix(hash, ord("=")), value)
        elif value is True:
            pass
        elif isinstance(value, (float, int)) or isinstance(value, (Real, np.bool_)):
            if value == 0 or value != value:  # NaN is a gap in a table
                return 0
            number = value if type(value) is not int or abs(value) <= MAX_VALUE else 2 * MAX_VALUE
            if fabs(number) > MAX_VALUE:
                raise ValueError(f"feature {prefix + name!r:.80} is beyond ±1e15: rescale it")
        elif isinstance(value, (list, tuple, set, frozenset, Mapping)):
            return self.add_all(mix(hash, ord(":")), f"{prefix}{name}:", value, depth + 1)
        else:
            raise TypeError(
                f"feature {prefix + name!r:.80} is {value!r:.40}, "
                "but must be a string, a number, or a list or dict of features"
            )
        if self.size == self.keys.shape[0]:
            self.keys, self.values = doubled(self.keys.base), doubled(self.values.base)
        self.keys[self.size], self.values[self.size] = finish(hash, TEMPLATE), <float> number
        self.size += 1
        if self.names is not None:
            self.names.append(prefix + name + ("=" + value if isinstance(value, str) else ""))
        return 0


cdef inline uint64_t with_text(uint64_t hash, string) except? 0:
    cdef Text text
    text.length = PyUnicode_GetLength(string)
    text.data, text.width = PyUnicode_DATA(string), PyUnicode_KIND(string)
    return extend(hash, &text)


cdef doubled(array):
    larger = np.empty(2 * len(array), array.dtype)
    larger[:len(array)] = array
    return larger
