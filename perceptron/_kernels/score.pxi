"""Kernels that read the model: the lazy settle, and scoring. Part of _core.pyx."""


cdef inline void settle_feature(
    const Model* model, Py_ssize_t j, Py_ssize_t k, real* out
) noexcept nogil:
    """Write the k weights that predict for feature j: averaged, if the model averages."""
    cdef const real* w = <const real*> model.w + j * k
    cdef Py_ssize_t c
    if model.u:
        for c in range(k):
            out[c] = <real> average(
                w[c], (<const real*> model.u)[j * k + c], model.counters.clock, model.born[c]
            )
    else:
        for c in range(k):
            out[c] = w[c]


cdef inline real intercept(
    const Model* model, const real* w, const real* u, Py_ssize_t c
) noexcept nogil:
    """Class c's intercept on uncentred columns: the averaged one, if `u` is given.

    It is derived from the weights as rounded, or a column of 1000 +- 1 would magnify their error.
    """
    cdef double clock = model.counters.clock, total = model.bias[c]
    cdef Py_ssize_t i, at
    if u:
        total = average(total, model.bias_u[c], clock, model.born[c])
    for i in range(model.n_centred):
        at = model.centred[i] * model.n_scores + c
        total -= model.centres[i] * (
            <real> average(w[at], u[at], clock, model.born[c]) if u else w[at]
        )
    return <real> total


cdef Py_ssize_t settle(const Job* job, real* out) noexcept nogil:
    """Write every feature's weights, and the intercepts after them."""
    cdef Model model = job.model[0]
    cdef Py_ssize_t j, c, k = model.n_scores
    if k == 1:  # as a constant, so that the loop is vectorised
        for j in range(model.n_features):
            settle_feature(&model, j, 1, out + j)
    else:
        for j in range(model.n_features):
            settle_feature(&model, j, k, out + j * k)
    for c in range(k):
        out[model.n_features * k + c] = intercept(&model, <real*> model.w, <real*> model.u, c)
    return job.stop


cdef bint score_unsettled(
    const Model* model, const real* intercepts,
    const value* x, const index* columns, Py_ssize_t n, real* scores,
) noexcept nogil:
    """Settle this row's features alone, for the same bits as from a wholly settled model."""
    cdef Py_ssize_t i, k = model.n_scores
    cdef index* places = <index*> malloc(8 * n + (n * k + SLACK) * sizeof(real))
    if not places:
        return False
    cdef real* w = <real*> (<char*> places + 8 * n)
    for i in range(n):
        places[i] = <index> i
        if k == 1:
            settle_feature(model, column(columns, i), 1, w + i)
        else:
            settle_feature(model, column(columns, i), k, w + i * k)
    memset(w + n * k, 0, SLACK * sizeof(real))
    score_row(w, k, intercepts, x, places, n, scores)
    free(places)
    return True


cdef Py_ssize_t score(
    const Job* job, real* scratch, real* intercepts, const value* x, const index* columns
) noexcept nogil:
    """Write each row's scores or best class. Stops at a row that is malformed or not finite."""
    cdef const Model* model = job.model
    cdef const real* w = <const real*> (job.settled if job.settled else model.w)
    cdef Py_ssize_t i, c, n, batch, apart, k = model.n_scores, at = job.start
    cdef bint ready = job.settled or not model.u
    cdef bint by_four = sizeof(index) == sizeof(Dense) and ready and k > 16 and not job.order
    cdef real* scores
    cdef int finite
    for c in range(k):
        if job.settled:
            intercepts[c] = w[model.n_features * k + c]
        else:
            intercepts[c] = intercept(model, w, <const real*> model.u, c)
    while at < job.stop:
        n = locate_checked(job.matrix, visited(job, at), &x, &columns)
        if n < 0:
            return at
        if index is not Dense and job.stop - at > AHEAD:
            fetch(<const char*> x + 4096, n * sizeof(value))
            fetch(<const char*> columns + 2048, n * sizeof(index))
        batch, apart = 1, k + SLACK
        if job.matrix.step != 1:
            batch, apart = min(job.stop - at, <Py_ssize_t> TILE), 1
            dot_by_column(w, intercepts[0], x, job.matrix.step, n, scratch, batch)
        elif by_four and at + 4 <= job.stop:
            batch = 4
            dots_of_four(w, k, x, job.matrix.stride, n, intercepts, scratch)
        elif ready:
            score_row(w, k, intercepts, x, columns, n, scratch)
        elif not score_unsettled(model, intercepts, x, columns, n, scratch):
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
    const Job* job, real* scratch, real* intercepts, const value* x, const index* columns
) noexcept nogil:
    """`score` for dense rows whose values lie apart, as in Fortran order, without a whole copy."""
    if job.model.n_scores == 1 and job.matrix.stride == 1 and (job.settled or not job.model.u):
        return score(job, scratch, intercepts, x, columns)  # which can go down the columns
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
            part.out = <real*> job.out + at * job.model.n_scores
        copy_rows(job.matrix, at, at + part.stop, values)
        reached = score(&part, scratch, intercepts, x, columns)
        at += reached
    free(values)
    return OUT_OF_MEMORY if reached == OUT_OF_MEMORY else at
