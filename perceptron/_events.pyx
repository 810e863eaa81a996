"""Turns an event, a dict of named features, into a sparse row."""

from collections.abc import Mapping
from numbers import Integral

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from libc.math cimport fabs
from libc.stdint cimport int64_t

from perceptron._matrix cimport Rows, sparse_row

cnp.import_array()


def event_row(event, dict columns, dict new=None, Py_ssize_t room=0):
    """The row for an event, without its unknown names.

    If `new` is given, up to `room` unknown names are entered there, with the next free columns.
    """
    if type(event) is not dict:
        if not isinstance(event, Mapping):
            raise TypeError(f"an event is a dict of features, not a {type(event).__name__}")
        event = dict(event)
    cdef cnp.npy_intp size = len(<dict> event), n = 0
    cdef cnp.ndarray indices = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INT64, 0)
    cdef cnp.ndarray values = cnp.PyArray_EMPTY(1, &size, cnp.NPY_FLOAT64, 0)
    cdef double number
    for name, value in (<dict> event).items():
        if PyFloat_CheckExact(value):
            number = PyFloat_AS_DOUBLE(value)
        elif isinstance(value, str):
            name, number = f"{name}={value}", 1
        else:
            number = as_number(name, value)
        if not fabs(number) <= 1e100:
            raise ValueError(
                f"feature {name!r} is {number}: every value must be a finite number, "
                "and none beyond 1e100 (rescale those)"
            )
        column = columns.get(name)
        if column is None and new is not None and number != 0:
            column = new.get(name)
            if column is None and len(new) < room:
                column = new[plain_name(name)] = len(columns) + len(new)
        if column is not None and n < size:
            (<int64_t*> cnp.PyArray_DATA(indices))[n] = column
            (<double*> cnp.PyArray_DATA(values))[n] = number
            n += 1
    cdef Rows row = sparse_row(indices, values, len(columns) + (len(new) if new else 0))
    row.ends[1] = n
    return row


cdef double as_number(name, value) except? -1:
    try:
        return <double> value
    except (TypeError, OverflowError):
        raise ValueError(f"feature {name!r} is {value!r:.40}, not a number or a string") from None


cdef plain_name(name):
    """A name as a type that a saved model keeps."""
    if type(name) is str or type(name) is int:
        return name
    if isinstance(name, str):
        return str.__str__(name)
    if isinstance(name, Integral):
        return int(name)
    raise ValueError(f"a feature's name must be a string or an integer, not {name!r:.40}")
