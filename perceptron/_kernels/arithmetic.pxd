"""Arithmetic on one row. Dense and sparse, 32- and 64-bit differ only in here.

A row is `(x, columns, n)`. Every sum has a fixed order, which the compiler can vectorise without
changing it, so that every build gives the same bits.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from perceptron._kernels.job cimport SLACK, Job, Matrix


cdef extern from "_kernels/cpu.h" nogil:
    void prefetch(const void* address)


cdef extern from "_kernels/vector.h" nogil:
    const Py_ssize_t VECTOR_BYTES
    void add_floats(float* sums, const float* w, float x)
    void add_doubles(double* sums, const double* w, double x)


cdef enum:
    TILE = 128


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


cdef inline Py_ssize_t visited(const Job* job, Py_ssize_t at) noexcept nogil:
    return job.order[at] if job.order else at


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


cdef inline void copy_rows(
    const Matrix* matrix, Py_ssize_t start, Py_ssize_t stop, value* out
) noexcept nogil:
    """Put the values of up to TILE dense rows side by side, reading eight columns at a time."""
    cdef const value* first = <const value*> matrix.values + start * matrix.stride
    cdef Py_ssize_t i, j, block, n = matrix.n_features, stride = matrix.stride, step = matrix.step
    for block in range(n // 8):
        for j in range(8 * block + 8, min(8 * block + 16, n) if stride == 1 else 0):
            fetch(first + j * step, (stop - start) * sizeof(value))
        for i in range(stop - start):
            for j in range(8):
                out[i * n + 8 * block + j] = first[i * stride + (8 * block + j) * step]
    for j in range(n - n % 8, n):
        for i in range(stop - start):
            out[i * n + j] = first[i * stride + j * step]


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
    prefetch(<const char*> start + min(size, 1024))  # a start in mid-line spans one more


cdef inline real dot(
    const real* w, const value* x, const index* columns, Py_ssize_t n
) noexcept nogil:
    """w . x"""
    cdef real[8] sums
    cdef real rest = 0
    cdef Py_ssize_t block, i, lanes = 8 if index is Dense else 4, blocks = <size_t> n // lanes
    for i in range(lanes):
        sums[i] = 0
    for block in range(blocks):
        for i in range(lanes):
            sums[i] += w[column(columns, block * lanes + i)] * <real> x[block * lanes + i]
    for i in range(blocks * lanes, n):
        rest += w[column(columns, i)] * <real> x[i]
    if index is Dense:
        for i in range(4):
            sums[i] += sums[i + 4]
    return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest


cdef inline void dot_by_column(
    const real* w, real intercept, const value* x, Py_ssize_t step, Py_ssize_t n,
    real* scores, Py_ssize_t n_rows,
) noexcept nogil:
    """`dot` for up to TILE rows in Fortran order. It adds in the same order, for the same bits."""
    cdef real[9][TILE] sums
    cdef real* lane
    cdef Py_ssize_t i, j
    memset(sums, 0, sizeof(sums))
    for j in range(n):
        lane = sums[j % 8 if j < n - n % 8 else 8]
        fetch(x + min(j + 4, n - 1) * step, n_rows * sizeof(value))
        for i in range(n_rows):
            lane[i] += w[j] * <real> x[j * step + i]
    for i in range(n_rows):
        scores[i] = ((sums[0][i] + sums[4][i]) + (sums[2][i] + sums[6][i])) + (
            (sums[1][i] + sums[5][i]) + (sums[3][i] + sums[7][i])
        ) + sums[8][i] + intercept


cdef inline void add_vector(real* sums, const real* w, real x) noexcept nogil:
    if real is float:
        add_floats(sums, w, x)
    else:
        add_doubles(sums, w, x)


cdef inline void dot_block(
    const real* w, Py_ssize_t stride, const value* x, const index* columns, Py_ssize_t n,
    const real* intercepts, real* scores, Py_ssize_t vectors,
) noexcept nogil:
    """Neighbouring classes' scores. With a constant count of vectors, they stay in registers."""
    cdef real[128] sums
    cdef Py_ssize_t i, v, lanes = VECTOR_BYTES // sizeof(real)
    for v in range(vectors):
        memcpy(sums + v * lanes, intercepts + v * lanes, VECTOR_BYTES)
    for i in range(n):
        for v in range(vectors):
            add_vector(sums + v * lanes, w + column(columns, i) * stride + v * lanes, <real> x[i])
    for v in range(vectors):
        memcpy(scores + v * lanes, sums + v * lanes, VECTOR_BYTES)


