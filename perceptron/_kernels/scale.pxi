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


cdef inline void track_scale(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Count the row, and make its weight relative to the mean weight so far."""
    cdef State* state = job.state
    cdef double norm, scale
    if not state.rule.scale:
        if state.moments:
            follow_columns(job, row, w, x, columns)
        norm, scale = norm_of(job, row, w, x, columns), scale_of(state)
        row.damping = damping_of(state, norm)
        if first_row_was_outlier(state, norm, scale):
            shrink_start(state, <real*> state.w, max(OUTLIER * norm / scale, 1e-24))
        state.counters.norms += norm if row.damping == 1 else OUTLIER * scale
    state.counters.rows += 1
    state.counters.sample_weights += row.weight
    if row.weight != 1 or state.counters.sample_weights != state.counters.rows:
        row.weight /= state.counters.sample_weights / state.counters.rows


cdef inline bint first_row_was_outlier(
    const State* state, double norm, double scale
) noexcept nogil:
    """The first row has no scale to be judged by, so the next three judge it."""
    return state.counters.rows < 4 and 0 < 64 * OUTLIER * norm < scale and (
        state.rule.margin > 0 or state.rule.logistic and not state.moments
    )


cdef void shrink_start(State* state, real* w, double share) noexcept nogil:
    """Shrink the scale, and what was learned under it. Too small a scale regrows in 200 rows."""
    cdef Py_ssize_t i
    for i in range(state.n_features * state.stride):
        w[i] *= <real> sqrt(share)
        if state.u:
            (<real*> state.u)[i] *= <real> sqrt(share)
    for i in range(state.n_scores):
        state.bias[i] *= share
        state.bias_u[i] *= share
    state.counters.norms *= share
