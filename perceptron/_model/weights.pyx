"""`Weights`: holds a model's arrays, and hands the kernels jobs that stay inside them."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from perceptron._data.convert cimport as_values
from perceptron._kernels.builds cimport run
from perceptron._kernels.clock cimport average, skip
from perceptron._kernels.job cimport (
    MEASURE, OUTLIER, SCORE, SETTLE, SLACK, TALLY, TRAIN, UPDATE, Job, Matrix, State, Task,
)
from perceptron._data.rows cimport Rows, one_row

from perceptron._model.rule import Counters, Rule

cnp.import_array()

cdef Matrix NO_ROWS

# Squared norms beyond these, or below their inverses, could overflow or vanish in training.
cdef double LARGEST_SINGLE = 1e26, LARGEST_DOUBLE = 1e200


def outlier_above(double scale):
    """The squared norm beyond which a row is an outlier."""
    return OUTLIER * scale


def largest_norm(dtype):
    """The limit on a row's squared norm in this precision."""
    return LARGEST_SINGLE if dtype == np.float32 else LARGEST_DOUBLE


cpdef aligned(item):
    """An array, or a named tuple with arrays, as kernels read it. Unpickling can misalign them."""
    if isinstance(item, tuple):
        return item._make([aligned(field) for field in item])
    return item.copy() if isinstance(item, np.ndarray) and not item.flags.aligned else item


cdef void* data(cnp.ndarray array, int type_number, Py_ssize_t size) except? NULL:
    """The memory of an array that must be contiguous and of this type and size, or NULL."""
    if array is None:
        return NULL
    if not (
        cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(array), type_number)
        and cnp.PyArray_ISCARRAY_RO(array)
        and cnp.PyArray_SIZE(array) == size
    ):
        raise ValueError(f"an array of {array.size} {array.dtype} values does not fit the model")
    return cnp.PyArray_DATA(array)


cdef void* allocate(Weights weights, str name, int type_number, tuple shape) except NULL:
    """Zeros that start on a cache line, with SLACK more behind them."""
    cdef cnp.npy_intp size = shape[0] * (shape[1] if len(shape) > 1 else 1)
    cdef cnp.npy_intp room = size + SLACK + 16
    cdef cnp.ndarray memory = cnp.PyArray_ZEROS(1, &room, type_number, 0)
    start = (64 - <size_t> cnp.PyArray_DATA(memory) % 64) // cnp.PyArray_ITEMSIZE(memory)
    weights.arrays[name] = memory[start:start + size].reshape(shape)
    return cnp.PyArray_DATA(weights.arrays[name])


