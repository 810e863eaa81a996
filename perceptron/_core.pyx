"""The mistake loop. The included files hold its steps, and the other kernels.

Kernels hold no GIL and make no Python object. Those that train trust their rows, which `measure`
has checked. This source is compiled once for each instruction set.
"""

include "_kernels/imports.pxi"
include "_kernels/prefetch.pxi"
include "_kernels/visit.pxi"
include "_kernels/measure.pxi"
include "_kernels/score.pxi"
include "_kernels/row_scale.pxi"
include "_kernels/column_scaling.pxi"
include "_kernels/rules.pxi"
include "_kernels/drift.pxi"
include "_kernels/update.pxi"


cdef Py_ssize_t train(
    const Job* job, Visit* row, real* w, const value* x, const index* columns
) noexcept nogil:
    """Visit the rows, and return the number of updates. In the textbook, that is:

        for x, label in rows:
            rival = the best class but the label
            if w[label] . x <= w[rival] . x:
                w[label] += x
                w[rival] -= x
    """
    cdef State* state = job.state
    cdef real* scores = <real*> row.scores
    cdef Py_ssize_t at, updates = 0
    cdef double step
    for at in range(job.start, job.stop):
        look_ahead(job, at, w, x, columns)
        if not visit(job, at, row, x, columns):
            continue
        track_scale(job, row, w, x, columns)
        score_visit(job, row, w, x, columns)
        if state.rule.follows_drift:
            track_drift(state, row, scores, x, columns)
        if state.rule.multilabel:
            step = row.weight * mistaken_labels(job, row, scores)
        else:
            step = mistake(job, row, scores)
        if step:
            update(job, row, step, w, x, columns)
            updates += 1
        if step or not state.rule.ticks_on_updates:
            tick(state)
    return updates


include "_kernels/viterbi.pxi"
include "_kernels/dispatch.pxi"
