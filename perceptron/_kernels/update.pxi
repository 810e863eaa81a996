"""The scatter-update."""


cdef inline void update(
    const Job* job, Visit* row, double step, real* w, const value* x, const index* columns
) noexcept nogil:
    """Add the row, as scaled, to the true class, and take it from the rival.

    Two classes share one score, which speaks for the second. With several labels a row, each has
    its own step, in place of its score.
    """
    cdef State* state = job.state
    cdef const real* steps = <const real*> row.scores
    cdef double scale = scale_of(state)
    cdef double bias_step = state.rule.bias_step + state.rule.bias_share * scale
    cdef Py_ssize_t c
    row.intercepts_known = False
    if state.rule.scale:
        if index is not Dense and can_centre_late(job, row, w, x, columns):
            row.damping = 1
        else:
            row.damping = damping_of(state, norm_of(job, row, w, x, columns))
    step *= row.damping
    if state.rule.logistic:  # so that the row's own score moves by about the step
        if scale + state.rule.bias_step:
            step /= scale + state.rule.bias_step
        else:  # no row has had a value yet
            bias_step = state.rule.bias_share
    if state.n_scores == 1:  # as constants, so that a dense update is vectorised
        move(state, row, 1, 0, -1, step * (2 * row.label - 1), bias_step, w, x, columns)
    elif not state.rule.multilabel:
        move(state, row, state.stride, row.label, row.rival, step, bias_step, w, x, columns)
    else:
        for c in range(state.n_scores):
            if steps[c]:
                move(state, row, state.stride, c, -1, step * steps[c], bias_step, w, x, columns)


cdef inline void move(
    State* state, const Visit* row, Py_ssize_t stride, Py_ssize_t gains, Py_ssize_t loses,
    double step, double bias_step, real* w, const value* x, const index* columns,
) noexcept nogil:
    cdef real* u = <real*> state.u
    cdef double clock = state.counters.clock
    cdef Py_ssize_t i
    x, columns = <const value*> row.x, <const index*> row.columns
    fetch_u(state, u, gains, loses, columns, row.n)
    scatter(
        w, u, stride, gains, loses, <const real*> state.factors, x, columns, row.n,
        <real> step, <real> clock,
    )
    if index is not Dense and not row.centred:  # see `can_centre_late`
        for i in range(state.n_centred):
            scatter(
                w, u, stride, gains, loses, <const real*> state.factors,
                state.centres + state.centred[i], state.centred + i, 1, <real> -step, <real> clock,
            )
    state.bias[gains] += step * bias_step
    state.bias_u[gains] += clock * (step * bias_step)
    if loses >= 0:
        state.bias[loses] -= step * bias_step
        state.bias_u[loses] -= clock * (step * bias_step)