cdef Job job_for(
    Task task, State* state, const Matrix* matrix, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Job job
    memset(&job, 0, sizeof(job))
    job.task, job.state, job.matrix, job.start, job.stop = task, state, matrix, start, stop
    return job


@cython.final
cdef class Weights:
    """The state of a linear model, all zero at first. _model/state.py describes its arrays.

    They are never replaced, so threads cannot crash it. There is room for `stride` scores.
    """

    def __cinit__(
        self, Py_ssize_t n_features, Py_ssize_t n_classes, dtype, rule, scaling=None,
        Py_ssize_t stride=0,
    ):
        cdef Py_ssize_t k = n_classes if n_classes > 2 else 1
        cdef State* state = &self.state
        self.n_features, self.n_classes, self.dtype = n_features, n_classes, np.dtype(dtype)
        state.n_features, state.n_scores, state.single = n_features, k, self.dtype == np.float32
        state.stride = stride = max(stride, k) if k > 1 else 1
        state.rule, self.current_rule = rule._asdict(), rule
        self.type_number = cnp.NPY_FLOAT32 if state.single else cnp.NPY_FLOAT64
        self.scaling, self.arrays = aligned(scaling), {}
        state.w = allocate(self, "w", self.type_number, (n_features, stride))
        if rule.average:
            state.u = allocate(self, "u", self.type_number, (n_features, stride))
        state.bias = <double*> allocate(self, "bias", cnp.NPY_FLOAT64, (stride,))
        state.bias_u = <double*> allocate(self, "bias_u", cnp.NPY_FLOAT64, (stride,))
        state.born = <double*> allocate(self, "born", cnp.NPY_FLOAT64, (stride,))
        if scaling is not None:
            bind_scaling(state, self.scaling)

    def __getitem__(self, name):
        """An array, without its room for more classes."""
        return self.arrays[name][..., :self.state.n_scores]

    @property
    def rule(self):
        return self.current_rule

    @rule.setter
    def rule(self, rule):
        if rule.average != self.current_rule.average:
            raise ValueError("average cannot change once training has begun: start a new model")
        self.state.rule, self.current_rule = rule._asdict(), rule

    @property
    def counters(self):
        return Counters(**<dict> self.state.counters)

    @counters.setter
    def counters(self, counters):
        self.state.counters, self.frozen = counters._asdict(), None

    def skip_rows(self, double n_rows):
        """Let the average count rows that would have changed nothing."""
        skip(&self.state, n_rows)
        self.frozen = None

    def average(self):
        """The averages of `w` and `bias`, which is the intercept on centred columns."""
        cdef Py_ssize_t c
        cdef State* state = &self.state
        bias = [average(state, state.bias[c], state.bias_u[c], c) for c in range(state.n_scores)]
        return self.settled_copy()["w"], np.array(bias)

    def set_average(self, w, bias):
        """Make `average` give these, for classes that were there from the start."""
        self["u"][:] = self.state.counters.clock * (self["w"] - w)
        self["bias_u"][:] = self.state.counters.clock * (self["bias"] - bias)
        self.frozen = None

    def shift_intercept(self, double amount):
        """Add to the first score of every row, averaged or not."""
        self.state.bias[0] += amount
        self.frozen = None

    cdef Job job(self, Task task, Rows rows, Py_ssize_t start, Py_ssize_t stop) except *:
        if not 0 <= start <= stop <= rows.n_rows or rows.matrix.n_features > self.n_features or (
            self.state.factors and rows.matrix.n_features != self.n_features
        ):
            raise ValueError("the rows do not fit the model")
        return job_for(task, &self.state, &rows.matrix, start, stop)

    def measure(self, Rows rows not None):
        """Check the rows, and return their squared norms as this model's updates see them."""
        self.job(MEASURE, rows, 0, 0)
        return measure_all(&self.state, rows, None)

    def train(
        self, Rows rows not None, cnp.ndarray labels not None, cnp.ndarray sample_weights,
        cnp.ndarray norms not None, cnp.ndarray order, Py_ssize_t start, Py_ssize_t stop,
    ):
        """Visit rows `order[start:stop]`, and return the number of updates.

        The rows must have been measured; labels and order are trusted to be in range.
        """
        cdef Job job = self.job(TRAIN, rows, start, stop)
        if not rows.checked:
            raise ValueError("the rows have not been measured")
        job.norms = <double*> data(norms, cnp.NPY_FLOAT64, rows.n_rows)
        job.labels = <int32_t*> data(labels, cnp.NPY_INT32, rows.n_rows)
        job.sample_weights = <double*> data(sample_weights, cnp.NPY_FLOAT64, rows.n_rows)
        job.order = <int64_t*> data(order, cnp.NPY_INT64, rows.n_rows)
        try:
            return run(&job, stop - start == 1)
        finally:
            self.frozen = None

    cpdef learn_one(self, x, int32_t label, double weight, bint forced=False):
        """Check one row and visit it. A forced visit updates whatever the score."""
        cdef Rows row = one_row(x, self.n_features)
        cdef Job job = self.job(UPDATE if forced else TRAIN, row, 0, 1)
        cdef double norm
        if not 0 <= label < max(self.n_classes, 2):
            raise ValueError(f"the model has no class {label}")
        measure(&self.state, row, &norm)
        job.norms, job.labels, job.sample_weights = &norm, &label, &weight
        self.frozen = None
        run(&job, True)

    def settled_copy(self):
        """Weights that predict as these do, and hold nothing else: no average, no scaling."""
        cdef Weights out = Weights(self.n_features, self.n_classes, self.dtype, Rule())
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
        if frozen is not None:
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


cdef int bind_scaling(State* state, scaling) except -1:
    factors, centred, centres = scaling
    if len(centred) and not 0 <= centred.min() <= centred.max() < state.n_features:
        raise ValueError("a centred column lies outside the model")
    state.factors = data(
        factors, cnp.NPY_FLOAT32 if state.single else cnp.NPY_FLOAT64, state.n_features
    )
    state.n_centred = len(centred)
    state.centred = <int64_t*> data(centred, cnp.NPY_INT64, state.n_centred)
    state.centres = <double*> data(centres, cnp.NPY_FLOAT64, state.n_centred)


cdef State state_for(Rows rows, scaling) except *:
    """A model without weights, for the kernels that only look at the data."""
    cdef State state
    memset(&state, 0, sizeof(state))
    state.n_features, state.single = rows.matrix.n_features, rows.matrix.single
    if scaling is not None:
        bind_scaling(&state, scaling)
    return state


cdef int measure(State* state, Rows rows, double* norms) except -1:
    rows.make_contiguous()
    cdef Job job = job_for(MEASURE, state, &rows.matrix, 0, rows.n_rows)
    cdef double limit = LARGEST_SINGLE if state.single else LARGEST_DOUBLE, largest = 0
    job.norms = norms
    cdef Py_ssize_t i, reached = run(&job, rows.n_rows == 1)
    dtype = "float32" if state.single else "float64"
    for i in range(rows.n_rows):
        if i == reached or not norms[i] <= limit:
            rows.refuse(i, dtype)
        largest = max(largest, norms[i])
    if 0 < largest < 1 / limit and state.counters.norms < 1 / limit:
        raise ValueError(f"the values are all too small for {dtype} arithmetic: rescale the data")
    rows.checked = True


cdef cnp.ndarray measure_all(State* state, Rows rows, cnp.ndarray norms):
    cdef cnp.npy_intp n = rows.n_rows
    if norms is None:
        norms = cnp.PyArray_EMPTY(1, &n, cnp.NPY_FLOAT64, 0)
    measure(state, rows, <double*> data(norms, cnp.NPY_FLOAT64, n))
    return norms


def squared_norms(Rows rows not None, scaling=None, cnp.ndarray out=None):
    """Check the rows, and return their squared norms: after standardising, if that is given."""
    scaling = aligned(scaling)
    cdef State state = state_for(rows, scaling)
    return measure_all(&state, rows, out)


def column_totals(Rows rows not None, cnp.ndarray chosen not None, int power, scaling=None):
    """For each column, the sum over the chosen rows of (value - centre)^power where not zero."""
    scaling, chosen = aligned(scaling), aligned(chosen)
    cdef State state = state_for(rows, scaling)
    cdef Job job = job_for(TALLY, &state, &rows.matrix, 0, len(chosen))
    if not rows.checked:
        raise ValueError("the rows have not been measured")
    totals = np.zeros(state.n_features)
    job.order = <int64_t*> data(chosen, cnp.NPY_INT64, job.stop)
    job.totals, job.power = <double*> cnp.PyArray_DATA(totals), power
    run(&job, False)
    return totals


def score_with(weights, double bias, x):
    """bias + weights . x, for weights that belong to no model."""
    cdef cnp.ndarray w = as_values(weights, "weights")
    if cnp.PyArray_ITEMSIZE(w) == 4:
        w = w.astype(np.float64)
    return dot(w, bias, x)


cdef double dot(cnp.ndarray w, double bias, x) except? -1:
    cdef Rows row = one_row(x, w.shape[0])
    cdef State state = state_for(row, None)
    cdef Job job = job_for(SCORE, &state, &row.matrix, 0, 1)
    cdef double score
    state.single, state.n_scores, state.w, state.bias = False, 1, cnp.PyArray_DATA(w), &bias
    state.stride, job.out = 1, &score
    if row.matrix.n_features > w.shape[0] or run(&job, True) == 0:
        if not np.isfinite(w).all() or not np.isfinite(bias):
            raise ValueError("the weights and the bias must be finite numbers")
        row.refuse(0, "float64")
    return score
