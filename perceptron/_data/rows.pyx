"""`Rows`: arrays as the kernels see them, and what to say about a row that they refuse."""

import numpy as np

cimport cython
cimport numpy as cnp

from perceptron._data.convert cimport as_indices, as_values
from perceptron._kernels.job cimport CSR32, CSR64, DENSE
from perceptron._kernels.arithmetic cimport TILE, copy_rows

from perceptron._data.convert import as_floats
from perceptron._data.frames import column_names

cnp.import_array()


@cython.final
@cython.no_gc
cdef class Rows:
    """A view of a dense or CSR matrix. Made by the functions below, which check its shapes."""

    def __len__(self):
        return self.n_rows

    @property
    def n_features(self):
        return self.matrix.n_features

    @property
    def n_values(self):
        return self.matrix.n_values

    @property
    def dtype(self):
        return self.values.dtype

    @property
    def distinct(self):
        """Whether it is known that no row repeats a column."""
        return self.matrix.distinct

    @distinct.setter
    def distinct(self, bint known):
        self.matrix.distinct = known

    cdef int make_contiguous(self) except -1:
        """Training reads rows many times and in any order, so their values must be neighbours."""
        if self.matrix.step == 1:
            return 0
        cdef Py_ssize_t start, stop, n = self.matrix.n_features
        cdef cnp.ndarray copy = np.empty((self.n_rows, n), self.values.dtype)
        for start in range(0, self.n_rows, TILE):
            stop = min(start + TILE, self.n_rows)
            if self.matrix.single:
                copy_rows(&self.matrix, start, stop, <float*> cnp.PyArray_DATA(copy) + start * n)
            else:
                copy_rows(&self.matrix, start, stop, <double*> cnp.PyArray_DATA(copy) + start * n)
        self.values, self.matrix.values = copy, cnp.PyArray_DATA(copy)
        self.matrix.stride, self.matrix.step = n, 1

    def part(self, Py_ssize_t start, Py_ssize_t stop):
        """A view of some rows, laid out for training. What is known of the whole holds for it."""
        cdef Rows part
        self.make_contiguous()
        if self.matrix.layout == DENSE:
            part = dense_rows(self.values[start:stop])
        else:
            part = csr_rows(self.indptr[start:stop + 1], self.indices, self.values, self.n_features)
        part.checked, part.matrix.distinct = self.checked, self.matrix.distinct
        return part

    def refuse(self, Py_ssize_t row, dtype):
        """Raise the error for a row at which a kernel of this precision stopped."""
        n_features = self.matrix.n_features
        if self.matrix.layout == DENSE:
            values = self.values.reshape(self.n_rows, n_features)[row]
            columns = np.arange(n_features)
        else:
            start, stop = self.ends if self.indptr is None else self.indptr[row:row + 2].tolist()
            if not 0 <= start <= stop <= self.matrix.n_values:
                raise ValueError(
                    f"row {row} runs from {start} to {stop}, but indptr must not fall, "
                    f"nor leave the {self.matrix.n_values} stored values"
                )
            values, columns = self.values[start:stop], self.indices[start:stop]
        for column in columns[(columns < 0) | (columns >= n_features)]:
            raise ValueError(
                f"row {row} has column {column}, "
                f"but there are {n_features} features (0 to {n_features - 1})"
            )
        for at in np.flatnonzero(~np.isfinite(values)):
            column = int(columns[at]) if self.frame is None else column_names(self.frame)[at]
            raise ValueError(
                f"row {row} has {'NaN' if np.isnan(values[at]) else 'infinity'} "
                f"in column {column!r}: every value must be a finite number"
            )
        raise ValueError(
            f"row {row} is too large for {np.dtype(dtype)} arithmetic "
            f"(its values reach {np.abs(values).max(initial=0):.3g}): rescale the data"
        )


cdef Rows view(cnp.ndarray values, Py_ssize_t n_rows, Py_ssize_t n_features):
    cdef Rows rows = Rows.__new__(Rows)
    rows.values, rows.n_rows = values, n_rows
    rows.matrix.layout, rows.matrix.step = DENSE, 1
    rows.matrix.single = cnp.PyArray_ITEMSIZE(values) == 4
    rows.matrix.values = cnp.PyArray_DATA(values)
    rows.matrix.n_features = n_features
    rows.matrix.n_values = cnp.PyArray_SIZE(values)
    return rows


def dense_rows(X):
    """The rows of a 2-D array, however it is laid out."""
    cdef cnp.ndarray values = as_floats(X, "X")
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(values)
    if values.ndim != 2:
        raise ValueError(
            f"X must be 2-D, one row for each example, but has shape {np.shape(values)}. "
            "Reshape your data: [x] is one row, and x.reshape(-1, 1) one feature"
        )
    if values.strides[0] % size or values.strides[1] % size or not cnp.PyArray_ISALIGNED(values):
        values = np.array(values, order="C")
    cdef Rows rows = view(values, values.shape[0], values.shape[1])
    rows.matrix.stride = values.strides[0] // size
    if values.shape[1] > 1:
        rows.matrix.step = values.strides[1] // size
    return rows


cdef Rows sparse_row(cnp.ndarray columns, cnp.ndarray values, Py_ssize_t n_features):
    if columns.shape[0] != values.shape[0]:
        raise ValueError(f"there are {columns.shape[0]} indices but {values.shape[0]} values")
    cdef Rows rows = view(values, 1, n_features)
    rows.indices = columns
    rows.matrix.layout = CSR32 if cnp.PyArray_ITEMSIZE(columns) == 4 else CSR64
    rows.matrix.columns = cnp.PyArray_DATA(columns)
    rows.ends[1] = values.shape[0]
    rows.matrix.indptr = rows.ends
    rows.matrix.long_indptr = True
    return rows


def csr_rows(indptr, indices, values, Py_ssize_t n_features):
    """The rows of a CSR matrix. The kernels check each row's range and columns."""
    cdef Rows rows = sparse_row(as_indices(indices), as_values(values), n_features)
    rows.indptr = as_indices(indptr, "indptr")
    if rows.indptr.shape[0] == 0:
        raise ValueError("indptr is empty, but needs one entry more than there are rows")
    rows.n_rows = rows.indptr.shape[0] - 1
    rows.matrix.indptr = cnp.PyArray_DATA(rows.indptr)
    rows.matrix.long_indptr = cnp.PyArray_ITEMSIZE(rows.indptr) == 8
    return rows


cpdef Rows one_row(object x, Py_ssize_t n_features):
    """A 1-D array or an `(indices, values)` pair. A width of -1 stands for one not yet known."""
    if type(x) is Rows:
        return x
    if type(x) is tuple and len(<tuple> x) == 2 and (
        cnp.PyArray_Check((<tuple> x)[0]) or hasattr((<tuple> x)[0], "__len__")
    ):
        if n_features < 0:
            raise ValueError(
                "an (indices, values) pair does not say how many features there are: "
                "learn from a 1-D array, or call fit or partial_fit, first"
            )
        return sparse_row(as_indices((<tuple> x)[0]), as_values((<tuple> x)[1]), n_features)
    cdef cnp.ndarray values = as_values(x, "x")
    if 0 <= n_features != values.shape[0]:
        raise ValueError(f"x has {values.shape[0]} features, but the model has {n_features}")
    return view(values, 1, values.shape[0])
