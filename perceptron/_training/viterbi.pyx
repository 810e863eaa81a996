"""`Decoder`: hands the Viterbi loop jobs that stay inside the weights."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from perceptron._kernels.builds cimport run
from perceptron._kernels.job cimport SLACK, TAG, Job
from perceptron._kernels.sentences cimport MAX_WIDTH, Sentences, Tagset, moves_from
from perceptron._model.jobs cimport data, job_for
from perceptron._model.weights cimport Weights

cnp.import_array()

cdef enum:
    BRIEF = 2000  # tokens times states: less work than handing over the GIL


@cython.final
cdef class Decoder:
    """Knows which states may follow which: _kernels/sentences.pxd has their order.

    The weights have a row for each column, and then one for each state. The rows' own numbers
    (starts, columns, true states, order) come from the encoder, and are trusted to be in range.
    """

    cdef Tagset tags
    cdef cnp.ndarray penalties

    def __cinit__(self, penalties, Py_ssize_t n_long, Py_ssize_t outside):
        cdef Py_ssize_t count = len(penalties)
        if not (0 <= 3 * n_long < count and -1 <= outside < count):
            raise ValueError(f"{count} states cannot hold {n_long} types of entity")
        self.penalties = np.zeros(count + SLACK, np.float32)
        self.penalties[:count] = penalties
        self.tags = Tagset(count, n_long, outside, <float*> cnp.PyArray_DATA(self.penalties))

    def __len__(self):
        return self.tags.count

    @property
    def first_opening(self):
        """This state and all after it may begin a sentence."""
        return 2 * self.tags.n_long

    cdef int check(self, Weights weights) except -1:
        cdef Py_ssize_t room = min(weights.state.stride, weights.n_features - 1)
        if not weights.state.single or room < self.tags.count:
            raise ValueError("the weights do not fit the tags")
        return 0

    cdef Sentences bind(self, Weights weights, rows) except *:
        cdef Sentences sentences
        starts, fixed, indptr, columns, values = rows
        n_tokens, width = fixed.shape
        self.check(weights)
        if width > MAX_WIDTH or starts[len(starts) - 1] != n_tokens:
            raise ValueError("the features do not fit the sentences")
        memset(&sentences, 0, sizeof(sentences))
        sentences.tags, sentences.n_tokens, sentences.width = self.tags, n_tokens, width
        sentences.starts = <int64_t*> data(starts, cnp.NPY_INT64, len(starts))
        sentences.fixed = <int32_t*> data(fixed, cnp.NPY_INT32, n_tokens * width)
        if indptr is not None:
            sentences.indptr = <int64_t*> data(indptr, cnp.NPY_INT64, n_tokens + 1)
            sentences.columns = <int32_t*> data(columns, cnp.NPY_INT32, indptr[n_tokens])
            sentences.values = <float*> data(values, cnp.NPY_FLOAT32, indptr[n_tokens])
        return sentences

    def best_paths(self, Weights weights not None, rows):
        """Each token's state."""
        cdef Sentences sentences = self.bind(weights, rows)
        cdef Job job = job_for(TAG, &weights.state, NULL, 0, len(rows[0]) - 1)
        cdef cnp.npy_intp n_tokens = len(rows[1])
        out = cnp.PyArray_EMPTY(1, &n_tokens, cnp.NPY_INT32, 0)
        sentences.out, job.sentences = <int32_t*> cnp.PyArray_DATA(out), &sentences
        run(&job, n_tokens * self.tags.count < BRIEF)
        return out

    def train(
        self, Weights weights not None, rows, cnp.ndarray truth not None, float bonus,
        cnp.ndarray order not None, cnp.ndarray wrong not None,
    ):
        """Visit these sentences, and write at the place of each how many tokens were wrong."""
        cdef Sentences sentences = self.bind(weights, rows)
        cdef Job job = job_for(TAG, &weights.state, NULL, 0, len(order))
        if not weights.state.u:
            raise ValueError("the weights must keep an average")
        sentences.truth = <int32_t*> data(truth, cnp.NPY_INT32, len(rows[1]))
        sentences.out = <int32_t*> data(wrong, cnp.NPY_INT32, len(rows[0]) - 1)
        sentences.bonus, job.sentences = bonus, &sentences
        job.order = <int64_t*> data(order, cnp.NPY_INT64, len(order))
        run(&job, False)
        weights.frozen = None

    def move(self, Weights weights not None, Py_ssize_t previous, Py_ssize_t state):
        """The weight of a valid move."""
        self.check(weights)
        if not (0 <= previous < self.tags.count and 0 <= state < self.tags.count):
            raise IndexError(f"there are only {self.tags.count} states")
        return moves_from(&weights.state, &self.tags, previous)[state]


def occurrences(arrays, Py_ssize_t n_columns):
    """How often each column but 0 is in these arrays, faster than `np.bincount` tells."""
    cdef int64_t[::1] counts = np.zeros(n_columns, np.int64)
    cdef const int32_t[::1] columns
    cdef Py_ssize_t i
    for columns in arrays:
        if columns is not None:
            with nogil:
                for i in range(columns.shape[0]):
                    counts[columns[i] if 0 < columns[i] < n_columns else 0] += 1
    counts[0] = 0
    return counts.base
