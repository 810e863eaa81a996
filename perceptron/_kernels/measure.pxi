"""Kernels that look at the data before training."""


cdef inline double squared_norm(
    const real* factors, const value* x, const index* columns, Py_ssize_t n
) noexcept nogil:
    """Of a row with distinct columns. It is 0 only for a row of zeros."""
    cdef double[8] sums
    cdef double total = 0
    cdef Py_ssize_t block, i, at
    for i in range(8):
        sums[i] = 0
    for block in range(n // 8):
        for i in range(8):
            at = 8 * block + i
            sums[i] += <double> x[at] * x[at] * (factors[column(columns, at)] if factors else 1)
    for at in range(n - n % 8, n):
        total += <double> x[at] * x[at] * (factors[column(columns, at)] if factors else 1)
    total += ((sums[0] + sums[4]) + (sums[2] + sums[6])) + (
        (sums[1] + sums[5]) + (sums[3] + sums[7])
    )
    if total == 0:
        for at in range(n):
            if x[at] != 0:
                return DBL_MIN
    return total


cdef inline bint merge(
    Merged* row, const State* state, const value* x, const index* columns, Py_ssize_t n
) noexcept nogil:
    """Make `row` the given one less the model's centres. False if memory has run out."""
    cdef Py_ssize_t i
    if not begin(row, n + state.n_centred):
        return False
    if index is Dense:  # it stays dense, so its columns are not written
        for i in range(n):
            row.x[i] = x[i]
        for i in range(state.n_centred):
            row.x[state.centred[i]] -= state.centres[i]
        row.n = n
    else:
        add(row, x, columns, n, 1)
        add(row, state.centres, state.centred, state.n_centred, -1)
    return True


cdef Py_ssize_t measure(
    const Job* job, Merged* row, const real* factors, const value* x, const index* columns
) noexcept nogil:
    """Write each row's squared norm, as standardised. Stops at a row that is not well formed."""
    cdef const State* state = job.state
    cdef Py_ssize_t i, n
    for i in range(job.start, job.stop):
        n = locate_checked(job.matrix, i, &x, &columns)
        if n < 0:
            return i
        if not factors and (job.matrix.distinct or rises(columns, n)):
            job.norms[i] = squared_norm(<const real*> NULL, x, columns, n)
        elif not merge(row, state, x, columns, n):
            return OUT_OF_MEMORY
        elif index is Dense:
            job.norms[i] = squared_norm(factors, row.x, columns, n)
        else:
            job.norms[i] = squared_norm(factors, row.x, row.columns, row.n)
    return job.stop


cdef inline void tally_row(
    double* totals, int power, const value* x, const index* columns, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i
    if power == 0:
        for i in range(n):
            totals[column(columns, i)] += 1.0 if x[i] != 0 else 0.0
    elif power == 1:
        for i in range(n):
            totals[column(columns, i)] += x[i]
    else:
        for i in range(n):
            totals[column(columns, i)] += <double> x[i] * x[i]


cdef Py_ssize_t tally(
    const Job* job, Merged* row, const value* x, const index* columns
) noexcept nogil:
    """Add up, by column, a power of the non-zero values less the model's centres."""
    cdef Py_ssize_t at, n
    for at in range(job.start, job.stop):
        n = locate(job.matrix, job.order[at], &x, &columns)
        if job.state.n_centred == 0 and rises(columns, n):
            tally_row(job.totals, job.power, x, columns, n)
        elif not merge(row, job.state, x, columns, n):
            return OUT_OF_MEMORY
        elif index is Dense:
            tally_row(job.totals, job.power, row.x, columns, n)
        else:
            tally_row(job.totals, job.power, row.x, row.columns, row.n)
    return job.stop
