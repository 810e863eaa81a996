"""From texts to scores in one pass, with no matrix in between."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from perceptron._kernels.job cimport CSR32, SCORE, Job, Matrix
from perceptron._model.jobs cimport job_for
from perceptron._model.weights cimport Weights
from perceptron._features.text.ngrams cimport Counter, CounterPool, Row
from perceptron._kernels.builds cimport run_without_gil
from perceptron._features.text.tokens cimport Text
from perceptron._features.text.weighting cimport weigh_row

import numpy as np


@cython.final
cdef class Scorer:
    """A vocabulary, its column scale, and float32 weights that do not average."""

    cdef CounterPool counters
    cdef const float[::1] scale
    cdef Weights weights
    cdef Py_ssize_t k

    def __init__(self, CounterPool counters not None, scale, Weights weights not None):
        self.counters, self.scale, self.weights = counters, scale, weights
        self.k = weights.state.n_scores
        if not len(counters.vocabulary) == len(scale) == weights.n_features * weights.state.single:
            raise ValueError(
                f"there are {len(counters.vocabulary)} features, {len(scale)} column scales "
                f"and {weights.dtype} weights for {weights.n_features}"
            )

    def scores(self, tuple texts not None):
        """A row of scores for each text; two classes have one column."""
        cdef float[:, ::1] out = np.empty((len(texts), self.k), np.float32)
        self.run(texts, &out[0, 0], NULL)
        return np.asarray(out)

    def best(self, tuple texts not None):
        """The number of each text's best class, without holding all the scores."""
        cdef int32_t[::1] out = np.empty(len(texts), np.int32)
        self.run(texts, NULL, &out[0])
        return np.asarray(out)

    def best_one(self, text):
        """The number of one text's best class."""
        cdef int32_t best
        self.run((text,), NULL, &best)
        return best

    cdef int run(self, tuple texts, float* out, int32_t* best) except -1:
        cdef Counter counter = self.counters.borrow()
        cdef const Text* views = counter.view_all(texts)
        cdef Py_ssize_t i, n = len(texts)
        cdef Row row
        cdef int64_t[2] ends = [0, 0]
        cdef Matrix matrix = Matrix(
            CSR32, True, True, True, NULL, NULL, &ends[0], self.weights.n_features, 0, 0, 1
        )
        cdef Job job = job_for(SCORE, &self.weights.state, &matrix, 0, 1)
        with nogil:
            for i in range(n):
                counter.take(views + i, &row)
                weigh_row(row, &self.scale[0], row.values)
                matrix.values, matrix.columns = row.values, row.columns
                matrix.n_values = ends[1] = row.size
                job.best, job.out = best + i if best else NULL, out + i * self.k if out else NULL
                if not run_without_gil(&job):
                    with gil:
                        raise ValueError(f"text {i} has a score too large for float32 arithmetic")
        self.counters.give_back(counter)
