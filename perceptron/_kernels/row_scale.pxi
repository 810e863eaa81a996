"""The scale of the rows, which sets the size of the margin and of the steps."""


cdef inline double scale_of(const State* state) noexcept nogil:
    """The mean squared norm: as `fit` measured it, or of the rows so far."""
    return state.rule.scale or state.counters.norms / max(state.counters.rows, 1.0)


cdef inline double damping_of(const State* state, double norm) noexcept nogil:
    """1, but for an outlier."""
    cdef double limit = OUTLIER * scale_of(state)
    if not norm > limit > 0 or not (state.rule.logistic or state.rule.margin):
        return 1
    return limit / norm if state.rule.logistic else sqrt(limit / norm)


cdef inline bint can_centre_late(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Whether a sparse row can be added to the weights as it is, and the centres taken off after.

    That saves finding the centred columns in it. Both must be small beside the scale: then the
    centred row is no outlier, and no digits are lost where the two cancel.
    """
    cdef const State* state = job.state
    cdef const real* factors = <const real*> state.factors
    cdef Py_ssize_t i
    if not (state.n_centred and job.matrix.distinct) or state.rule.absent_is_centre:
        return False
    for i in range(0 if row.centres_norm else state.n_centred):
        row.centres_norm += squared_norm(
            factors, state.centres + state.centred[i], state.centred + i, 1
        )
    cdef double room = OUTLIER * state.rule.scale / 2 - row.centres_norm
    x, columns = <const value*> row.x, <const index*> row.columns
    return room > 0 and squared_norm(factors, x, columns, row.n) < room


cdef inline void track_scale(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Count the row, and make its weight relative to the others'."""
    cdef State* state = job.state
    cdef double norm, scale
    if not state.rule.scale:
        if state.moments:
            follow_columns(job, row, w, x, columns)
        norm, scale = norm_of(job, row, w, x, columns), scale_of(state)
        row.damping = damping_of(state, norm)
        state.counters.norms *= correct_start(state, row, norm, scale, <real*> state.w)
        state.counters.norms += norm if row.damping in (0, 1) else OUTLIER * scale
    state.counters.rows += 1
    state.counters.sample_weights += row.weight
    state.counters.weight_squares += row.weight * row.weight
    if row.weight != 1 or state.counters.sample_weights != state.counters.rows:
        row.weight = relative_weight(state, row.weight)


cdef inline double relative_weight(const State* state, double weight) noexcept nogil:
    """Over the mean so far. A logistic step overshoots if it is long, so there heavy rows set the
    pace, and none counts for more than a few.
    """
    cdef double mean = state.counters.sample_weights / state.counters.rows
    if not state.rule.logistic:
        return weight / mean
    return min(weight / max(mean, state.counters.weight_squares / state.counters.sample_weights), 4)


cdef inline double correct_start(
    State* state, Visit* row, double norm, double scale, real* w
) noexcept nogil:
    """The first rows have no scale to be judged by, so later ones judge them.

    Returns the factor by which the scale was wrong. One left too small regrows within 200 rows.
    """
    cdef double factor, rows = state.counters.rows
    if rows >= 16 or not (norm and scale):
        return 1
    cdef bint too_large = 64 * OUTLIER * norm < scale, too_small = norm > 64 * OUTLIER * scale
    if state.rule.margin > 0 and too_large and rows < 4:
        factor = max(OUTLIER * norm / scale, 1e-24)
        shrink_weights(state, w, factor)
        return factor
    if state.rule.logistic and not state.moments and (too_large or too_small and rows < 8):
        shrink_weights(state, w, 0)
        row.damping = 0  # it may be this row that is odd
        return max(norm / scale, 1e-24)
    return 1


cdef void shrink_weights(State* state, real* w, double factor) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(state.n_features * state.stride):
        w[i] *= <real> sqrt(factor)
        if state.u:
            (<real*> state.u)[i] *= <real> sqrt(factor)
    for i in range(state.n_scores):
        state.bias[i] *= factor
        state.bias_u[i] *= factor
