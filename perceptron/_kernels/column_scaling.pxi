"""Scales the columns of a stream as the rows come.

A column is measured in blocks of values, each as long as all those before it, and takes its centre
and spread from the last whole block. So a wild first value is soon forgotten, and a Unix time is
followed. The weights stay in the data's units: a new centre or spread changes later steps, and no
score. Only where a column outgrows its spread do its weights shrink, to keep its effect as it was.
"""

cdef enum:
    YOUNG = 16  # values, before which a column is neither centred nor guarded against wild ones


cdef void follow_columns(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Measure this row if it is an outlier or has a new column, and otherwise now and then."""
    cdef State* state = job.state
    cdef const real* factors = <const real*> state.factors
    cdef double rows = state.counters.rows
    cdef Py_ssize_t i, j, n = row.n
    cdef uint64_t bits = draw(~state.rule.seed, <uint64_t> <int64_t> rows)
    cdef int due = fraction(bits) < 1 / 16.0 + 256 / (rows + 1)
    x, columns = <const value*> row.x, <const index*> row.columns
    for i in range(n):
        due |= (factors[column(columns, i)] == 0) & (x[i] != 0)
    if not (norm_of(job, row, w, x, columns) > OUTLIER * scale_of(state) or due):
        return
    state.counters.tracked += 1
    for i in range(row.n):
        j = column(<const index*> row.columns, i)
        if (<const value*> row.x)[i] != 0 or state.centres[j] != 0:
            track_column(state, j, (<const value*> row.x)[i], <real*> state.factors)
    take(row, n, &x, &columns)
    row.norm = -1


cdef inline double boost(double count) noexcept nogil:
    """A column that has had few values has more to learn, and takes larger steps."""
    return sqrt(2 * YOUNG / ldexp(1, ilogb(max(count, 1.0)))) if count < 2 * YOUNG else 1


cdef void track_column(State* state, Py_ssize_t j, double d, real* factors) noexcept nogil:
    """Count a value that lies at `d` from its column's centre."""
    cdef Moments* own = state.moments + j
    cdef double usual = state.counters.unit * state.rule.band * state.rule.band * boost(own.count)
    cdef double energy = min(d * d * factors[j] / usual, 1e200), centre = state.centres[j]
    cdef int64_t count = <int64_t> own.count + 1
    own.count = <double> count
    own.non_zeros += fabs(d + centre) > 1e-6 * fabs(centre)  # d has been rounded
    if energy > count > YOUNG:  # one wild value can no more than triple the variance
        d, energy = d * sqrt(count / energy), <double> count
    if not (count - 1) & (count - 2):
        own.origin = centre + d
    d += centre - own.origin
    own.total += d
    own.squares += d * d
    own.energy += energy
    if own.energy > 4 * count:
        shrink_column(state, j, sqrt(count / own.energy), <real*> state.w)
        factors[j] = <real> max(factors[j] * count / own.energy, 1e-30 if state.single else 1e-250)
        own.energy = <double> count
    if not count & (count - 1):
        end_block(state, j, factors)


cdef inline bint has_intercept(const State* state) noexcept nogil:
    return state.rule.bias_step or state.rule.bias_share


cdef inline bint is_full(
    const State* state, const Moments* own, double mean, double variance
) noexcept nogil:
    """Whether a column is to be centred.

    Events often leave out a measurement, such as a year or a height, that is never near 0. Values
    of about 1 are counts, though, whose absence says more than their size.
    """
    cdef double n_rows = state.counters.tracked - own.start
    if state.rule.absent_is_centre and mean * mean > 16 * variance > 0 and not 1 <= mean < 2:
        return 8 * own.non_zeros >= n_rows
    return is_centred(own.non_zeros, n_rows)


cdef void end_block(State* state, Py_ssize_t j, real* factors) noexcept nogil:
    cdef Moments* own = state.moments + j
    cdef double n = max(own.count / 2, 1.0), centre = 0
    cdef double mean = own.origin + own.total / n
    cdef double variance = max(own.squares / n - (own.total / n) * (own.total / n), 0.0)
    cdef bint full = is_full(state, own, mean, variance)
    if full and variance == 0 and state.centres[j] != 0:  # at rest for now
        centre = state.centres[j]
    else:
        if full and variance and own.count >= YOUNG and has_intercept(state):
            centre, variance = mean, resolved(variance, mean, state.single)
        else:
            variance = (variance + mean * mean) * n / max(own.non_zeros, 1.0)
        if variance:
            factors[j] = <real> (boost(own.count) * factor_for(
                variance, state.counters.unit, state.rule.band, state.single
            ))
    move_centre(state, j, centre, <const real*> state.w)
    own[0] = Moments(own.count, state.counters.tracked, 0, 0, 0, 0, 0)


cdef void shrink_column(State* state, Py_ssize_t j, double factor, real* w) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(j * state.stride, j * state.stride + state.n_scores):
        w[at] *= <real> factor
        if state.u:
            (<real*> state.u)[at] *= <real> factor


cdef void move_centre(State* state, Py_ssize_t j, double centre, const real* w) noexcept nogil:
    """The bias makes up for the move, so that no score changes."""
    cdef double before = state.centres[j]
    cdef Py_ssize_t c, at = 0
    if centre == before:
        return
    state.centres[j] = centre
    for c in range(state.n_scores):
        state.bias[c] += (centre - before) * w[j * state.stride + c]
        if state.u:
            state.bias_u[c] += (centre - before) * (<const real*> state.u)[j * state.stride + c]
    if before and centre:
        return
    while at < state.n_centred and state.centred[at] < j:
        at += 1
    if centre:
        memmove(state.centred + at + 1, state.centred + at, 8 * (state.n_centred - at))
        state.centred[at] = j
        state.n_centred += 1
    else:
        state.n_centred -= 1
        memmove(state.centred + at, state.centred + at + 1, 8 * (state.n_centred - at))
