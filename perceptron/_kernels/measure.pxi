"""Kernels that look at the data before training. Each stops at a row that is not well formed."""


cdef Py_ssize_t measure(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Write each row's squared norm, as scaled, and find out whether any repeats a column."""
    cdef Py_ssize_t i, n
    cdef bint distinct = not job.state.n_centred  # or else the rows' lengths do not tell
    for i in range(job.start, job.stop):
        n = locate_checked(job.matrix, i, &x, &columns)
        if n < 0:
            return i
        take(row, n, &x, &columns)
        row.norm = -1
        job.norms[i] = norm_of(job, row, w, x, columns)
        distinct &= row.n == n
    job.matrix.distinct |= distinct
    return job.stop


cdef inline void tally_value(double* totals, Py_ssize_t apart, double d) noexcept nogil:
    totals[COUNT * apart] += 1
    totals[TOTAL * apart] += d
    totals[SQUARES * apart] += d * d
    totals[LOWEST * apart] = d if d < totals[LOWEST * apart] else totals[LOWEST * apart]
    totals[HIGHEST * apart] = d if d > totals[HIGHEST * apart] else totals[HIGHEST * apart]


cdef inline void tally_dense(
    double* totals, Py_ssize_t apart, const value* x, Py_ssize_t n
) noexcept nogil:
    """`tally_value` for each non-zero value, in two loops without branches that are vectorised."""
    cdef double* lowest = totals + LOWEST * apart
    cdef double* highest = totals + HIGHEST * apart
    cdef double d, low, high
    cdef Py_ssize_t j
    fetch(<const char*> x + FAR, n * sizeof(value))
    for j in range(n):
        d = x[j]
        totals[COUNT * apart + j] += 1.0 if d != 0 else 0.0
        totals[TOTAL * apart + j] += d
        totals[SQUARES * apart + j] += d * d
    for j in range(n):
        d, low, high = x[j], lowest[j], highest[j]
        lowest[j] = d if (d < low) & (d != 0) else low
        highest[j] = d if (d > high) & (d != 0) else high


cdef Py_ssize_t tally(
    const Job* job, Visit* row, const value* x, const index* columns
) noexcept nogil:
    """Add the non-zero values to their columns' totals. A NaN or an infinity shows in those.

    A sparse column's totals lie side by side, and dense columns have an array for each total.
    """
    cdef const double* bounds = job.bounds
    cdef double* totals = job.totals
    cdef Py_ssize_t at, i, j, n
    cdef Py_ssize_t apart = totals_apart(job.matrix.n_features) if index is Dense else 1
    cdef bint distinct = True
    cdef double d
    for at in range(job.start, job.stop):
        n = locate_checked(job.matrix, at, &x, &columns)
        if n < 0:
            return at
        if job.sample_weights and job.sample_weights[at] == 0:
            distinct = False
            continue
        if index is Dense and not bounds:
            for i in range(n // STRETCH):
                tally_dense(totals + i * STRETCH, apart, x + i * STRETCH, STRETCH)
            tally_dense(totals + n - n % STRETCH, apart, x + n - n % STRETCH, n % STRETCH)
            continue
        fetch(<const char*> x + 4096, n * sizeof(value))
        if index is not Dense:
            fetch_totals(job, columns + n, n)
        take(row, n, &x, &columns)
        row.norm = -1
        centre(job.state, job.matrix.distinct, row, x, columns)  # only to merge repeats
        distinct &= row.n == n
        x, columns = <const value*> row.x, <const index*> row.columns
        for i in range(row.n):
            j = column(columns, i)
            d = x[i] - bounds[2 * j] if bounds else x[i]
            if x[i] != 0 and not (bounds and d * d > bounds[2 * j + 1]):
                tally_value(totals + (j if index is Dense else N_TOTALS * j), apart, d)
    job.matrix.distinct |= distinct
    return job.stop
