# The structured perceptron: decode a sentence, and where the path is wrong, update.
#
#     path = argmax over valid paths of  sum_t  w[tag_t] . x_t + move[tag_t-1, tag_t]
#     w += steps * (features(truth) - features(path))
#
# The last rows of w hold the moves: the previous tag is one more feature of a token.

from libc.stdlib cimport calloc

from perceptron._kernels.arithmetic cimport VECTOR_BYTES, add_floats, add_step, dots
from perceptron._kernels.clock cimport skip
from perceptron._kernels.job cimport TAG
from perceptron._kernels.sentences cimport MAX_WIDTH, Sentences, Tagset, moves_from


cdef extern from "_kernels/maxplus.h" nogil:
    void raise_floats(float* best, const float* moves, float score)


cdef enum:
    TOKENS_AHEAD = 3  # how early a token's weights are asked for
    RECENTRE_INTERVAL = 32  # tokens; without it a long sentence's sums would outgrow float32


cdef Py_ssize_t tag_sentences(const Job* job) noexcept nogil:
    """Train on the job's sentences, or write their best paths."""
    cdef const Sentences* data = <const Sentences*> job.sentences
    cdef Py_ssize_t at, i, first, n, following, longest = 0, last = job.stop - 1
    cdef Py_ssize_t pitch = data.tags.count + SLACK  # from one token's scores to the next's
    cdef float[MAX_WIDTH] ones
    for i in range(MAX_WIDTH):
        ones[i] = 1
    for at in range(job.start, job.stop):
        i = visited(job, at)
        longest = max(longest, data.starts[i + 1] - data.starts[i])
    cdef float* lattice = <float*> calloc(longest + 1, (pitch + 1) * sizeof(float))
    if not lattice:
        return OUT_OF_MEMORY
    cdef int32_t* path = <int32_t*> (lattice + longest * pitch)

    for at in range(job.start, job.stop):
        i = visited(job, at)
        first, n = data.starts[i], data.starts[i + 1] - data.starts[i]
        following = data.starts[visited(job, min(at + 1, last))]
        fetch(data.fixed + data.starts[visited(job, min(at + 2, last))] * data.width, 1024)
        if n == 0:
            continue
        score_tokens(job.state, data, first, n, following, ones, lattice, pitch)
        forward(job.state, &data.tags, n, lattice, pitch)
        backward(job.state, &data.tags, n, lattice, pitch, path)
        if data.truth:
            data.out[i] = correct(job.state, data, first, n, ones, path)
            job.state.counters.rows += 1
            skip(job.state, job.state.counters.rows)  # step s counts s times in the average
        else:
            memcpy(data.out + first, path, n * sizeof(int32_t))
    free(lattice)
    return job.stop


cdef inline void score_tokens(
    const State* state, const Sentences* data, Py_ssize_t first, Py_ssize_t n, Py_ssize_t following,
    const float* ones, float* scores, Py_ssize_t pitch,
) noexcept nogil:
    """Each tag's score at each token. In training, the true tag must win by the bonus."""
    cdef const float* w = <const float*> state.w
    cdef Py_ssize_t t, at, stride = state.stride, k = data.tags.count, outside = data.tags.outside
    for t in range(first, first + n):
        at = t + TOKENS_AHEAD
        fetch_token(state, data, at if at < first + n else following + at - (first + n))
        dots(
            w, stride, k, ones, data.fixed + t * data.width, data.width, data.tags.penalties, scores
        )
        if data.indptr:
            at = data.indptr[t]
            dots(
                w, stride, k, data.values + at, data.columns + at, data.indptr[t + 1] - at,
                scores, scores,
            )
        if data.truth:
            scores[data.truth[t]] -= data.bonus
            if outside >= 0 and data.truth[t] != outside:  # to miss an entity costs double
                scores[outside] += data.bonus
        scores += pitch


cdef inline void fetch_token(
    const State* state, const Sentences* data, Py_ssize_t t
) noexcept nogil:
    """The loop mostly waits for the weights of rare features, so it asks for them early."""
    if t < data.n_tokens:
        fetch_rows(state, data.fixed + t * data.width, data.width)
        if data.indptr:
            fetch_rows(state, data.columns + data.indptr[t], data.indptr[t + 1] - data.indptr[t])


