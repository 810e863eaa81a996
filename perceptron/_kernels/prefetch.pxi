"""Asks for memory before the kernels need it. Changes no result."""

cdef enum:
    AHEAD = 16  # rows
    SHORT = 128  # values in a row
    LARGE = 1 << 17  # values in the data, from which prefetching it pays
    WIDE = 1 << 19  # and weights
    STRETCH = 64  # values of a dense row that are worked on between two requests for memory
    FAR = 16384  # bytes, by which a pass in order asks ahead


cdef inline bint is_wide(const State* state) noexcept nogil:
    """Whether the weights are too many for the CPU's caches."""
    return state.n_features * state.stride > WIDE


cdef inline void look_ahead(
    const Job* job, Py_ssize_t at, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Prefetch what coming rows need: training waits on memory, not on arithmetic."""
    cdef const Matrix* matrix = job.matrix
    cdef Py_ssize_t i, n
    if job.stop - job.start == 1:
        fetch_weights(job, at, w, x, columns)
    if at + 2 * AHEAD >= job.stop or matrix.n_values <= LARGE:
        return
    i = visited(job, at + 2 * AHEAD)
    if not job.label_starts:
        prefetch(job.labels + i)
    if job.norms:
        prefetch(job.norms + i)
    if job.sample_weights:
        prefetch(job.sample_weights + i)
    if index is not Dense:
        prefetch(<const char*> matrix.indptr + i * (8 if matrix.long_indptr else 4))
    n = locate(matrix, visited(job, at + AHEAD), &x, &columns)
    fetch(x, n * sizeof(value))
    if index is not Dense:
        fetch(columns, n * sizeof(index))
        fetch_weights(job, at + AHEAD // 2, w, x, columns)


cdef inline void fetch_weights(
    const Job* job, Py_ssize_t at, const real* w, const value* x, const index* columns
) noexcept nogil:
    """For short rows and two classes. With more of either, the misses overlap by themselves."""
    cdef const real* u = <const real*> job.state.u
    cdef Py_ssize_t i, n
    if index is not Dense and job.state.n_scores == 1 and is_wide(job.state):
        n = locate(job.matrix, visited(job, at), &x, &columns)
        for i in range(n if n <= SHORT else 0):
            prefetch(w + column(columns, i))
            if u:
                prefetch(u + column(columns, i))
            if job.state.factors:
                prefetch(<const real*> job.state.factors + column(columns, i))


cdef inline void fetch_u(
    const State* state, const real* u, Py_ssize_t gains, Py_ssize_t loses,
    const index* columns, Py_ssize_t n,
) noexcept nogil:
    """What an update needs of u, where `fetch_weights` has left it: all at once, misses overlap."""
    cdef Py_ssize_t i, k = state.stride
    if index is not Dense and u and is_wide(state) and (k > 1 or n > SHORT):
        for i in range(n):
            prefetch(u + column(columns, i) * k + gains)
            if loses >= 0:
                prefetch(u + column(columns, i) * k + loses)


cdef inline void fetch_totals(const Job* job, const index* columns, Py_ssize_t n) noexcept nogil:
    """Those of the next n stored values, whose columns have not been checked yet."""
    cdef Py_ssize_t i, left = <const index*> job.matrix.columns + job.matrix.n_values - columns
    cdef size_t start
    for i in range(min(n, left) if job.matrix.n_features > WIDE // 32 else 0):
        start = <size_t> job.totals + <size_t> columns[i] * N_TOTALS * sizeof(double)
        prefetch(<const void*> start)
        prefetch(<const void*> (start + (N_TOTALS - 1) * sizeof(double)))
