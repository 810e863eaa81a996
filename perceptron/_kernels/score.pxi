"""Kernels that read the weights: the lazy settle, and scoring."""


cdef inline void settle_feature(
    const State* state, Py_ssize_t j, Py_ssize_t stride, Py_ssize_t k, real* out
) noexcept nogil:
    """Write the k weights that predict for feature j: averaged, if the rule averages."""
    cdef const real* w = <const real*> state.w + j * stride
    cdef Py_ssize_t c
    if state.u:
        for c in range(k):
            out[c] = <real> settled(state, w[c], (<const real*> state.u)[j * stride + c], c)
    else:
        for c in range(k):
            out[c] = w[c]


cdef inline double uncentred(
    const State* state, double bias, const real* u, Py_ssize_t c
) noexcept nogil:
    """Class c's bias for rows that are not centred: with the settled weights, if `u` is given.

    It is derived from the weights as rounded, or a column of 1000 +- 1 would magnify their error.
    """
    cdef const real* w = <const real*> state.w
    cdef Py_ssize_t i, j, at
    for i in range(state.n_centred):
        j = state.centred[i]
        at = j * state.stride + c
        bias -= state.centres[j] * (<real> settled(state, w[at], u[at], c) if u else w[at])
    return bias


cdef inline real intercept(
    const State* state, const real* u, Py_ssize_t c, bint on_centred_rows
) noexcept nogil:
    """The intercept with which class c predicts."""
    cdef double bias = settled(state, state.bias[c], state.bias_u[c], c) if u else state.bias[c]
    bias += state.offset[c] + state.shift[c]
    return <real> (bias if on_centred_rows else uncentred(state, bias, u, c))


cdef Py_ssize_t settle(const Job* job, real* out) noexcept nogil:
    """Write every feature's weights, and the intercepts to `totals`."""
    cdef State state = job.state[0]  # a copy, which writing to `out` cannot change
    cdef Py_ssize_t j, k = state.n_scores
    if k == 1:  # as a constant, so that the loop is vectorised
        for j in range(state.n_features):
            settle_feature(&state, j, 1, 1, out + j)
    else:
        for j in range(state.n_features):
            settle_feature(&state, j, state.stride, k, out + j * k)
    for j in range(k):
        job.totals[j] = intercept(&state, <const real*> state.u, j, False)
    return job.stop


cdef bint score_unsettled(
    const State* state, const real* intercepts,
    const value* x, const index* columns, Py_ssize_t n, real* scores,
) noexcept nogil:
    """Settle this row's features alone, for the same bits as from a wholly settled state."""
    cdef Py_ssize_t i, k = state.n_scores
    cdef index* places = <index*> malloc(8 * n + (n * k + SLACK) * sizeof(real))
    if not places:
        return False
    cdef real* w = <real*> (<char*> places + 8 * n)
    for i in range(n):
        places[i] = <index> i
        if k == 1:
            settle_feature(state, column(columns, i), 1, 1, w + i)
        else:
            settle_feature(state, column(columns, i), state.stride, k, w + i * k)
    memset(w + n * k, 0, SLACK * sizeof(real))
    score_row(w, k, k, intercepts, x, places, n, scores)
    free(places)
    return True


cdef Py_ssize_t score(
    const Job* job, Visit* row, real* scratch, const value* x, const index* columns
) noexcept nogil:
    """Write each row's scores or best class. Stops at a row that is malformed or not finite."""
    cdef const State* state = job.state
    cdef const real* w = <const real*> state.w
    cdef Py_ssize_t i, c, n, batch, apart, k = state.n_scores, at = job.start
    cdef bint ready = not state.u and state.stride == k
    cdef bint by_four = sizeof(index) == sizeof(Dense) and ready and k > 16 and not job.order
    cdef real* intercepts = <real*> row.intercepts
    cdef real* scores
    cdef int finite
    for c in range(k):
        intercepts[c] = intercept(state, <const real*> state.u, c, state.rule.absent_is_centre)
    while at < job.stop:
        n = locate_checked(job.matrix, visited(job, at), &x, &columns)
        if n < 0:
            return at
        if index is not Dense and job.stop - at > AHEAD:
            fetch(<const char*> x + 4096, n * sizeof(value))
            fetch(<const char*> columns + 2048, n * sizeof(index))
        if state.rule.absent_is_centre and state.n_centred:
            take(row, n, &x, &columns)
            centre(state, job.matrix.distinct, row, x, columns)
            x, columns, n = <const value*> row.x, <const index*> row.columns, row.n
        batch, apart = 1, k + SLACK
        if job.matrix.step != 1:
            batch, apart = min(job.stop - at, <Py_ssize_t> TILE), 1
            dot_by_column(w, intercepts[0], x, job.matrix.step, n, scratch, batch)
        elif by_four and at + 4 <= job.stop:
            batch = 4
            dots_of_four(w, k, x, job.matrix.stride, n, intercepts, scratch)
        elif ready:
            score_row(w, k, k, intercepts, x, columns, n, scratch)
        elif not score_unsettled(state, intercepts, x, columns, n, scratch):
            return OUT_OF_MEMORY
        for i in range(batch):
            scores = scratch + i * apart
            finite = True  # a NaN or an infinity among the values always shows in the scores
            for c in range(k):
                finite &= scores[c] - scores[c] == 0
            if not finite:
                return at
            if job.best:
                job.best[at] = best_class(scores, k)
            elif k == 1:
                (<real*> job.out)[at] = scores[0]
            else:
                memcpy(<real*> job.out + at * k, scores, k * sizeof(real))
            at += 1
    return job.stop


cdef Py_ssize_t score_in_tiles(
    const Job* job, Visit* row, real* scratch, const value* x, const index* columns
) noexcept nogil:
    """`score` for dense rows whose values lie apart, as in Fortran order, without a whole copy."""
    if job.state.n_scores == 1 and job.matrix.stride == 1 and not job.state.u:
        return score(job, row, scratch, x, columns)  # which can go down the columns
    cdef Matrix tile = job.matrix[0]
    cdef Job part = job[0]
    cdef Py_ssize_t at = job.start, reached = 0
    cdef Py_ssize_t size = min(job.stop - at, <Py_ssize_t> TILE) * tile.n_features
    cdef value* values = <value*> malloc(size * sizeof(value) + 1)
    if not values:
        return OUT_OF_MEMORY
    tile.values, tile.stride, tile.step = values, tile.n_features, 1
    part.matrix, part.start, part.stop = &tile, 0, 0
    while at < job.stop and reached == part.stop:
        part.stop = min(job.stop - at, <Py_ssize_t> TILE)
        if job.best:
            part.best = job.best + at
        else:
            part.out = <real*> job.out + at * job.state.n_scores
        copy_rows(job.matrix, at, at + part.stop, values)
        reached = score(&part, row, scratch, x, columns)
        at += reached
    free(values)
    return OUT_OF_MEMORY if reached == OUT_OF_MEMORY else at