cdef inline void fetch_rows(
    const State* state, const int32_t* columns, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i, line
    cdef const float* w = <const float*> state.w
    if state.stride > 64:  # the CPU follows a long row by itself
        return
    for line in range((state.stride + 14) // 16 + 1):
        for i in range(n):
            prefetch(w + columns[i] * state.stride + min(16 * line, state.stride - 1))


cdef inline void forward(
    const State* state, const Tagset* tags, Py_ssize_t n, float* lattice, Py_ssize_t pitch
) noexcept nogil:
    """Turn each score into that of the best path that ends in this tag at this token."""
    cdef Py_ssize_t t, c, m = tags.n_long, k = tags.count, begin = k - m
    cdef Py_ssize_t lanes = VECTOR_BYTES // sizeof(float)
    cdef const float* from_closed = moves_from(state, tags, m)
    cdef const float* from_inside = moves_from(state, tags, 0)
    cdef const float* from_begin = moves_from(state, tags, k - 1)
    cdef float* before = lattice
    cdef float* here
    cdef float top
    for c in range(2 * m):
        lattice[c] = -INFINITY
    for t in range(1, n):
        here = before + pitch
        if t % RECENTRE_INTERVAL == 0:
            top = before[best_closed(tags, before, NULL, 0)]
            for c in range(k):
                before[c] -= top
        for c in range(m):
            here[c] += max(before[c] + from_inside[c], before[begin + c] + from_begin[c])
            here[m + c] += max(
                before[c] + from_inside[m + c], before[begin + c] + from_begin[m + c]
            )
        c = 2 * m
        while c < k:
            if k - c <= lanes:
                add_best_moves(here + c, before + m, begin - m, from_closed + c, state.stride, 1)
            elif k - c <= 2 * lanes:
                add_best_moves(here + c, before + m, begin - m, from_closed + c, state.stride, 2)
            elif k - c <= 3 * lanes:
                add_best_moves(here + c, before + m, begin - m, from_closed + c, state.stride, 3)
            else:
                add_best_moves(here + c, before + m, begin - m, from_closed + c, state.stride, 4)
            c += 4 * lanes
        before = here


cdef inline void add_best_moves(
    float* scores, const float* before, Py_ssize_t n, const float* moves, Py_ssize_t stride,
    Py_ssize_t vectors,
) noexcept nogil:
    """scores[c] += the highest before[p] + moves[p, c]. A constant count stays in registers."""
    cdef float[64] best
    cdef Py_ssize_t p, v, lanes = VECTOR_BYTES // sizeof(float)
    for v in range(vectors * lanes):
        best[v] = -INFINITY
    for p in range(n):
        for v in range(vectors):
            raise_floats(best + v * lanes, moves + p * stride + v * lanes, before[p])
    for v in range(vectors):
        add_floats(scores + v * lanes, best + v * lanes, 1)


cdef inline int32_t best_closed(
    const Tagset* tags, const float* scores, const float* moves, Py_ssize_t stride
) noexcept nogil:
    """The best tag that leaves no entity open, counting its move if they are given."""
    cdef Py_ssize_t p, m = tags.n_long, best = m
    cdef float score, top = -INFINITY
    for p in range(m, tags.count - m):
        score = scores[p] + moves[(p - m) * stride] if moves else scores[p]
        best = p if score > top else best
        top = max(top, score)
    return <int32_t> best


cdef inline void backward(
    const State* state, const Tagset* tags, Py_ssize_t n, const float* lattice,
    Py_ssize_t pitch, int32_t* path,
) noexcept nogil:
    """Follow the best path from its end. Working out one tag's best move again costs less than
    noting that of every tag. Only valid moves are looked at, whatever the weights hold.
    """
    cdef Py_ssize_t t, c, inside, begin, m = tags.n_long
    cdef const float* from_closed = moves_from(state, tags, m)
    cdef const float* before = lattice + (n - 1) * pitch
    path[n - 1] = best_closed(tags, before, NULL, 0)
    for t in range(n - 1, 0, -1):
        c, before = path[t], before - pitch
        if c >= 2 * m:
            path[t - 1] = best_closed(tags, before, from_closed + c, state.stride)
        else:
            inside = c if c < m else c - m
            begin = tags.count - m + inside
            path[t - 1] = <int32_t> (
                inside
                if before[inside] + moves_from(state, tags, inside)[c]
                > before[begin] + moves_from(state, tags, begin)[c]
                else begin
            )


cdef inline int32_t correct(
    State* state, const Sentences* data, Py_ssize_t first, Py_ssize_t n, const float* ones,
    const int32_t* path,
) noexcept nogil:
    """Add the true path's features, take away those of the decoded one, and count wrong tokens."""
    cdef float* w = <float*> state.w
    cdef float* u = <float*> state.u
    cdef float clock = <float> state.counters.clock
    cdef const int32_t* truth = data.truth + first
    cdef Py_ssize_t t, at, stride = state.stride
    cdef int32_t wrong = 0
    for t in range(n):
        if t and (path[t] != truth[t] or path[t - 1] != truth[t - 1]):
            add_step(w, u, moves_from(state, &data.tags, truth[t - 1]) - w + truth[t], 1, clock)
            add_step(w, u, moves_from(state, &data.tags, path[t - 1]) - w + path[t], -1, clock)
        if path[t] == truth[t]:
            continue
        wrong += 1
        scatter(
            w, u, stride, truth[t], path[t], <const float*> state.factors,
            ones, data.fixed + (first + t) * data.width, data.width, 1, clock,
        )
        if data.indptr:
            at = data.indptr[first + t]
            scatter(
                w, u, stride, truth[t], path[t], <const float*> state.factors,
                data.values + at, data.columns + at, data.indptr[first + t + 1] - at, 1, clock,
            )
        w[truth[t]] = w[path[t]] = u[truth[t]] = u[path[t]] = 0  # column 0 is no feature
    return wrong
