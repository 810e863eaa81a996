"""The learning rules: which rows are mistakes, and how large a step each gets."""


cdef inline double mistake(
    const State* state, real* scores, Py_ssize_t label, Py_ssize_t* rival
) noexcept nogil:
    """1 if the true class leads by no more than margin * scale, and otherwise 0."""
    cdef double lead, needed = state.rule.margin * scale_of(state)
    cdef real top
    if state.n_scores == 1:
        lead = (2 * label - 1) * scores[0]
        return lead <= needed and not (state.rule.zero_is_negative and lead == 0 and label == 0)
    lead, scores[label] = scores[label], -INFINITY
    top = highest(scores, state.n_scores)
    if not lead - top <= needed:
        return 0
    rival[0] = first_with(top, scores, state.n_scores)
    return 1


cdef inline double scale_of(const State* state) noexcept nogil:
    """The mean squared norm of the rows so far."""
    return state.counters.norms / max(state.counters.rows, 1.0)


cdef inline double relative_weight(const State* state, double weight) noexcept nogil:
    """A row's weight over the mean weight so far. The first case saves two divisions."""
    if weight == 1 and state.counters.sample_weights == state.counters.rows:
        return 1
    return weight / (state.counters.sample_weights / state.counters.rows)


cdef inline double track_scale(
    State* state, double norm, double weight, real* intercepts
) noexcept nogil:
    """Count a row, and return the damping of its step: 1, but for an outlier."""
    cdef double scale = scale_of(state), damping = 1
    if norm > OUTLIER * scale and scale > 0 and state.rule.margin > 0:
        damping, norm = sqrt(OUTLIER * scale / norm), OUTLIER * scale
    elif first_row_was_outlier(state, norm, scale):
        shrink_start(state, intercepts, max(OUTLIER * norm / scale, 1e-24))
    state.counters.rows += 1
    state.counters.norms += norm
    state.counters.sample_weights += weight
    return damping


cdef inline bint first_row_was_outlier(
    const State* state, double norm, double scale
) noexcept nogil:
    """The first row has no scale to be judged by, so the next three judge it."""
    return state.counters.rows < 4 and 0 < 64 * OUTLIER * norm < scale and state.rule.margin > 0


cdef void shrink_start(State* state, real* intercepts, double share) noexcept nogil:
    """Shrink the scale, and what was learned under it. Too small a scale regrows in 200 rows."""
    cdef Py_ssize_t i
    for i in range(state.n_features * state.stride):
        (<real*> state.w)[i] *= <real> sqrt(share)
        if state.u:
            (<real*> state.u)[i] *= <real> sqrt(share)
    for i in range(state.n_scores):
        state.bias[i] *= share
        state.bias_u[i] *= share
    state.counters.norms *= share
    find_intercepts(state, <const real*> NULL, intercepts)
