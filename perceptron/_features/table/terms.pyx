"""`Terms`: expands rows of codes into the sparse rows that the mistake loop reads."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

cnp.import_array()

cpdef enum:
    MAX_PARTS = 5  # fields in a term

cdef enum:
    TILE = 64  # rows, few enough that their cells stay in the first cache


cdef struct Lookup:
    uint32_t first  # its cell is first + (the sum of what its parts' codes look up) & mask
    uint32_t mask
    int32_t n_parts
    int32_t[MAX_PARTS] fields
    int32_t[MAX_PARTS] tables  # where each part's table starts


@cython.final
cdef class Terms:
    """The terms of a scorecard. Each fills one entry of every row.

    A lookup is a list of `(field, levels)`, where `levels` maps the field's codes to a grid. It
    has a cell for each combination of levels, hashed if there are over `max_cells`, a power of 2.
    A slope is `(field, values)`: one cell, whose value depends on the field's code. Cells are
    numbered from `first`, and end before `n_cells`.
    """

    cdef readonly Py_ssize_t n_cells, width
    cdef Py_ssize_t n_lookups, n_fields
    cdef int32_t first
    cdef Lookup* lookups
    cdef uint32_t[::1] tables, last_codes
    cdef float[::1] slopes
    cdef int32_t[:, ::1] slope_places  # the field, and where its values start
    cdef object memory

    def __init__(self, list sizes, list lookups, list slopes, uint32_t max_cells, int32_t first):
        cdef Py_ssize_t t, at = 0
        if not max_cells or max_cells & (max_cells - 1) or min(sizes, default=1) < 1:
            raise ValueError("max_cells must be a power of 2, and every field must have a code")
        for field, table in [part for parts in lookups for part in parts] + slopes:
            if not 0 <= field < len(sizes) or len(table) != sizes[field]:
                raise ValueError(f"a term does not fit field {field}")
        self.n_fields, self.n_lookups = len(sizes), len(lookups)
        self.first, self.width = first, len(lookups) + len(slopes)
        self.last_codes = np.array(sizes, np.uint32) - np.uint32(1)
        self.memory = np.zeros(len(lookups) * sizeof(Lookup), np.uint8)
        self.lookups = <Lookup*> cnp.PyArray_DATA(self.memory)
        self.tables = joined([levels for parts in lookups for _, levels in parts], np.uint32)
        self.slopes = joined([values for _, values in slopes], np.float32)
        self.slope_places = np.empty((len(slopes), 2), np.int32)
        for t, (field, values) in enumerate(slopes):
            self.slope_places[t, 0], self.slope_places[t, 1] = field, at
            at += len(values)
        self.n_cells, at = first + len(slopes), 0
        for t, parts in enumerate(lookups):
            at = self.lay_out(self.lookups + t, parts, at, max_cells)

    cdef Py_ssize_t lay_out(
        self, Lookup* lookup, list parts, Py_ssize_t at, uint32_t max_cells
    ) except -1:
        """Give a lookup its cells, and turn its levels into steps among them."""
        cdef Py_ssize_t p, i
        cdef double size = 1
        cdef uint32_t top
        cdef uint32_t[MAX_PARTS] strides
        if not 1 <= len(parts) <= MAX_PARTS:
            raise ValueError(f"a term has {len(parts)} fields")
        lookup.n_parts, lookup.first = len(parts), self.n_cells
        for p in range(lookup.n_parts):
            lookup.fields[p], lookup.tables[p], top = parts[p][0], at, 0
            for i in range(at, at + self.last_codes[lookup.fields[p]] + 1):
                top = max(top, self.tables[i])
            strides[p] = <uint32_t> min(size, 4e9)
            size, at = size * (top + 1.0), at + len(parts[p][1])
        cdef bint hashed = size > max_cells and lookup.n_parts > 1
        lookup.mask = max_cells - 1 if hashed else 0xFFFFFFFFU
        for p in range(lookup.n_parts):
            for i in range(lookup.tables[p], lookup.tables[p] + len(parts[p][1])):
                if hashed:
                    self.tables[i] = scramble(<uint64_t> self.tables[i] * MAX_PARTS + p)
                else:
                    self.tables[i] *= strides[p]
        size = self.n_cells + (max_cells if hashed else size)
        if size >= 2.0 ** 31:
            raise ValueError("the scorecard would have over 2**31 cells")
        self.n_cells = <Py_ssize_t> size
        return at

    def expand(
        self, list codes, Py_ssize_t start, const int64_t[::1] starts,
        int32_t[::1] cells, float[::1] values,
    ):
        """Write the rows from `start` on, given each field's codes, at `starts` in CSR arrays."""
        cdef Py_ssize_t f, i, tile, n_rows = starts.shape[0] - 1, n
        cdef Py_ssize_t room = min(cells.shape[0], values.shape[0]) - self.width
        if len(codes) != self.n_fields or start < 0:
            raise ValueError("the codes do not fit the terms")
        for i in range(n_rows):
            if not 0 <= starts[i] <= room:
                raise ValueError("the rows do not fit the arrays")
        cdef Py_ssize_t[:, ::1] sources = np.empty((self.n_fields, 2), np.intp)
        for f, array in enumerate(codes):
            if not is_codes(array) or len(array) < start + n_rows:
                raise ValueError(f"field {f} lacks codes")
            sources[f, 0] = <Py_ssize_t> cnp.PyArray_DATA(array)
            sources[f, 1] = cnp.PyArray_ITEMSIZE(array)
        cdef uint32_t[::1] scratch = np.empty((self.n_fields + self.width) * TILE + 1, np.uint32)
        cdef uint32_t* wide = &scratch[0]
        cdef uint32_t* found = wide + self.n_fields * TILE
        with nogil:
            for tile in range((n_rows + TILE - 1) // TILE if self.width else 0):
                n = min(<Py_ssize_t> TILE, n_rows - tile * TILE)
                for f in range(self.n_fields):
                    widen(
                        <void*> sources[f, 0], sources[f, 1], start + tile * TILE, n,
                        self.last_codes[f], wide + f * TILE,
                    )
                self.look_up(wide, n, found)
                for i in range(n):
                    f = starts[tile * TILE + i]
                    self.write(wide + i, found + i * self.n_lookups, &cells[f], &values[f])

    def expand_one(self, list codes):
        """The cells and values of one row, given a code for each field."""
        cdef cnp.npy_intp f, width = self.width, size = self.n_fields * TILE + width
        if len(codes) != self.n_fields:
            raise ValueError("the codes do not fit the terms")
        cdef cnp.ndarray scratch = cnp.PyArray_EMPTY(1, &size, cnp.NPY_UINT32, 0)
        cdef cnp.ndarray cells = cnp.PyArray_EMPTY(1, &width, cnp.NPY_INT32, 0)
        cdef cnp.ndarray values = cnp.PyArray_EMPTY(1, &width, cnp.NPY_FLOAT32, 0)
        cdef uint32_t* wide = <uint32_t*> cnp.PyArray_DATA(scratch)
        cdef uint32_t* found = wide + self.n_fields * TILE
        for f in range(self.n_fields):
            wide[f * TILE] = min(<uint32_t> codes[f], self.last_codes[f])
        self.look_up(wide, 1, found)
        self.write(
            wide, found, <int32_t*> cnp.PyArray_DATA(cells), <float*> cnp.PyArray_DATA(values)
        )
        return cells, values

    cdef void look_up(self, const uint32_t* codes, Py_ssize_t n, uint32_t* out) noexcept nogil:
        """Each lookup's cell for each of n rows. With a constant count, its parts are unrolled."""
        cdef Py_ssize_t t, stride = self.n_lookups
        for t in range(stride):
            if self.lookups[t].n_parts == 1:
                add_parts(self.lookups[t], 1, &self.tables[0], codes, n, out + t, stride)
            elif self.lookups[t].n_parts == 2:
                add_parts(self.lookups[t], 2, &self.tables[0], codes, n, out + t, stride)
            elif self.lookups[t].n_parts == 3:
                add_parts(self.lookups[t], 3, &self.tables[0], codes, n, out + t, stride)
            elif self.lookups[t].n_parts == 4:
                add_parts(self.lookups[t], 4, &self.tables[0], codes, n, out + t, stride)
            else:
                add_parts(self.lookups[t], 5, &self.tables[0], codes, n, out + t, stride)

    cdef inline void write(
        self, const uint32_t* codes, const uint32_t* found, int32_t* cells, float* values
    ) noexcept nogil:
        """One row: its slopes, and then its lookups."""
        cdef Py_ssize_t s, n = self.slope_places.shape[0]
        for s in range(n):
            cells[s] = self.first + <int32_t> s
            values[s] = self.slopes[self.slope_places[s, 1] + codes[self.slope_places[s, 0] * TILE]]
        memcpy(cells + n, found, self.n_lookups * sizeof(int32_t))
        for s in range(n, self.width):
            values[s] = 1


cdef inline void add_parts(
    Lookup lookup, Py_ssize_t n_parts, const uint32_t* tables, const uint32_t* codes,
    Py_ssize_t n, uint32_t* out, Py_ssize_t stride,
) noexcept nogil:
    cdef Py_ssize_t i, p
    cdef uint32_t total
    cdef const uint32_t* table[MAX_PARTS]
    cdef const uint32_t* code[MAX_PARTS]
    for p in range(n_parts):
        table[p], code[p] = tables + lookup.tables[p], codes + lookup.fields[p] * TILE
    for i in range(n):
        total = 0
        for p in range(n_parts):
            total += table[p][code[p][i]]
        out[i * stride] = lookup.first + (total & lookup.mask)


cdef inline void widen(
    const void* codes, Py_ssize_t itemsize, Py_ssize_t start, Py_ssize_t n, uint32_t last,
    uint32_t* out,
) noexcept nogil:
    """Copy codes of any width. None comes out above `last`, so none can overrun a table."""
    cdef Py_ssize_t i
    if itemsize == 1:
        for i in range(n):
            out[i] = min((<const uint8_t*> codes)[start + i], <uint8_t> min(last, 255U))
    elif itemsize == 2:
        for i in range(n):
            out[i] = min(<uint32_t> (<const uint16_t*> codes)[start + i], last)
    else:
        for i in range(n):
            out[i] = min((<const uint32_t*> codes)[start + i], last)


cdef bint is_codes(cnp.ndarray array) noexcept:
    return (
        array is not None and array.ndim == 1 and cnp.PyArray_ISCARRAY_RO(array)
        and cnp.PyArray_ISUNSIGNED(array) and cnp.PyArray_ITEMSIZE(array) <= 4
    )


cdef inline uint32_t scramble(uint64_t level) noexcept nogil:
    """Random bits for a level. Saved models depend on them."""
    level = (level + 1) * 0x9E3779B97F4A7C15ULL
    return <uint32_t> (((level ^ (level >> 29)) * 0xBF58476D1CE4E5B9ULL) >> 32)


cdef joined(list arrays, dtype):
    return np.concatenate([*arrays, np.zeros(1, dtype)], dtype=dtype)


def append_rows(
    const uint32_t[::1] chosen, const float[::1] values, const int32_t[::1] columns,
    const int64_t[::1] starts, int32_t first, float factor, int64_t[::1] ends,
    int32_t[::1] cells_out, float[::1] values_out,
):
    """Copy the chosen rows of a CSR matrix to `ends`, which move on. Columns count from `first`."""
    cdef Py_ssize_t i, j, start, size
    with nogil:
        for i in range(chosen.shape[0]):
            start = starts[chosen[i]]
            size = starts[chosen[i] + 1] - start
            for j in range(size):
                cells_out[ends[i] + j] = first + columns[start + j]
                values_out[ends[i] + j] = factor * values[start + j]
            ends[i] += size
