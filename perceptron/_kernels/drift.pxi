"""How a stream predicts: slope * (average + share * (last - average)) + offset.

The last weights follow a change, and their average is steady but too sure of itself. So these few
numbers are learned too, by steps down the log-loss of each row before it is trained on.
"""

cdef double SHARE_RATE = 0.003, CALIBRATION_RATE = 0.003


cdef void track_drift(
    State* state, Visit* row, const real* scores, const value* x, const index* columns
) noexcept nogil:
    cdef real* logits = <real*> row.other_scores
    cdef real* gaps = <real*> row.intercepts
    cdef Py_ssize_t c, k = state.n_scores
    cdef double error, mixed, total = 1, by_share = 0, by_slope = 0, size = 1
    cdef double share = state.counters.share, slope = state.counters.slope
    cdef double weight = row.weight * row.damping
    # Where errors are rare, as a rare class's are, each says more, and more rows lie between them.
    cdef double errors = (state.counters.errors + 1) / state.counters.rows, pace = 2 * sqrt(errors)
    for c in range(k):
        gaps[c] = <real> state.bias_u[c]
    x, columns = <const value*> row.x, <const index*> row.columns
    score_row(<const real*> state.u, state.stride, k, gaps, x, columns, row.n, logits)
    for c in range(k):
        gaps[c] = <real> (scores[c] - average(state, scores[c], logits[c], c))
        logits[c] = <real> (slope * (scores[c] - (1 - share) * gaps[c]) + state.offset[c])
    if k == 1:
        row.odds[0] = 1 / (1 + exponential(-logits[0]))
    else:
        total = odds_of(logits, k, highest(logits, k), row.odds)
    for c in range(k):
        error = weight * (row.odds[c] / total - <int> (row.label == (c if k > 1 else 1)))
        mixed = scores[c] - (1 - share) * gaps[c]
        by_share += error * gaps[c]
        by_slope += error * mixed
        size = max(size, fabs(mixed))
        if has_intercept(state):
            state.offset[c] -= CALIBRATION_RATE / pace * error
    by_share = within(by_share, -10, 10)  # so that an outlier is soon forgotten
    state.counters.share_variance += max(0.01 * min(errors, 1.0), 1 / state.counters.rows) * (
        by_share * by_share - state.counters.share_variance
    )
    by_share /= sqrt(state.counters.share_variance + 1e-12)
    state.counters.share = within(share - SHARE_RATE * pace * by_share, 0, 1)
    state.counters.slope = within(slope - CALIBRATION_RATE * by_slope / size, 0.5, 2)


cdef inline double within(double x, double low, double high) noexcept nogil:
    """Also for NaN."""
    return min(x, high) if x > low else low
