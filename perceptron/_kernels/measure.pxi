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


cdef inline void tally_value(double* totals, Py_ssize_t apart, double d, bint kept) noexcept nogil:
    """Without a branch, so that dense columns are vectorised."""
    cdef bint first = totals[COUNT * apart] == 0
    cdef double lowest = totals[LOWEST * apart], highest = totals[HIGHEST * apart]
    totals[LOWEST * apart] = d if kept & (first | (d < lowest)) else lowest
    totals[HIGHEST * apart] = d if kept & (first | (d > highest)) else highest
    d = d if kept else 0
    totals[COUNT * apart] += 1.0 if kept else 0.0
    totals[TOTAL * apart] += d
    totals[SQUARES * apart] += d * d


cdef inline void tally_lanes(
    const Job* job, Py_ssize_t first, const value* x, Py_ssize_t n
) noexcept nogil:
    """Up to LANES neighbouring values of a dense row."""
    cdef double* totals = job.totals + N_TOTALS * first
    cdef double[LANES] d
    cdef Py_ssize_t i
    for i in range(LANES):
        d[i] = x[first + i] if i < n else 0
    if job.bounds:
        for i in range(n):
            tally_bounded(totals + i, LANES, job.bounds + 2 * (first + i), d[i])
    else:
        for i in range(LANES):
            tally_value(totals + i, LANES, d[i], d[i] != 0)


cdef inline void tally_bounded(
    double* totals, Py_ssize_t apart, const double* bounds, double x
) noexcept nogil:
    """`bounds` are the column's origin, and the squared distance beyond which a value is wild."""
    cdef double d = x - bounds[0]
    tally_value(totals, apart, d, (x != 0) & (d * d <= bounds[1]))


cdef Py_ssize_t tally(
    const Job* job, Visit* row, const value* x, const index* columns
) noexcept nogil:
    """Add the non-zero values to their columns' totals. A NaN or an infinity shows in those."""
    cdef const double* bounds = job.bounds
    cdef Py_ssize_t at, i, j, n
    cdef bint distinct = True
    for at in range(job.start, job.stop):
        n = locate_checked(job.matrix, at, &x, &columns)
        if n < 0:
            return at
        if job.sample_weights and job.sample_weights[at] == 0:
            distinct = False
        elif index is Dense:
            fetch(<const char*> x + 4096, n * sizeof(value))
            for i in range(n // LANES):
                tally_lanes(job, LANES * i, x, LANES)
            if n % LANES:
                tally_lanes(job, n - n % LANES, x, n % LANES)
        else:
            take(row, n, &x, &columns)
            row.norm = -1
            centre(job.state, job.matrix.distinct, row, x, columns)  # only to merge repeats
            distinct &= row.n == n
            x, columns = <const value*> row.x, <const index*> row.columns
            for i in range(row.n):
                j = columns[i]
                if bounds:
                    tally_bounded(job.totals + N_TOTALS * j, 1, bounds + 2 * j, x[i])
                else:
                    tally_value(job.totals + N_TOTALS * j, 1, x[i], x[i] != 0)
    job.matrix.distinct |= distinct
    return job.stop
