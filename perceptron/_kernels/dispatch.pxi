"""The one entry through which every kernel is run.

The pointers passed here are NULL: their types choose among the compiled copies of a kernel.
"""


cdef Py_ssize_t run_typed(
    const Job* job, real* _w, const value* x, const index* columns
) noexcept nogil:
    cdef State* state = job.state
    cdef Py_ssize_t result = job.stop, n, k = state.n_scores
    cdef Merged row
    cdef real* scores
    cdef real* intercepts
    if job.task == MEASURE or job.task == TALLY:
        memset(&row, 0, sizeof(row))
        if job.task == MEASURE:
            result = measure(job, &row, <const real*> state.factors, x, columns)
        else:
            result = tally(job, &row, x, columns)
        release(&row)
        return result
    if job.task == SETTLE:
        return settle(job, <real*> job.out)

    intercepts = <real*> malloc((5 * (k + SLACK) + TILE) * sizeof(real))  # and then the scores
    if not intercepts:
        return OUT_OF_MEMORY
    scores = intercepts + k + SLACK
    memset(intercepts + k, 0, SLACK * sizeof(real))
    if job.task == TRAIN:
        result = train(job, scores, intercepts, x, columns)
    elif job.task == SCORE and job.matrix.step != 1:
        if index is Dense:
            result = score_in_tiles(job, scores, intercepts, x, columns)
    elif job.task == SCORE:
        result = score(job, scores, intercepts, x, columns)
    else:
        n = locate(job.matrix, 0, &x, &columns)
        update(state, intercepts, job.labels[0], 0, x, columns, n, 1)
        tick(state)
    free(intercepts)
    return result


cdef Py_ssize_t run_layout(const Job* job, real* w, const value* x) noexcept nogil:
    if job.matrix.layout == DENSE:
        return run_typed(job, w, x, <const Dense*> NULL)
    if job.matrix.layout == CSR32:
        return run_typed(job, w, x, <const int32_t*> NULL)
    return run_typed(job, w, x, <const int64_t*> NULL)


cdef Py_ssize_t run_values(const Job* job, real* w) noexcept nogil:
    if job.matrix.single:
        return run_layout(job, w, <const float*> NULL)
    return run_layout(job, w, <const double*> NULL)


cdef Py_ssize_t run(const Job* job) noexcept nogil:
    if job.task == TAG:
        return tag_sentences(job)
    if job.state.single:
        return run_values(job, <float*> NULL)
    return run_values(job, <double*> NULL)


KERNEL = PyCapsule_New(<void*> run, b"perceptron.kernel", NULL)
