"""The scatter-update."""


cdef inline void update(
    State* state, real* intercepts, Py_ssize_t label, Py_ssize_t rival,
    const value* x, const index* columns, Py_ssize_t n, double step,
) noexcept nogil:
    """Add step * x, as scaled, to the true class, and take it from the rival.

    Two classes share one score, which speaks for the second.
    """
    cdef real* w = <real*> state.w
    cdef real* u = <real*> state.u
    cdef const real* factors = <const real*> state.factors
    cdef real clock = <real> state.counters.clock
    cdef double bias_step = state.rule.bias_step + state.rule.bias_share * scale_of(state)
    if state.n_scores == 1:
        step, label = step * (2 * label - 1), 0
    fetch_u(state, u, label, rival, columns, n)
    if state.n_scores == 1:  # as a constant, so that a dense update is vectorised
        scatter(w, u, 1, 0, 0, factors, x, columns, n, <real> step, clock)
    else:
        scatter(w, u, state.stride, label, rival, factors, x, columns, n, <real> step, clock)
    if state.n_centred:
        scatter(
            w, u, state.stride, label, rival, factors,
            state.centres, state.centred, state.n_centred, <real> -step, clock,
        )
    move_bias(state, intercepts, label, step * bias_step)
    if state.n_scores > 1:
        move_bias(state, intercepts, rival, -step * bias_step)


cdef inline void move_bias(
    State* state, real* intercepts, Py_ssize_t c, double step
) noexcept nogil:
    state.bias[c] += step
    state.bias_u[c] += state.counters.clock * step
    intercepts[c] = intercept(state, <const real*> NULL, c)
