"""What the Viterbi loop is given: plain structs that own nothing."""

from libc.stdint cimport int32_t, int64_t

from perceptron._kernels.job cimport State


cdef enum:
    MAX_WIDTH = 64


# Entities are decoded as BIOES tags, which the Python side calls states to tell them from users'.
# They lie in the order  I..., E..., O, S..., B...  with `n_long` each of I, E and B. So those
# that leave no entity open (E, O, S) are neighbours, and so are those that may follow (O, S, B).
# Plain tags are all like S.
cdef struct Tagset:
    Py_ssize_t count
    Py_ssize_t n_long  # types of entity that can have several tokens
    Py_ssize_t outside  # the number of O, or -1
    const float* penalties  # added to each token's scores; SLACK more may be read


# A token has `width` features of value 1, and then a sparse row. Column 0 is no feature.
cdef struct Sentences:
    Tagset tags
    const int64_t* starts  # each sentence's first token, and then the number of tokens
    Py_ssize_t n_tokens
    Py_ssize_t width
    const int32_t* fixed
    const int64_t* indptr  # NULL without sparse rows
    const int32_t* columns
    const float* values
    const int32_t* truth  # each token's tag, or NULL to predict
    float bonus
    int32_t* out  # each sentence's wrong tokens in training, or else each token's tag


cdef inline float* moves_from(
    const State* state, const Tagset* tags, Py_ssize_t previous
) noexcept nogil:
    """The weights of the moves from a tag. No two I share a move, so all share a row; B too."""
    cdef Py_ssize_t row = min(previous, tags.count - tags.n_long) if previous >= tags.n_long else 0
    return <float*> state.w + (state.n_features - tags.count + row) * state.stride
