"""`Names`: gives the named features of events their columns, and turns events into sparse rows."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from perceptron._data.rows cimport Rows, sparse_row
from perceptron._features.buffer cimport Vector
from perceptron._features.hashtable cimport HashTable

cnp.import_array()


cdef extern from "Python.h":
    ctypedef struct PyASCIIObject:
        Py_hash_t hash


cdef struct Entry:  # a feature of the event in hand, whose objects the event keeps alive
    uint64_t key
    double number
    PyObject* name
    PyObject* category  # NULL for a number


@cython.final
cdef class Names:
    """Names in the order of their columns. One thread may use it at a time.

    A name is found by a 64-bit key alone: an integer's value, or the hash that Python keeps in a
    string. The chance that any two of a million strings share a key is 3 in 100 million.
    """

    cdef readonly list names
    cdef HashTable table
    cdef HashTable pairs  # of a name and a category, which saves spelling "name=category" out
    cdef Py_ssize_t pairs_before  # the last event
    cdef Vector pair_numbers, entries, columns, values
    cdef readonly object suspect  # the first name made from a number that came as a string

    def __cinit__(self, names=()):
        self.names, self.table, self.pairs = [], HashTable(), HashTable()
        self.pair_numbers = Vector(np.empty(16, np.int64))
        self.entries = Vector(np.empty(16, f"V{sizeof(Entry)}"))
        self.columns, self.values = Vector(np.empty(16, np.int64)), Vector(np.empty(16))
        for name in [plain_name(name) for name in names]:
            if self.table.number(key_of(name)):
                raise ValueError(f"the feature name {name!r} is there twice")
            self.add(name)

    def __len__(self):
        return len(self.names)

    def column(self, name):
        """A known name's column."""
        cdef int64_t number = self.table.number(key_of(name)) if is_name(name) else 0
        if not number:
            raise KeyError(name)
        return number - 1

    def row(self, event, Py_ssize_t maximum=0):
        """An event's row, which lasts until the next call.

        Its unknown names are added until there are `maximum`, or else left out.
        """
        if not (type(event) is dict and self.read(event)):
            event = flattened(event)
            self.read_pairs(event)
        cdef Py_ssize_t i, j, kept = 0, n = self.entries.size
        cdef Entry* entry = <Entry*> self.entries.data
        cdef int64_t* columns = <int64_t*> self.columns.room(n)
        cdef double* values = <double*> self.values.room(n)
        cdef int64_t number
        cdef bint spelled = type(event) is not dict
        cdef int repeats = 0
        self.pairs_before = self.pairs.size()
        for i in range(n):
            if entry[i].category:
                number, spelled = self.pairs.number(entry[i].key), True
                number = (<int64_t*> self.pair_numbers.data)[number - 1] if number else 0
            else:
                number = self.table.number(entry[i].key)
            if not number and (entry[i].category or len(self.names) < maximum):
                number = self.look_up(entry + i, maximum)
            columns[kept], values[kept] = number - 1, entry[i].number
            kept += number != 0
        for i in range(kept if spelled and kept <= 64 else 0):  # "a=b" may also be {"a": "b"}
            for j in range(i):
                repeats |= columns[i] == columns[j]
        cdef Rows row = sparse_row(self.columns.array, self.values.array, len(self.names))
        row.ends[1] = row.matrix.n_values = kept
        row.checked = True
        row.matrix.distinct = not spelled or kept <= 64 and not repeats
        return row

    def truncate(self, Py_ssize_t count):
        """Undo the last event, before which there were so many names."""
        if count < len(self.names):
            if self.suspect in self.names[count:]:
                self.suspect = None
            del self.names[count:]
            self.table.truncate(count)
            self.pair_numbers.size = min(self.pairs.size(), self.pairs_before)
            self.pairs.truncate(self.pair_numbers.size)

    cdef int read(self, dict event) except -1:
        """Take in an event of Python's own strings and numbers, or return False for any other."""
        cdef long long whole
        cdef int overflow = 0
        self.entries.size = 0
        self.entries.room(len(event))
        for name, value in event.items():
            if type(name) is not str and type(name) is not int:
                return False
            if PyFloat_CheckExact(value):
                self.push(name, None, PyFloat_AS_DOUBLE(value))
            elif type(value) is str:
                self.push(name, value, 1)
            elif type(value) is int or type(value) is bool:
                whole = PyLong_AsLongLongAndOverflow(value, &overflow)
                if overflow:
                    return False
                self.push(name, None, <double> whole)
            elif value is not None:
                return False
        return True

    cdef int read_pairs(self, list pairs) except -1:
        self.entries.size = 0
        self.entries.room(len(pairs))
        for name, value in pairs:
            if type(value) is str:
                self.push(name, value, 1)
            else:
                self.push(name, None, value)

    cdef inline int push(self, name, category, double number) except -1:
        cdef uint64_t key = key_of(name)
        if not fabs(number) <= 1e100:
            return refuse_unless_missing(name, number)
        if category is None:
            self.table.prefetch(key)
        else:
            key = (key ^ key >> 31) * 0x9E3779B97F4A7C15ULL + hash_of(category)
            self.pairs.prefetch(key)
        cdef Entry* entry = <Entry*> self.entries.data + self.entries.size
        entry.key, entry.number, entry.name, entry.category = key, number, <PyObject*> name, NULL
        if category is not None:
            entry.category = <PyObject*> category
        self.entries.size += 1

    cdef int64_t look_up(self, const Entry* entry, Py_ssize_t maximum) except -1:
        """The number of a name that is new, or not yet known as a pair; 0 if it is left out."""
        name = <object> entry.name
        if entry.category:
            name = f"{name}={<object> entry.category}"
        cdef int64_t number = self.table.number(key_of(name))
        if not number and len(self.names) < maximum and entry.number != 0:
            number = self.add(name)
            if entry.category and self.suspect is None and is_decimal(<object> entry.category):
                self.suspect = name
        if number and entry.category:
            (<int64_t*> self.pair_numbers.room(1))[0] = number
            self.pair_numbers.size = self.pairs.add(entry.key)
        return number

    cdef int64_t add(self, name) except -1:
        self.names.append(name)
        return self.table.add(key_of(name))


