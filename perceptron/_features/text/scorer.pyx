"""From texts to scores in one pass, with no matrix in between."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from perceptron._kernels.job cimport SLACK
from perceptron._features.text.ngrams cimport Counter, Reader, Row
from perceptron._kernels.arithmetic cimport best_class, score_row
from perceptron._features.text.tokens cimport Text
from perceptron._features.text.weighting cimport weigh_row

import numpy as np


@cython.final
cdef class Scorer:
    """A vocabulary, its column scale, and a float32 `Engine` that does not average."""

    cdef Reader reader
    cdef const float[::1] scale, intercepts
    cdef const float[:, ::1] weights  # an engine's, so scoring may read SLACK past the end
    cdef Py_ssize_t k

    def __init__(self, Reader reader not None, scale, engine):
        self.reader, self.scale, self.weights = reader, scale, engine.w
        self.k = self.weights.shape[1]
        self.intercepts = np.pad(engine.biases[0].astype(np.float32), (0, SLACK))
        if not len(reader.vocabulary) == len(scale) == len(engine.w):
            raise ValueError(
                f"there are {len(reader.vocabulary)} features, {len(scale)} column scales "
                f"and weights for {len(engine.w)}"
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
        cdef Counter counter = self.reader.borrow()
        cdef const Text* views = counter.view_all(texts)
        cdef Py_ssize_t i, n = len(texts), k = self.k
        cdef Row row
        cdef float* scores = <float*>PyMem_Malloc((k + SLACK) * sizeof(float))
        if not scores:
            raise MemoryError
        try:
            with nogil:
                for i in range(n):
                    counter.take(views + i, &row)
                    self.score(row, scores)
                    if best:
                        best[i] = best_class(scores, k)
                    else:
                        memcpy(out + i * k, scores, k * sizeof(float))
        finally:
            PyMem_Free(scores)
        self.reader.give_back(counter)
        return 0

    cdef void score(self, Row row, float* scores) noexcept nogil:
        weigh_row(row, &self.scale[0], row.values)
        score_row(
            &self.weights[0, 0], self.k, &self.intercepts[0], row.values, row.columns, row.size,
            scores,
        )
