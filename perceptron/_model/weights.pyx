"""`Weights`: holds a model's arrays, and hands the kernels jobs that stay inside them."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from perceptron._data.convert cimport as_values
from perceptron._kernels.builds cimport run
from perceptron._kernels.clock cimport count_past_as, restart, settled, skip
from perceptron._model.jobs cimport aligned_zeros, bind_scaling, data, job_for, measure, state_for
from perceptron._kernels.job cimport SCORE, SETTLE, TRAIN, UPDATE, Job, Matrix, Moments, State, Task
from perceptron._data.rows cimport Rows, one_row

from perceptron._model.rule import Counters, Rule, Scaling

cnp.import_array()

cdef Matrix NO_ROWS


cdef void* allocate(Weights weights, str name, int type_number, tuple shape) except NULL:
    cdef Py_ssize_t size = shape[0] * (shape[1] if len(shape) > 1 else 1)
    weights.arrays[name] = aligned_zeros(size, type_number).reshape(shape)
    return cnp.PyArray_DATA(weights.arrays[name])


@cython.final
cdef class Weights:
    """The state of a linear model, all zero at first. _model/state.py describes its arrays.

    They are never replaced, so threads cannot crash it. There is room for `stride` scores.
    """

    def __cinit__(
        self, Py_ssize_t n_features, Py_ssize_t n_classes, dtype, rule, scaling=None,
        Py_ssize_t stride=0,
    ):
        cdef Py_ssize_t k = n_classes if n_classes > 2 or rule.multilabel else 1
        cdef State* state = &self.state
        self.n_features, self.n_classes, self.dtype = n_features, n_classes, np.dtype(dtype)
        state.n_features, state.n_scores, state.single = n_features, k, self.dtype == np.float32
        state.stride = stride = max(stride, k) if k > 1 else 1
        state.counters.unit = state.counters.slope = 1
        self.type_number = cnp.NPY_FLOAT32 if state.single else cnp.NPY_FLOAT64
        self.arrays = {}
        state.w = allocate(self, "w", self.type_number, (n_features, stride))
        if rule.average:
            state.u = allocate(self, "u", self.type_number, (n_features, stride))
        state.bias = <double*> allocate(self, "bias", cnp.NPY_FLOAT64, (stride,))
        state.bias_u = <double*> allocate(self, "bias_u", cnp.NPY_FLOAT64, (stride,))
        state.born = <double*> allocate(self, "born", cnp.NPY_FLOAT64, (stride,))
        state.offset = <double*> allocate(self, "offset", cnp.NPY_FLOAT64, (stride,))
        state.shift = <double*> allocate(self, "shift", cnp.NPY_FLOAT64, (stride,))
        if rule.band:
            shape = n_features, sizeof(Moments) // 8
            state.moments = <Moments*> allocate(self, "moments", cnp.NPY_FLOAT64, shape)
        self.scaling_arrays = bind_scaling(state, scaling, rule.band)
        self.current_rule = rule
        self.rule = rule

    def __getitem__(self, name):
        """An array, without its room for more classes."""
        array = self.arrays[name]
        return array if name == "moments" else array[..., :self.state.n_scores]

    @property
    def n_scores(self):
        return self.state.n_scores

    @property
    def scaling(self):
        if self.scaling_arrays is None:
            return None
        factors, centred, centres = self.scaling_arrays
        centred = centred[:self.state.n_centred].copy()
        return Scaling(factors, centred, centres[centred])

    @property
    def rule(self):
        return self.current_rule

    @rule.setter
    def rule(self, rule):
        if rule.average != self.current_rule.average:
            raise ValueError("average cannot change once training has begun: start a new model")
        if rule.follows_drift and (rule.scale or not rule.average or rule.multilabel) or (
            rule.multilabel != self.current_rule.multilabel or rule.band and rule.scale
        ):
            raise ValueError(f"the rule does not fit the weights: {rule}")
        logistic = rule.margin is None
        self.state.rule = dict(zip(rule._fields, rule), margin=rule.margin or 0, logistic=logistic)
        self.current_rule = rule

    @property
    def counters(self):
        return Counters(**<dict> self.state.counters)

    @counters.setter
    def counters(self, counters):
        self.state.counters, self.frozen = counters._asdict(), None

    @property
    def errors(self):
        """`counters.errors`, for a fraction of the cost."""
        return self.state.counters.errors

    def skip_rows(self, double n_rows):
        """Let the average count rows that would have changed nothing."""
        skip(&self.state, n_rows)
        self.frozen = None

    def restart(self):
        """Take the average for the last weights, and begin a new one."""
        restart(&self.state)
        self.frozen, self.rule = None, self.current_rule._replace(restart=False)

    def count_past_as(self, double n_rows):
        """Let the average so far weigh no more than so many of the rows to come."""
        count_past_as(&self.state, n_rows)
        self.frozen = None

    def add_class(self):
        """Give one more class a score, in place, or return False if there is no room for it."""
        if not 2 < self.n_classes < self.state.stride:
            return False
        self.state.born[self.n_classes] = self.state.counters.clock
        self.n_classes = self.state.n_scores = self.n_classes + 1
        self.frozen = None
        return True

    def set_shift(self, shift):
        """Add these to the scores that predict. Training does not see them."""
        self["shift"][:] = shift
        self.frozen = None

    cdef Job job(self, Task task, Rows rows, Py_ssize_t start, Py_ssize_t stop) except *:
        if not 0 <= start <= stop <= rows.n_rows or rows.matrix.n_features > self.n_features or (
            self.scaling_arrays is not None and not self.state.moments
            and rows.matrix.n_features != self.n_features
        ):
            raise ValueError("the rows do not fit the model")
        return job_for(task, &self.state, &rows.matrix, start, stop)

    def measure(self, Rows rows not None):
        """Check the rows, and return the squared norms that `train` takes, if they can be known."""
        self.job(TRAIN, rows, 0, 0)
        norms = np.empty(rows.n_rows)
        measure(&self.state, rows, <double*> cnp.PyArray_DATA(norms))
        return None if self.state.moments else norms

    def train(
        self, Rows rows not None, labels, cnp.ndarray sample_weights, cnp.ndarray norms,
        cnp.ndarray leads, cnp.ndarray order, Py_ssize_t start, Py_ssize_t stop,
    ):
        """Visit rows `order[start:stop]`, and return the number of updates.

        The rows must have been checked; labels and order are trusted to be in range.
        """
        cdef Job job = self.job(TRAIN, rows, 0, 0)
        cdef Py_ssize_t n_labels = rows.n_rows
        job.start, job.stop = start, stop
        if not 0 <= start <= stop <= (rows.n_rows if order is None else len(order)):
            raise ValueError(f"there are no visits {start} to {stop}")
        if not rows.checked:
            raise ValueError("the rows have not been checked")
        if self.state.rule.multilabel:
            job.label_starts = <int64_t*> data(labels.starts, cnp.NPY_INT64, rows.n_rows + 1)
            n_labels, labels = job.label_starts[rows.n_rows], labels.codes
        job.labels = <int32_t*> data(labels, cnp.NPY_INT32, n_labels)
        job.norms = <double*> data(norms, cnp.NPY_FLOAT64, rows.n_rows)
        job.leads = <float*> data(leads, cnp.NPY_FLOAT32, rows.n_rows)
        job.sample_weights = <double*> data(sample_weights, cnp.NPY_FLOAT64, rows.n_rows)
        if order is not None:
            job.order = <int64_t*> data(order, cnp.NPY_INT64, len(order))
        try:
            return run(&job, stop - start == 1)
        finally:
            self.frozen = None

    cpdef learn_one(self, x, int32_t label, double weight, bint forced=False):
        """Check one row and visit it. A forced visit updates whatever the score."""
        cdef Rows row = one_row(x, self.n_features)
        cdef Job job = self.job(UPDATE if forced else TRAIN, row, 0, 1)
        cdef double norm
        if not 0 <= label < max(self.n_classes, 2) or self.state.rule.multilabel:
            raise ValueError(f"the model has no class {label}")
        if not (row.checked and self.state.moments):
            measure(&self.state, row, &norm)
        job.norms = NULL if self.state.moments else &norm
        job.labels, job.sample_weights = &label, &weight
        self.frozen = None
        run(&job, True)

    def settled_feature(self, Py_ssize_t j):
        """One feature's weights as they predict, at the cost of that feature alone."""
        w = self["w"][j].tolist()
        if not self.state.u:
            return w
        return [settled(&self.state, w[c], u, c) for c, u in enumerate(self["u"][j].tolist())]

    def settled_copy(self):
        """Weights that predict as these do, and hold nothing else: no average, no scaling."""
        cdef Weights out = Weights(
            self.n_features, self.n_classes, self.dtype, Rule(multilabel=self.state.rule.multilabel)
        )
        cdef Job job = job_for(SETTLE, &self.state, &NO_ROWS, 0, 0)
        job.out, job.totals = out.state.w, out.state.bias
        run(&job, True)
        return out

    def settled(self):
        """The same, read-only, and kept for scoring until the weights change."""
        if self.frozen is None:
            # The GIL is held throughout, so a thread that is training drops this afterwards.
            frozen = self.settled_copy()
            for array in frozen.arrays.values():
                array.base.flags.writeable = array.flags.writeable = False
            self.frozen = frozen
        return self.frozen

    cdef int run_scores(self, Job* job, Rows rows) except -1:
        cdef Weights frozen = self.frozen  # kept alive while another thread trains
        if frozen is not None and not self.state.rule.absent_is_centre:
            job.state = &frozen.state
        cdef Py_ssize_t reached = run(job, job.stop - job.start == 1)
        if reached < job.stop:
            rows.refuse(job.order[reached] if job.order else reached, self.dtype)

    def write_scores(
        self, Rows rows not None, cnp.ndarray chosen, cnp.ndarray out not None,
        Py_ssize_t start, Py_ssize_t stop,
    ):
        """Check and score rows `chosen[start:stop]`. An int32 `out` gets their best classes."""
        cdef Job job = self.job(SCORE, rows, start, stop)
        cdef Py_ssize_t n = rows.n_rows if chosen is None else max(len(chosen), stop)
        if chosen is not None:
            rows.make_contiguous()
            job.order = <int64_t*> data(chosen, cnp.NPY_INT64, n)
        if cnp.PyArray_ISINTEGER(out):
            job.best = <int32_t*> data(out, cnp.NPY_INT32, n)
        else:
            job.out = data(out, self.type_number, n * self.state.n_scores)
        self.run_scores(&job, rows)

    cdef int score_into(self, Rows row, void* out, int32_t* best) except -1:
        cdef Job job = self.job(SCORE, row, 0, 1)
        job.out, job.best = out, best
        self.run_scores(&job, row)

    cpdef Py_ssize_t best_one(self, x) except -1:
        """The number of one row's best class."""
        cdef int32_t best
        self.score_into(one_row(x, self.n_features), NULL, &best)
        return best if self.n_classes > 1 else 0

    cpdef score_one(self, x):
        """One row's score, or an array of one for each class if there are three or more."""
        cdef cnp.npy_intp k = self.state.n_scores
        out = cnp.PyArray_EMPTY(1, &k, self.type_number, 0)
        cdef void* scores = cnp.PyArray_DATA(out)
        self.score_into(one_row(x, self.n_features), scores, NULL)
        if k > 1:
            return out
        return (<float*> scores)[0] if self.state.single else (<double*> scores)[0]

    def score_last(self, x):
        """One row's dot product with the weights before averaging, of a binary float64 state."""
        if self.state.single:
            raise ValueError("the weights are not float64")
        return dot(self.arrays["w"], 0, x)


def score_with(weights, double bias, x):
    """bias + weights . x, for weights that belong to no model."""
    cdef cnp.ndarray w = as_values(weights, "weights")
    if cnp.PyArray_ITEMSIZE(w) == 4:
        w = w.astype(np.float64)
    return dot(w, bias, x)


cdef double dot(cnp.ndarray w, double bias, x) except? -1:
    cdef Rows row = one_row(x, w.shape[0])
    cdef State state = state_for(row)
    cdef Job job = job_for(SCORE, &state, &row.matrix, 0, 1)
    cdef double score, zero = 0
    state.single, state.n_scores, state.w, state.bias = False, 1, cnp.PyArray_DATA(w), &bias
    state.stride, state.offset, state.shift, job.out = 1, &zero, &zero, &score
    if row.matrix.n_features > w.shape[0] or run(&job, True) == 0:
        if not np.isfinite(w).all() or not np.isfinite(bias):
            raise ValueError("the weights and the bias must be finite numbers")
        row.refuse(0, "float64")
    return score
