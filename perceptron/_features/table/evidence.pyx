"""Sums over a sample of rows: what a cross would explain, and what a term contributes."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memset

cdef enum:
    LANES = 32
    PRIOR_ROWS = 10  # added to each cell's rows, so that a small cell counts for less

cdef enum:  # the moments of a row with residuals r, which a cell sums
    COUNT = 0  # 1
    SQUARE = 1  # |r|^2
    FOURTH = 2  # |r|^4
    FIRST = 3  # r itself, padded with zeros so that the moments come in fours


@cython.final
cdef class Residuals:
    """Some rows' residuals, with a column for each score, beside their fields' levels.

    `levels` has a row for each field. A cross is a tuple of fields; one of more than 2**bits
    cells is hashed into that many. Several threads may score at once.
    """

    cdef const uint16_t[:, ::1] levels
    cdef const int64_t[::1] sizes
    cdef float[:, ::1] moments
    cdef Py_ssize_t n_rows, n_scores, stride
    cdef int bits

    def __init__(self, levels, residuals, int bits):
        self.levels, self.bits = levels, bits
        self.n_rows, self.n_scores = residuals.shape
        if not 5 <= bits <= 16 or not 0 < self.n_rows == levels.shape[1]:
            raise ValueError("the residuals do not fit the levels")
        # Odd sizes, so that a cell's number forgets no field when it overflows.
        self.sizes = (levels.max(axis=1).astype(np.int64) + 1) | 1
        self.stride = (FIRST + self.n_scores + 3) // 4 * 4
        moments = np.zeros((self.n_rows, self.stride), np.float32)
        moments[:, COUNT], moments[:, FIRST:FIRST + self.n_scores] = 1, residuals
        self.moments = moments
        self.find_powers()

    def noise(self):
        """The mean of |r|^2."""
        return float(np.mean(self.moments[:, SQUARE], dtype=np.float64))

    def score(self, list crosses):
        """For each cross, the sum over its cells of (|sum r|^2 - sum |r|^2) / (rows + 10).

        That is 0 on average where the cells have nothing to do with the residuals. Beside it is
        the standard deviation that it would then have.
        """
        cdef uint16_t[::1] stem = np.empty(self.n_rows, np.uint16), cells = np.empty_like(stem)
        cdef float[::1] table = np.empty(self.stride << self.bits, np.float32)
        cdef Py_ssize_t n_cells, last
        cdef double size = 0
        cdef (double, double) score
        scores, before = [], None
        for cross in crosses:
            if cross[:len(cross) - 1] != before:  # neighbours often differ in their last field only
                before = cross[:len(cross) - 1]
                size = self.find_stem(before, &stem[0])
            last = self.checked(cross[len(cross) - 1])
            with nogil:
                n_cells = self.tally(&stem[0], size, last, &cells[0], &table[0])
                if self.n_scores == 1:  # as a constant
                    score = agreement(&table[0], n_cells, 1, 4)
                else:
                    score = agreement(&table[0], n_cells, self.n_scores, self.stride)
            scores.append(score)
        return scores

    def absorb(self, tuple cross, float share):
        """Take a share of its cell's mean from each residual, as if the cross had been learned."""
        cdef uint16_t[::1] stem = np.empty(self.n_rows, np.uint16), cells = np.empty_like(stem)
        cdef float[::1] table = np.empty(self.stride << self.bits, np.float32)
        cdef double size = self.find_stem(cross[:len(cross) - 1], &stem[0])
        cdef Py_ssize_t i, c, last = self.checked(cross[len(cross) - 1])
        cdef const float* cell
        cdef float step
        with nogil:
            self.tally(&stem[0], size, last, &cells[0], &table[0])
            for i in range(self.n_rows):
                cell = &table[cells[i] * self.stride]
                step = share / (cell[COUNT] + (PRIOR_ROWS - 1))
                for c in range(FIRST, FIRST + self.n_scores):
                    # The mean of the other rows, or noise would be absorbed too.
                    self.moments[i, c] -= step * (cell[c] - self.moments[i, c])
            self.find_powers()

    cdef void find_powers(self) noexcept nogil:
        cdef Py_ssize_t i, c
        cdef float square
        for i in range(self.n_rows):
            square = 0
            for c in range(FIRST, FIRST + self.n_scores):
                square += self.moments[i, c] * self.moments[i, c]
            square += <float> 1e-12  # the fourth power of a tiny residual would be slow to add
            self.moments[i, SQUARE], self.moments[i, FOURTH] = square, square * square

    cdef Py_ssize_t checked(self, Py_ssize_t field) except -1:
        if not 0 <= field < self.levels.shape[0]:
            raise IndexError(f"there is no field {field}")
        return field

    cdef double find_stem(self, tuple fields, uint16_t* stem) except -1:
        """Write each row's cell among these fields, and return the number of cells."""
        cdef Py_ssize_t field
        cdef double size = 1
        memset(stem, 0, self.n_rows * sizeof(uint16_t))
        for field in fields:
            self.extend(stem, self.checked(field), stem)
            size *= self.sizes[field]
        return size

    cdef void extend(self, const uint16_t* stem, Py_ssize_t field, uint16_t* cells) noexcept nogil:
        cdef const uint16_t* levels = &self.levels[field, 0]
        cdef uint16_t size = <uint16_t> self.sizes[field]
        cdef Py_ssize_t i
        for i in range(self.n_rows):
            cells[i] = <uint16_t> (<unsigned int> stem[i] * size + levels[i])

    cdef Py_ssize_t tally(
        self, const uint16_t* stem, double size, Py_ssize_t last, uint16_t* cells, float* table
    ) noexcept nogil:
        """Find each row's cell and sum the moments there. Returns the number of cells."""
        cdef Py_ssize_t i, n_cells = 1 << self.bits
        cdef int shift = (16 - self.bits) & 15
        self.extend(stem, last, cells)
        if size * self.sizes[last] <= n_cells:
            n_cells = (<Py_ssize_t> size * self.sizes[last] + LANES - 1) // LANES * LANES
        else:
            for i in range(self.n_rows):
                cells[i] = <uint16_t> (cells[i] * 40503U) >> shift
        memset(table, 0, n_cells * self.stride * sizeof(float))
        if self.stride == 4:  # as a constant, so that a row is one addition
            add_rows(cells, &self.moments[0, 0], self.n_rows, 4, table)
        else:
            add_rows(cells, &self.moments[0, 0], self.n_rows, self.stride, table)
        return n_cells