cdef inline void dots(
    const real* w, Py_ssize_t stride, Py_ssize_t k,
    const value* x, const index* columns, Py_ssize_t n, const real* intercepts, real* scores,
) noexcept nogil:
    """All k scores. Whole vectors are read and written, which is up to SLACK values more."""
    cdef Py_ssize_t lanes = VECTOR_BYTES // sizeof(real), at = 0
    while at < k:
        if k - at <= lanes:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 1)
        elif k - at <= 2 * lanes:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 2)
        elif k - at <= 3 * lanes:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 3)
        elif k - at <= 4 * lanes:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 4)
        elif k - at <= 6 * lanes:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 6)
        else:
            dot_block(w + at, stride, x, columns, n, intercepts + at, scores + at, 8)
        at += 8 * lanes


cdef inline void dots_of_four(
    const real* w, Py_ssize_t k, const value* x, Py_ssize_t stride, Py_ssize_t n,
    const real* intercepts, real* scores,
) noexcept nogil:
    """`dots` for four dense rows, reading each weight once. Their scores lie k + SLACK apart."""
    cdef real[128] sums
    cdef Py_ssize_t i, v, lanes = VECTOR_BYTES // sizeof(real), at = 0
    while at < k:
        for v in range(8):  # two vectors for each row
            memcpy(sums + v * lanes, intercepts + at + v % 2 * lanes, VECTOR_BYTES)
        for i in range(n):
            for v in range(8):
                add_vector(
                    sums + v * lanes, w + i * k + at + v % 2 * lanes, <real> x[v // 2 * stride + i]
                )
        for v in range(8):
            memcpy(
                scores + v // 2 * (k + SLACK) + at + v % 2 * lanes, sums + v * lanes, VECTOR_BYTES
            )
        at += 2 * lanes


cdef inline real highest(const real* scores, Py_ssize_t k) noexcept nogil:
    """The top one of three or more scores."""
    cdef real a = scores[k - 1], b = scores[k - 2], c = scores[k - 3], d = scores[0]
    cdef Py_ssize_t i
    for i in range(k // 4):  # four chains, which do not wait for each other
        a, b = max(a, scores[4 * i]), max(b, scores[4 * i + 1])
        c, d = max(c, scores[4 * i + 2]), max(d, scores[4 * i + 3])
    return max(max(a, b), max(c, d))


cdef inline int32_t first_with(real score, const real* scores, Py_ssize_t k) noexcept nogil:
    """The lowest class with this score. Without a branch, so that it is vectorised."""
    cdef int32_t c, last = <int32_t> k - 1, first = last
    for c in range(last):
        first = min(first, c if scores[c] == score else last)
    return first


cdef inline int32_t best_class(const real* scores, Py_ssize_t k) noexcept nogil:
    if k == 2:  # two labels of a model with several a row
        return scores[1] > scores[0]
    return scores[0] > 0 if k == 1 else first_with(highest(scores, k), scores, k)


cdef inline void add_step(real* w, real* u, Py_ssize_t at, real step, real clock) noexcept nogil:
    cdef real old = w[at], new = old + step
    w[at] = new
    if u:
        u[at] += clock * (new - old)  # the step as rounded, or float32 drifts


cdef inline void scatter(
    real* w, real* u, Py_ssize_t stride, Py_ssize_t gains, Py_ssize_t loses, const real* factors,
    const value* x, const index* columns, Py_ssize_t n, real step, real clock,
) noexcept nogil:
    """Add d = step * x * factors to one class's w, and clock * d to its u; take both from another.

    There is no other if `loses` is negative.
    """
    cdef Py_ssize_t i, j
    cdef real d
    for i in range(n):
        j = column(columns, i)
        d = step * (<real> x[i] * factors[j] if factors else <real> x[i])
        add_step(w, u, j * stride + gains, d, clock)
        if loses >= 0:
            add_step(w, u, j * stride + loses, -d, clock)
