"""Arithmetic on one row. Dense and sparse, 32- and 64-bit differ only in here.

A row is `(x, columns, n)`. Every sum has a fixed order, which the compiler can vectorise without
changing it, so that every build gives the same bits.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from perceptron._job cimport Matrix


cdef extern from "_cpu.h" nogil:
    void prefetch(const void* address)


ctypedef char Dense  # the index type of a row that has no indices

ctypedef fused real:  # of the weights
    float
    double

ctypedef fused value:  # of the data
    float
    double

ctypedef fused index:
    Dense
    int32_t
    int64_t


cdef inline Py_ssize_t column(const index* columns, Py_ssize_t i) noexcept nogil:
    if index is Dense:
        return i
    else:
        return columns[i]


cdef inline Py_ssize_t pointer(const Matrix* matrix, Py_ssize_t row) noexcept nogil:
    if matrix.long_indptr:
        return (<const int64_t*> matrix.indptr)[row]
    return (<const int32_t*> matrix.indptr)[row]


cdef inline Py_ssize_t locate(
    const Matrix* matrix, Py_ssize_t row, const value** x, const index** columns
) noexcept nogil:
    """Point `x` and `columns` at a row, and return its length."""
    cdef Py_ssize_t start
    if index is Dense:
        x[0] = <const value*> matrix.values + row * matrix.stride
        return matrix.n_features
    else:
        start = pointer(matrix, row)
        x[0] = <const value*> matrix.values + start
        columns[0] = <const index*> matrix.columns + start
        return pointer(matrix, row + 1) - start


cdef inline Py_ssize_t locate_checked(
    const Matrix* matrix, Py_ssize_t row, const value** x, const index** columns
) noexcept nogil:
    """As `locate`, or -1 for a row that reaches outside the arrays or the columns."""
    cdef Py_ssize_t i, n
    cdef uint32_t largest = 0  # unsigned, so that a negative column is a high one
    cdef uint64_t signs = 0, last = matrix.n_features - 1
    if index is not Dense:
        if not 0 <= pointer(matrix, row) <= pointer(matrix, row + 1) <= matrix.n_values:
            return -1
    n = locate(matrix, row, x, columns)
    if index is int32_t:
        for i in range(n):
            largest = max(largest, <uint32_t> columns[0][i])
        if n and (largest >> 31 or largest >= <uint64_t> matrix.n_features):
            return -1
    elif index is int64_t:
        for i in range(n):
            signs |= <uint64_t> columns[0][i] | (last - <uint64_t> columns[0][i])
        if signs >> 63:
            return -1
    return n


cdef inline bint rises(const index* columns, Py_ssize_t n) noexcept nogil:
    """Whether the columns are sorted, and so cannot repeat."""
    cdef Py_ssize_t i
    cdef int falls = 0
    if index is not Dense:
        for i in range(1, n):
            falls |= columns[i] <= columns[i - 1]
    return not falls


cdef inline void fetch(const void* start, Py_ssize_t size) noexcept nogil:
    """Ask for the head of an array. The CPU follows a longer one by itself."""
    cdef Py_ssize_t line
    for line in range(min(size >> 6, 15) + 1):
        prefetch(<const char*> start + 64 * line)


cdef inline real dot(
    const real* w, const value* x, const index* columns, Py_ssize_t n
) noexcept nogil:
    """w . x"""
    cdef real[8] sums
    cdef real rest = 0
    cdef Py_ssize_t block, i, lanes = 8 if index is Dense else 4
    for i in range(lanes):
        sums[i] = 0
    for block in range(n // lanes):
        for i in range(lanes):
            sums[i] += w[column(columns, block * lanes + i)] * <real> x[block * lanes + i]
    for i in range(n - n % lanes, n):
        rest += w[column(columns, i)] * <real> x[i]
    if index is Dense:
        for i in range(4):
            sums[i] += sums[i + 4]
    return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest


cdef inline void dot_block(
    const real* w, Py_ssize_t k, const value* x, const index* columns, Py_ssize_t n,
    real* scores, Py_ssize_t width,
) noexcept nogil:
    """`width` neighbouring classes' scores. With a constant width, the sums stay in registers."""
    cdef real[64] sums
    cdef const real* weights
    cdef Py_ssize_t i, lane
    for lane in range(width):
        sums[lane] = 0
    for i in range(n):
        # Besides hiding misses, this stops GCC from jamming two turns into one scalar loop.
        if index is not Dense and width * sizeof(real) > 64:
            fetch(w + column(columns, min(i + 16, n - 1)) * k, width * sizeof(real))
        weights = w + column(columns, i) * k
        for lane in range(width):
            sums[lane] += weights[lane] * <real> x[i]
    for lane in range(width):
        scores[lane] = sums[lane]


cdef inline void dots(
    const real* w, Py_ssize_t k, const value* x, const index* columns, Py_ssize_t n, real* scores
) noexcept nogil:
    """All k scores, in blocks of whole 32-byte vectors, so that up to SLACK more are written."""
    cdef Py_ssize_t vector = 32 // sizeof(real), done = 0, left
    while done < k:
        left = k - done
        if left <= vector:
            dot_block(w + done, k, x, columns, n, scores + done, vector)
        elif left <= 2 * vector:
            dot_block(w + done, k, x, columns, n, scores + done, 2 * vector)
        elif left <= 3 * vector:
            dot_block(w + done, k, x, columns, n, scores + done, 3 * vector)
        elif left <= 4 * vector:
            dot_block(w + done, k, x, columns, n, scores + done, 4 * vector)
        elif left <= 6 * vector:
            dot_block(w + done, k, x, columns, n, scores + done, 6 * vector)
        else:
            dot_block(w + done, k, x, columns, n, scores + done, 8 * vector)
        done += 8 * vector


cdef inline Py_ssize_t highest(const real* scores, Py_ssize_t k) noexcept nogil:
    """The class with the top score; of equals, the lowest."""
    cdef Py_ssize_t c, best = 0
    cdef real top = scores[0]
    for c in range(1, k):
        best = c if scores[c] > top else best
        top = scores[c] if scores[c] > top else top
    return best


cdef inline void scatter(
    real* w, real* u, Py_ssize_t k, const real* factors,
    const value* x, const index* columns, Py_ssize_t n, real step, real clock,
) noexcept nogil:
    """w += d and u += clock * d, where d = step * x * factors and weights lie k apart."""
    cdef Py_ssize_t i, j
    cdef real old, new
    for i in range(n):
        j = column(columns, i)
        old = w[j * k]
        new = old + step * (<real> x[i] * factors[j] if factors else <real> x[i])
        w[j * k] = new
        if u:
            u[j * k] += clock * (new - old)  # the step as rounded, or float32 drifts


cdef inline double average(double w, double u, double clock, double born) noexcept nogil:
    """The mean of a weight from `born` to `clock`. Before the first tick, w and u are 0."""
    return (clock * w - u) / max(clock - born, 1.0)