cdef inline void add_rows(
    const uint16_t* cells, const float* moments, Py_ssize_t n, Py_ssize_t stride, float* table
) noexcept nogil:
    cdef Py_ssize_t i, four, c
    cdef float[4] sums
    cdef float* cell
    for i in range(n):
        for four in range(stride >> 2):
            cell = table + cells[i] * stride + 4 * four
            for c in range(4):
                sums[c] = cell[c] + moments[i * stride + 4 * four + c]
            for c in range(4):
                cell[c] = sums[c]


cdef inline (double, double) agreement(
    const float* table, Py_ssize_t n_cells, Py_ssize_t k, Py_ssize_t stride
) noexcept nogil:
    """Cells come in runs of LANES, each lane with its own sums, so that they are vectorised."""
    cdef Py_ssize_t run, i, c
    cdef const float* cell
    cdef float[LANES] scores, variances
    cdef double score = 0, variance = 0
    cdef float pairs, weight
    for i in range(LANES):
        scores[i] = variances[i] = 0
    for run in range(n_cells // LANES):
        for i in range(LANES):
            cell = table + (run * LANES + i) * stride
            if k == 1 or cell[COUNT] > 1:
                pairs, weight = -cell[SQUARE], <float> 1 / (cell[COUNT] + <float> PRIOR_ROWS)
                for c in range(FIRST, FIRST + k):
                    pairs += cell[c] * cell[c]
                scores[i] += weight * pairs
                variances[i] += weight * weight * (cell[SQUARE] * cell[SQUARE] - cell[FOURTH])
    for i in range(LANES):
        score, variance = score + scores[i], variance + variances[i]
    return score, sqrt(max(2 * variance / k, 0.0))


def add_contributions(
    const int64_t[::1] starts, const int32_t[::1] cells, const float[::1] values,
    const float[:, :] w, const Py_ssize_t[::1] owners, const int64_t[::1] first_words,
    double[:, ::1] sums, double[:, ::1] squares,
):
    """Add up what each group of terms gives each score of each row, and the square of that.

    `owners` has each term's group, and then each text's; a text's cells start at `first_words`.
    """
    cdef double[:, ::1] row = np.zeros_like(sums)
    cdef Py_ssize_t i, j, c, term, width = owners.shape[0] - first_words.shape[0] + 1
    with nogil:
        for i in range(starts.shape[0] - 1):
            for j in range(starts[i], starts[i + 1]):
                term = min(j - starts[i], width)
                while term >= width and cells[j] >= first_words[term - width + 1]:
                    term += 1
                for c in range(w.shape[1]):
                    row[owners[term], c] += values[j] * w[cells[j], c]
            for j in range(row.shape[0]):
                for c in range(row.shape[1]):
                    sums[j, c] += row[j, c]
                    squares[j, c] += row[j, c] * row[j, c]
                    row[j, c] = 0
