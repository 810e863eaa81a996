"""The row in hand: finding it, centring it, and measuring it.

In these kernels, the arguments `w`, `x` and `columns` carry only their types.
"""

cdef struct Visit:
    const void* x
    const void* columns
    Py_ssize_t n
    const void* coming  # a dense row that will soon be visited
    bint centred  # x is less the centres, and has no column twice if it had to be rewritten;
    #               if not, `move` takes the centres off the weights afterwards
    double norm  # squared and scaled; negative until it is known
    Py_ssize_t number, label, rival
    double weight, damping
    # Working space, which lasts from row to row.
    void* scores
    void* intercepts
    bint intercepts_known  # nothing has been learned since they were worked out
    double centres_norm  # squared and scaled; 0 until it is known
    void* other_scores
    float* odds
    void* memory
    char* buffer  # in it, from a cache line on: `room` values and `room` columns, 8 bytes each
    Py_ssize_t room
    Merged merged
    bint out_of_memory


cdef inline bint visit(
    const Job* job, Py_ssize_t at, Visit* row, const value* x, const index* columns
) noexcept nogil:
    """Take up a row, unless its weight is 0."""
    cdef Py_ssize_t i = visited(job, at)
    row.number, row.weight = i, job.sample_weights[i] if job.sample_weights else 1.0
    row.label = 0 if job.label_starts else job.labels[i]
    row.norm = job.norms[i] if job.norms else -1
    if index is Dense:
        locate(job.matrix, visited(job, min(at + 2, job.stop - 1)), &x, &columns)
        row.coming = x
    take(row, locate(job.matrix, i, &x, &columns), &x, &columns)
    return row.weight != 0


cdef inline void take(
    Visit* row, Py_ssize_t n, const value** x, const index** columns
) noexcept nogil:
    row.x, row.columns, row.n, row.centred = x[0], columns[0], n, False


