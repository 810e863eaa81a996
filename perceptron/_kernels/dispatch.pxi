"""The one entry through which every kernel is run.

The pointers passed here are NULL: their types choose among the compiled copies of a kernel.
"""


cdef Py_ssize_t run_task(
    const Job* job, Visit* row, real* w, const value* x, const index* columns
) noexcept nogil:
    if job.task == MEASURE:
        return measure(job, row, w, x, columns)
    if job.task == TALLY:
        return tally(job, row, x, columns)
    if job.task == SETTLE:
        return settle(job, <real*> job.out)
    if job.task == TRAIN:
        return train(job, row, w, x, columns)
    if job.task == SCORE:
        if index is Dense and job.matrix.step != 1:
            return score_in_tiles(job, row, <real*> row.scores, x, columns)
        return score(job, row, <real*> row.scores, x, columns)
    visit(job, 0, row, x, columns)
    row.damping = 1
    update(job, row, 1, w, x, columns)
    tick(job.state)
    return job.stop


cdef Py_ssize_t run_typed(
    const Job* job, real* _w, const value* x, const index* columns
) noexcept nogil:
    """Run the task with its working space: on the stack, unless there are many classes."""
    cdef real[1024] stack
    cdef Py_ssize_t result, apart = job.state.n_scores + SLACK, size = 7 * apart + TILE
    cdef real* space = <real*> malloc(size * sizeof(real)) if size > 1024 else &stack[0]
    cdef Visit row
    if not space:
        return OUT_OF_MEMORY
    memset(&row, 0, sizeof(row))
    memset(space + apart - SLACK, 0, SLACK * sizeof(real))
    row.intercepts, row.other_scores, row.odds = space, space + apart, <float*> (space + 2 * apart)
    row.scores = space + 3 * apart  # for four rows, or for a TILE of rows with one score
    result = run_task(job, &row, <real*> job.state.w, x, columns)
    free(row.memory)
    release(&row.merged)
    if size > 1024:
        free(space)
    return OUT_OF_MEMORY if row.out_of_memory else result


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
