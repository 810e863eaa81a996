"""The learning rules: which rows are mistakes, and how large a step each gets."""


cdef inline double mistake(const Job* job, Visit* row, real* scores) noexcept nogil:
    """The row's step, or 0 for none. With more than two classes, it also finds the rival."""
    cdef State* state = job.state
    cdef double lead = (2 * row.label - 1) * scores[0]
    cdef real top = 0
    if state.n_scores > 1:
        lead, scores[row.label] = scores[row.label], -INFINITY
        top = highest(scores, state.n_scores)
        lead -= top
    if state.rule.logistic:
        return logistic_step(state, row, scores, top, lead)
    if job.leads and scale_of(state):
        job.leads[row.number] = <float> within(lead / scale_of(state), 0, 1e30)
    if not lead <= state.rule.margin * scale_of(state):
        return 0
    if state.n_scores > 1:
        row.rival = first_with(top, scores, state.n_scores)
    elif state.rule.zero_is_negative and lead == 0 and row.label == 0:
        return 0
    return row.weight


cdef inline double logistic_step(
    State* state, Visit* row, const real* scores, real top, double lead
) noexcept nogil:
    """The step is the chance that a guess drawn from the scores, read as logits, is wrong.

    Small steps are made larger and rarer, which leaves their mean that of logistic regression.
    """
    cdef uint64_t bits = draw(state.rule.seed, <uint64_t> <int64_t> state.counters.rows)
    cdef double gate = state.rule.floor * fraction(bits), rivals = 1, error
    cdef double odds = exponential(-lead)  # of the best rival against the true class
    cdef Py_ssize_t k = state.n_scores
    if k > 1 and row.weight * odds * (k - 1) > gate:  # or else no sum could pass the gate
        rivals = odds_of(scores, k, top, row.odds)
    odds *= rivals
    error = row.weight * odds / (1 + odds)
    state.counters.errors += error
    if odds * (row.weight - gate) <= gate:  # error <= gate, without waiting for the division
        return 0
    if k > 1:
        row.rival = drawn_rival(row.odds, k, row.label, rivals * fraction(bits >> 32))
    # Where the last weights beat the average, there is more to learn: go faster.
    return state.rule.rate * (1 + 3 * state.counters.share) * max(error, state.rule.floor)


cdef inline Py_ssize_t drawn_rival(
    const float* odds, Py_ssize_t k, Py_ssize_t label, double point
) noexcept nogil:
    """The class in whose share of the odds the point lies."""
    cdef Py_ssize_t c, last = k - 1 - (label == k - 1)
    for c in range(last):
        point -= odds[c]
        if point < 0 and c != label:
            return c
    return last


cdef bint mistaken_labels(const Job* job, Visit* row, real* scores) noexcept nogil:
    """For several labels a row: replace each score by its label's step, and say if there is any.

    Most labels are rare, so under a margin one that the row has needs more, and gets more.
    """
    cdef State* state = job.state
    cdef real* signs = <real*> row.other_scores
    cdef Py_ssize_t c, k = state.n_scores
    cdef double error, margin = state.rule.margin * scale_of(state)
    cdef uint64_t bits = draw(state.rule.seed, <uint64_t> <int64_t> state.counters.rows)
    cdef real needed = <real> (1.5 * margin), allowed = <real> (-0.5 * margin)
    cdef int found = 0
    for c in range(k):
        signs[c] = -1
    for c in range(job.label_starts[row.number], job.label_starts[row.number + 1]):
        signs[job.labels[c]] = 1
    if state.rule.logistic:
        for c in range(k):
            row.odds[c] = 1 / (1 + exponential(signs[c] * scores[c]))
        for c in range(k):
            error = row.odds[c]
            state.counters.errors += row.weight * error
            if error <= state.rule.floor * fraction(bits + 0x9E3779B9ULL * c):
                scores[c] = 0
            else:
                scores[c] = <real> (signs[c] * state.rule.rate * max(error, state.rule.floor))
    else:
        for c in range(k):
            scores[c] = 2 * (scores[c] <= needed) if signs[c] > 0 else -(scores[c] >= allowed)
    for c in range(k):
        found |= scores[c] != 0
    return found