cdef inline bint make_room(Visit* row, Py_ssize_t n) noexcept nogil:
    if n > row.room or not row.memory:
        free(row.memory)
        row.room = n + n // 2 + 1
        row.memory = malloc(16 * row.room + 64)
        row.buffer = <char*> ((<size_t> row.memory + 63) // 64 * 64)
    return row.memory != NULL


cdef inline void centre(
    const State* state, bint distinct, Visit* row, const value* x, const index* columns
) noexcept nogil:
    """Subtract the centres, in working space. A sparse row gains the centred columns it lacks."""
    cdef Py_ssize_t i, j
    cdef const double* centres = state.centres
    cdef value* z
    if row.centred:
        return
    row.centred, x, columns = True, <const value*> row.x, <const index*> row.columns
    if not state.n_centred and (distinct or row.norm >= 0 or rises(columns, row.n)):
        return
    if not make_room(row, row.n + (0 if state.rule.absent_is_centre else state.n_centred)):
        row.out_of_memory, row.n = True, 0
    elif index is Dense:
        row.x = z = <value*> row.buffer
        for j in range(row.n // STRETCH):  # a little at a time, the coming row arrives meanwhile
            fetch(<const value*> row.coming + j * STRETCH, STRETCH * sizeof(value))
            for i in range(j * STRETCH, (j + 1) * STRETCH):
                z[i] = <value> (x[i] - centres[i])
        for i in range(row.n - row.n % STRETCH, row.n):
            z[i] = <value> (x[i] - centres[i])
    else:
        centre_sparse(state, distinct, row, x, columns)


cdef inline void find_places(
    const int64_t* wanted, Py_ssize_t count, const index* columns, Py_ssize_t n, Py_ssize_t* at
) noexcept nogil:
    """Where up to eight columns are in a sorted row, if anywhere.

    The binary searches go in step and without branches, so that none waits for another.
    """
    cdef Py_ssize_t half, i
    for i in range(count):
        at[i] = 0
    while n > 1:
        half = n >> 1
        for i in range(count):
            at[i] += half & -<Py_ssize_t> (columns[at[i] + half] <= wanted[i])
        n -= half


cdef void centre_sparse(
    const State* state, bint distinct, Visit* row, const value* x, const index* columns
) noexcept nogil:
    cdef value* z = <value*> row.buffer
    cdef index* places = <index*> (row.buffer + 8 * row.room)
    cdef Py_ssize_t[8] found
    cdef Py_ssize_t i, j, at, n = row.n
    cdef Py_ssize_t n_filled = 0 if state.rule.absent_is_centre else state.n_centred
    row.x, row.columns = z, places
    if n_filled and rises(columns, n):
        memcpy(z, x, n * sizeof(value))
        memcpy(places, columns, n * sizeof(index))
        for i in range(n_filled):
            j = state.centred[i]
            if i % 8 == 0:
                find_places(state.centred + i, min(n_filled - i, 8), columns, n, found)
            at = found[i % 8]
            if n and columns[at] == j:
                z[at] = <value> (x[at] - state.centres[j])
            else:
                z[row.n], places[row.n] = <value> -state.centres[j], <index> j
                row.n += 1
    elif distinct and not n_filled:
        row.columns = columns
        for i in range(n):
            z[i] = <value> (x[i] - state.centres[column(columns, i)])
    elif begin(&row.merged, n + n_filled):
        add(&row.merged, x, columns, n, 1)
        for i in range(n_filled):  # adds only the column
            add(&row.merged, state.centres, state.centred + i, 1, 0)
        row.n = row.merged.n
        for i in range(row.n):
            j = row.merged.columns[i]
            z[i] = <value> (row.merged.x[i] - (state.centres[j] if state.n_centred else 0))
            places[i] = <index> j
    else:
        row.out_of_memory, row.n = True, 0


cdef inline double norm_of(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Centre the row, and return its squared norm as scaled."""
    centre(job.state, job.matrix.distinct, row, x, columns)
    if row.norm < 0:
        x, columns = <const value*> row.x, <const index*> row.columns
        row.norm = squared_norm(<const real*> job.state.factors, x, columns, row.n)
    return row.norm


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


cdef inline void score_row(
    const real* w, Py_ssize_t stride, Py_ssize_t k, const real* intercepts,
    const value* x, const index* columns, Py_ssize_t n, real* scores,
) noexcept nogil:
    if k == 1:
        scores[0] = dot(w, x, columns, n) + intercepts[0]
    else:
        score_classes(w, stride, k, x, columns, n, intercepts, scores)


cdef void score_classes(
    const real* w, Py_ssize_t stride, Py_ssize_t k,
    const value* x, const index* columns, Py_ssize_t n, const real* intercepts, real* scores,
) noexcept nogil:
    """One copy of `dots`, which is too large to be inlined wherever it is used."""
    dots(w, stride, k, x, columns, n, intercepts, scores)


cdef inline void score_visit(
    const Job* job, Visit* row, const real* w, const value* x, const index* columns
) noexcept nogil:
    """Score with the last weights. A sparse row is not centred for that: its intercepts are."""
    cdef const State* state = job.state
    cdef real* intercepts = <real*> row.intercepts
    cdef Py_ssize_t i, j, c, k = state.n_scores
    if index is Dense:
        centre(state, True, row, x, columns)
    if row.centred or not state.n_centred:
        for c in range(k):
            intercepts[c] = <real> state.bias[c]
    elif k > 1 and not row.intercepts_known:
        for c in range(k):
            intercepts[c] = <real> state.bias[c]
        for i in range(state.n_centred):
            j = state.centred[i]
            for c in range(k):
                intercepts[c] -= <real> state.centres[j] * w[j * state.stride + c]
    elif not row.intercepts_known:
        intercepts[0] = <real> uncentred(state, state.bias[0], <const real*> NULL, 0)
    row.intercepts_known = True
    x, columns = <const value*> row.x, <const index*> row.columns
    score_row(w, state.stride, k, intercepts, x, columns, row.n, <real*> row.scores)
