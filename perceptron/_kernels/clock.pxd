"""The clock, and the average that it times. Nothing else moves it or knows the formula.

An update `d` at clock `t` does `w += d` and `u += t * d`, so that training never touches the
weights that a row lacks. The mean of `w` over time can be settled from the two whenever it is read.
"""

from libc.math cimport ilogb, ldexp, pow

from perceptron._kernels.job cimport State


cdef inline double average(const State* state, double w, double u, Py_ssize_t c) noexcept nogil:
    """The mean of a weight since its class `c` appeared. Before the first tick, u is 0."""
    cdef double clock = state.counters.clock
    return (clock * w - u) / max(clock - state.born[c], 1.0)


cdef inline double settled(const State* state, double w, double u, Py_ssize_t c) noexcept nogil:
    """The weight that predicts: its average, moved towards the last as far as that is trusted."""
    cdef double mean = average(state, w, u, c)
    return state.counters.slope * (mean + state.counters.share * (w - mean))


cdef inline double window_of(const State* state) noexcept nogil:
    """How many rows the average remembers, or 0 for all."""
    if state.rule.recent:
        return max(state.rule.recent * state.counters.rows, 1.0)
    return state.rule.window


cdef inline void tick(State* state) noexcept nogil:
    """Count one row. Beyond the window the ticks grow, which makes old rows fade."""
    cdef double clock = state.counters.clock, window = window_of(state)
    if clock <= window or window == 0:
        state.counters.clock = clock + 1
        return
    state.counters.clock = clock = clock + clock / window
    if clock >= (1e18 if state.single else 1e75):  # u would soon overflow
        shrink_past(state, ldexp(1, -ilogb(clock / window)))


cdef inline void skip(State* state, double n_rows) noexcept nogil:
    """Count rows that would have changed no weight."""
    cdef double window = window_of(state), steady = min(n_rows, 1e15)
    if window:
        steady = min(steady, max(window - state.counters.clock, 0.0))
        shrink_sums(state, pow(1 + 1 / window, steady - n_rows))
    state.counters.clock += steady


cdef inline void restart(State* state) noexcept nogil:
    """Set the last weights to their average, and the clock to 0."""
    cdef Py_ssize_t j, c, at
    cdef float* narrow = <float*> state.w
    cdef double* wide = <double*> state.w
    for j in range(state.n_features if state.u else 0):
        for c in range(state.n_scores):
            at = j * state.stride + c
            if state.single:
                narrow[at] = <float> average(state, narrow[at], (<float*> state.u)[at], c)
            else:
                wide[at] = average(state, wide[at], (<double*> state.u)[at], c)
    for c in range(state.n_scores):
        state.bias[c] = average(state, state.bias[c], state.bias_u[c], c)
    shrink_past(state, 0)


cdef inline void count_past_as(State* state, double n_rows) noexcept nogil:
    """Let the time so far weigh as so many rows of one tick each, if it weighs more."""
    if state.counters.clock > n_rows > 0:
        shrink_past(state, n_rows / state.counters.clock)


cdef inline void shrink_past(State* state, double factor) noexcept nogil:
    """Make all time so far count for less beside the rows to come. The average stays as it is."""
    shrink_sums(state, factor)
    state.counters.clock *= factor


cdef inline void shrink_sums(State* state, double factor) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(state.n_features * state.stride if state.u else 0):
        if state.single:
            (<float*> state.u)[i] *= <float> factor
        else:
            (<double*> state.u)[i] *= factor
    for i in range(state.n_scores):
        state.bias_u[i] *= factor
        state.born[i] *= factor
