"""`Names`: gives the named features of events their columns, and turns events into sparse rows."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from perceptron._data.rows cimport Rows, sparse_row
from perceptron._features.hashtable cimport HashTable

cnp.import_array()


@cython.final
cdef class Names:
    """Names in the order of their columns.

    A name is found by a 64-bit key alone: an integer's value, or the hash that Python keeps in a
    string. The chance that any two of a million strings share a key is 3 in 100 million.
    """

    cdef readonly list names
    cdef HashTable table

    def __cinit__(self, names=()):
        self.names, self.table = [], HashTable()
        for name in names:
            if self.table.number(key_of(name)):
                raise ValueError(f"the feature name {name!r} is there twice")
            self.add(name, key_of(name))

    def __len__(self):
        return len(self.names)

    def column(self, name):
        """A known name's column."""
        cdef int64_t number = self.table.number(key_of(name)) if is_name(name) else 0
        if not number:
            raise KeyError(name)
        return number - 1

    def row(self, event, Py_ssize_t maximum=0):
        """An event's row. Its unknown names are added until there are `maximum`, or else left out."""
        if type(event) is not dict:
            if not isinstance(event, Mapping):
                raise TypeError(f"an event is a dict of features, not a {type(event).__name__}")
            event = dict(event)
        cdef cnp.npy_intp size = len(<dict> event), n = 0, kept = 0, i
        cdef cnp.ndarray indices = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INT64, 0)
        cdef cnp.ndarray values = cnp.PyArray_EMPTY(1, &size, cnp.NPY_FLOAT64, 0)
        cdef int64_t* columns = <int64_t*> cnp.PyArray_DATA(indices)  # first it holds the keys
        cdef double* numbers = <double*> cnp.PyArray_DATA(values)
        cdef bint composed = False
        cdef list keys = None
        cdef int64_t number
        for name, value in (<dict> event).items():
            if n == size:
                break
            if PyFloat_CheckExact(value):
                numbers[n] = PyFloat_AS_DOUBLE(value)
            elif isinstance(value, str):
                name, numbers[n], composed = name_of(name, value), 1, True
            else:
                numbers[n] = as_number(name, value)
            if not fabs(numbers[n]) <= 1e100:
                raise ValueError(
                    f"feature {name!r} is {numbers[n]}: every value must be a finite number, "
                    "and none beyond 1e100 (rescale those)"
                )
            columns[n] = <int64_t> key_of(name)
            self.table.prefetch(columns[n])
            n += 1
        for i in range(n):
            number = self.table.number(columns[i])
            if not number and len(self.names) < maximum and numbers[i] != 0:
                if keys is None:
                    keys = list(<dict> event)
                with cython.boundscheck(True):
                    number = self.add(name_of(keys[i], event[keys[i]]), columns[i])
            columns[kept], numbers[kept] = number - 1, numbers[i]
            kept += number != 0
        cdef Rows row = sparse_row(indices, values, len(self.names))
        row.ends[1] = kept
        row.matrix.distinct = not composed  # "a=b" may be both a key and made from {"a": "b"}
        return row

    def truncate(self, Py_ssize_t count):
        """Forget all but the first names."""
        del self.names[count:]
        self.table.truncate(count)

    cdef int64_t add(self, name, uint64_t key) except -1:
        self.names.append(plain_name(name))
        return self.table.add(key)


cdef inline name_of(key, value):
    return f"{key}={value}" if isinstance(value, str) else key


cdef inline uint64_t key_of(name) except? 0:
    return <uint64_t> hash(name) if type(name) is str else key_of_other(name)


cdef uint64_t key_of_other(name) except? 0:
    cdef int overflow = 0
    cdef uint64_t key
    name = plain_name(name)
    if type(name) is str:
        return <uint64_t> hash(name)
    key = <uint64_t> PyLong_AsLongLongAndOverflow(name, &overflow)
    return ~<uint64_t> hash(hex(name)) if overflow else key


cdef bint is_name(name) except -1:
    return isinstance(name, (str, Integral))


cdef plain_name(name):
    """A name as a type that a saved model keeps."""
    if type(name) is str or type(name) is int:
        return name
    if not is_name(name):
        raise ValueError(f"a feature's name must be a string or an integer, not {name!r:.40}")
    return str.__str__(name) if isinstance(name, str) else int(name)


cdef double as_number(name, value) except? -1:
    try:
        return <double> value
    except (TypeError, OverflowError):
        raise ValueError(f"feature {name!r} is {value!r:.40}, not a number or a string") from None
