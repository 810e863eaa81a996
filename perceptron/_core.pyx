"""The mistake loop. The included files hold its steps, and the other kernels.

Kernels hold no GIL and make no Python object. Those that train trust their rows, which `measure`
has checked. This source is compiled once for each instruction set.
"""

include "_kernels/imports.pxi"
include "_kernels/prefetch.pxi"
include "_kernels/measure.pxi"
include "_kernels/score.pxi"
include "_kernels/rules.pxi"
include "_kernels/update.pxi"


cdef Py_ssize_t train(
    const Job* job, real* scores, real* intercepts, const value* x, const index* columns
) noexcept nogil:
    """Visit the rows, and return the number of updates. In the textbook, that is:

        for x, label in rows:
            rival = the best class but the label
            if w[label] . x <= w[rival] . x:
                w[label] += x
                w[rival] -= x
    """
    cdef State* state = job.state
    cdef const real* w = <const real*> state.w
    cdef Py_ssize_t at, i, n, label, rival = 0, updates = 0
    cdef double weight, damping, step
    find_intercepts(state, <const real*> NULL, intercepts)
    for at in range(job.start, job.stop):
        look_ahead(job, at, w, x, columns)
        i = visited(job, at)
        label, weight = job.labels[i], job.sample_weights[i] if job.sample_weights else 1.0
        if weight == 0:
            continue
        n = locate(job.matrix, i, &x, &columns)
        damping = track_scale(state, job.norms[i], weight, intercepts)
        score_row(w, state.stride, state.n_scores, intercepts, x, columns, n, scores)
        step = mistake(state, scores, label, &rival)
        if step:
            step *= damping * relative_weight(state, weight)
            update(state, intercepts, label, rival, x, columns, n, step)
            updates += 1
        if step or not state.rule.ticks_on_updates:
            tick(state)
    return updates


include "_kernels/viterbi.pxi"
include "_kernels/dispatch.pxi"
