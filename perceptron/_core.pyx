"""The mistake loop, and the one entry through which every kernel is run.

Kernels hold no GIL and make no Python object. Those that train trust their rows, which `measure`
has checked. This source is compiled once for each instruction set.
"""

from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, ilogb, ldexp, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from perceptron._kernels.job cimport (
    CSR32, DENSE, MEASURE, OUT_OF_MEMORY, OUTSIZED, SCORE, SETTLE, SLACK, TALLY, TRAIN, Counters,
    Job, Matrix, Model, Rule,
)
from perceptron._kernels.merge cimport Merged, add, begin, release
from perceptron._kernels.arithmetic cimport (
    TILE, Dense, average, best_class, column, copy_rows, dot, dot_by_column, dots, dots_of_four,
    fetch, first_with, highest, index, locate, locate_checked, prefetch, real, rises, scatter,
    score_row, value, visited,
)

include "_kernels/prefetch.pxi"
include "_kernels/measure.pxi"
include "_kernels/score.pxi"


cdef Py_ssize_t train(
    const Job* job, real* scores, real* intercepts, const value* x, const index* columns
) noexcept nogil:
    """Visit the rows. Where the true class leads by no more than margin * scale, update."""
    cdef Model* model = job.model
    cdef const real* w = <const real*> model.w
    cdef Rule rule = model.rule
    cdef Counters seen = model.counters
    cdef Py_ssize_t at, i, c, n, label, rival = 0, k = model.n_scores, updates = 0
    cdef double norm, weight, step, bias_step, lead, needed
    cdef double scale = seen.norms / max(seen.rows, 1.0)
    cdef real top = 0
    cdef bint wrong, large = job.matrix.n_values > LARGE
    for c in range(k):
        intercepts[c] = intercept(model, w, <const real*> NULL, c)
    if job.stop - job.start == 1:
        fetch_weights(job, job.start, w, x, columns)

    for at in range(job.start, job.stop):
        if large:
            look_ahead(job, at, w, x, columns)
        i = visited(job, at)
        weight = job.weights[i] if job.weights else 1.0
        if weight == 0:
            continue
        n = locate(job.matrix, i, &x, &columns)
        label, norm, step = job.labels[i], job.norms[i], 1.0
        if norm > OUTSIZED * scale and scale > 0 and rule.margin > 0:
            step = sqrt(OUTSIZED * scale / norm)
            norm = OUTSIZED * scale
        elif seen.rows < 4 and 0 < 64 * OUTSIZED * norm < scale and rule.margin > 0:
            seen.norms *= shrink_start(model, intercepts, OUTSIZED * norm / scale)
        seen.rows += 1
        seen.norms += norm
        seen.weights += weight
        scale = seen.norms / seen.rows
        needed = rule.margin * scale

        if k == 1:
            lead = (2 * label - 1) * (dot(w, x, columns, n) + intercepts[0])
            wrong = lead <= needed and not (rule.zero_is_negative and lead == 0 and label == 0)
        else:
            dots(w, k, x, columns, n, intercepts, scores)
            lead = scores[label]
            scores[label] = -INFINITY
            top = highest(scores, k)
            wrong = lead - top <= needed

        if wrong:
            updates += 1
            if weight != 1 or seen.weights != seen.rows:  # or else it is a slow way to write 1
                step *= weight / (seen.weights / seen.rows)
            bias_step = rule.bias_step + rule.bias_share * scale
            if k == 1:
                step, label = step * (2 * label - 1), 0
            else:
                rival = first_with(top, scores, k)
            update(model, intercepts, label, rival, x, columns, n, step, bias_step, seen.clock)
        if wrong or not rule.ticks_on_updates:
            if seen.clock <= rule.window:
                seen.clock += 1
            else:
                seen.clock = tick_in_window(model, <real*> model.u, seen.clock)
    model.counters = seen
    return updates


cdef inline void update(
    Model* model, real* intercepts, Py_ssize_t gains, Py_ssize_t loses,
    const value* x, const index* columns, Py_ssize_t n, double step, double bias_step, double clock,
) noexcept nogil:
    """Add step * x, as standardised, to one class, and take it from another if there is one."""
    cdef Py_ssize_t k = model.n_scores
    cdef real* w = <real*> model.w
    cdef real* u = <real*> model.u
    cdef const real* factors = <const real*> model.factors
    fetch_lags(model, u, gains, loses, columns, n)
    if k == 1:  # as a constant, so that a dense update is vectorised
        scatter(w, u, 1, 0, 0, factors, x, columns, n, <real> step, <real> clock)
    else:
        scatter(w, u, k, gains, loses, factors, x, columns, n, <real> step, <real> clock)
    if model.n_centred:
        scatter(
            w, u, k, gains, loses, factors, model.centres, model.centred, model.n_centred,
            <real> -step, <real> clock,
        )
    move_bias(model, intercepts, gains, step * bias_step, clock)
    if k > 1:
        move_bias(model, intercepts, loses, -step * bias_step, clock)


cdef inline void move_bias(
    Model* model, real* intercepts, Py_ssize_t c, double step, double clock
) noexcept nogil:
    model.bias[c] += step
    model.bias_u[c] += clock * step
    intercepts[c] = intercept(model, <const real*> model.w, <const real*> NULL, c)


cdef double shrink_start(Model* model, real* intercepts, double share) noexcept nogil:
    """The first row has no scale to be judged by. If it proves outsized, shrink its work now.

    Should it be the later row that is odd, too small a scale grows back within 200 rows.
    """
    cdef Py_ssize_t i
    share = max(share, 1e-24)
    for i in range(model.n_features * model.n_scores):
        (<real*> model.w)[i] *= <real> sqrt(share)
        if model.u:
            (<real*> model.u)[i] *= <real> sqrt(share)
    for i in range(model.n_scores):
        model.bias[i] *= share
        model.bias_u[i] *= share
        intercepts[i] = intercept(model, <const real*> model.w, <const real*> NULL, i)
    return share


cdef double tick_in_window(Model* model, real* u, double clock) noexcept nogil:
    """Ticks that grow make old rows fade. Scale time down before it can overflow."""
    cdef Py_ssize_t i
    cdef double shrink
    clock += clock / model.rule.window
    if clock < (1e18 if sizeof(real) == 4 else 1e75):
        return clock
    shrink = ldexp(1, -ilogb(clock / model.rule.window))
    for i in range(model.n_features * model.n_scores if u else 0):
        u[i] *= <real> shrink
    for i in range(model.n_scores):
        model.bias_u[i] *= shrink
        model.born[i] *= shrink
    return clock * shrink


# The pointers passed below are NULL: their types choose among the compiled copies of a kernel.

cdef Py_ssize_t run_typed(
    const Job* job, real* _w, const value* x, const index* columns
) noexcept nogil:
    cdef Model* model = job.model
    cdef Py_ssize_t result = job.stop, n, sign, k = model.n_scores
    cdef Merged row
    cdef real* scores
    cdef real* intercepts
    if job.task == MEASURE or job.task == TALLY:
        memset(&row, 0, sizeof(row))
        if job.task == MEASURE:
            result = measure(job, &row, <const real*> model.factors, x, columns)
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
        sign = 2 * job.labels[0] - 1
        update(model, intercepts, 0, 0, x, columns, n, sign, 0, model.counters.clock)
        model.counters.clock += 1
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
    if job.model.single:
        return run_values(job, <float*> NULL)
    return run_values(job, <double*> NULL)


KERNEL = PyCapsule_New(<void*> run, b"perceptron.kernel", NULL)