cdef int refuse_unless_missing(name, double number) except -1:
    if number == number:
        raise ValueError(
            f"feature {name!r} is {number}: every value must be a finite number, "
            "and none beyond 1e100 (rescale those)"
        )


cdef list flattened(event):
    """Any event, as pairs of a plain name with a float or a plain string."""
    if not isinstance(event, Mapping):
        raise TypeError(f"an event is a dict of features, not a {type(event).__name__}")
    pairs = []
    for name, value in list(event.items()):
        name = plain_name(name)
        value = value.tolist() if type(value) is np.ndarray else value
        if isinstance(value, (list, tuple, set, frozenset)):
            if not all([isinstance(tag, (str, Integral)) for tag in value]):
                raise ValueError(
                    f"feature {name!r} is {value!r:.40}, but a list must hold tags: strings or "
                    "integers. Give each number of a vector a name of its own"
                )
            pairs += [(name, tag) for tag in sorted({str(plain_name(tag)) for tag in value})]
        elif isinstance(value, str):
            pairs.append((name, str.__str__(value)))
        elif value is not None and type(value).__name__ not in ("NAType", "NaTType"):
            pairs.append((name, as_number(name, value)))
    return pairs


cdef bint is_decimal(str text) except -1:
    """Whether it spells a number with a point, such as "0.73". Whole numbers are often codes."""
    whole, point, rest = text.strip().lstrip("+-").partition(".")
    return bool(point) and (whole + rest).isdecimal()


cdef inline uint64_t hash_of(text) except? 0:
    """A plain string's hash, which it keeps once it has been worked out."""
    cdef Py_hash_t kept = (<PyASCIIObject*> text).hash
    return <uint64_t> (hash(text) if kept == -1 else kept)


cdef inline uint64_t key_of(name) except? 0:
    return hash_of(name) if type(name) is str else key_of_other(name)


cdef uint64_t key_of_other(name) except? 0:
    cdef int overflow = 0
    cdef uint64_t key
    name = plain_name(name)
    if type(name) is not int:
        return <uint64_t> hash(name) if type(name) is str else ~<uint64_t> hash(repr(name))
    key = <uint64_t> PyLong_AsLongLongAndOverflow(name, &overflow)
    return ~<uint64_t> hash(hex(name)) if overflow else key


cdef bint is_name(name) except -1:
    if isinstance(name, (tuple, list)):  # JSON gives a tuple back as a list
        return all([is_name(part) for part in name])
    return isinstance(name, (str, Integral))


cdef plain_name(name):
    """A name as a type that a saved model keeps."""
    if type(name) is str or type(name) is int:
        return name
    if not is_name(name):
        raise ValueError(
            f"a feature's name must be a string or an integer, or a tuple of them, not {name!r:.40}"
        )
    if isinstance(name, (tuple, list)):
        return tuple([plain_name(part) for part in name])
    return str.__str__(name) if isinstance(name, str) else int(name)


cdef double as_number(name, value) except? -1:
    try:
        return <double> value
    except (TypeError, OverflowError):
        raise ValueError(
            f"feature {name!r} is {value!r:.40}, not a number, a string or a list of strings"
        ) from None
