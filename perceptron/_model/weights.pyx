"""`Engine`: holds a model's arrays, and hands the kernels jobs that stay inside them."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from perceptron._data.convert cimport as_values
from perceptron._kernels.builds cimport run
from perceptron._kernels.job cimport (
    MEASURE, OUTSIZED, SCORE, SETTLE, SLACK, TALLY, TRAIN, UPDATE, Job, Matrix, Model, Task,
)
from perceptron._data.rows cimport Rows, one_row

cnp.import_array()

# Squared norms beyond these, or below their inverses, could overflow or vanish in training.
cdef double LARGEST_SINGLE = 1e26, LARGEST_DOUBLE = 1e200


def outsized_above(double scale):
    """The squared norm beyond which a row is outsized."""
    return OUTSIZED * scale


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


cdef cnp.ndarray aligned_zeros(cnp.npy_intp size, int type_number):
    """Zeros that start on a cache line, with SLACK more behind them."""
    cdef cnp.npy_intp room = size + SLACK + 16
    cdef cnp.ndarray memory = cnp.PyArray_ZEROS(1, &room, type_number, 0)
    start = (64 - <size_t> cnp.PyArray_DATA(memory) % 64) // cnp.PyArray_ITEMSIZE(memory)
    return memory[start:start + size]


cdef Job job_for(Task task, Model* model, const Matrix* matrix, Py_ssize_t start, Py_ssize_t stop):
    cdef Job job
    memset(&job, 0, sizeof(job))
    job.task, job.model, job.matrix, job.start, job.stop = task, model, matrix, start, stop
    return job


@cython.final
cdef class Engine:
    """Zero weights of a fixed shape. The arrays are never replaced, so threads cannot crash it."""

    cdef Model model
    cdef int type_number
    cdef cnp.ndarray settled
    cdef readonly Py_ssize_t n_features, n_classes
    cdef readonly object dtype, rule, scaling, w, u, biases

    def __cinit__(self, Py_ssize_t n_features, Py_ssize_t n_classes, dtype, rule, scaling=None):
        cdef Py_ssize_t k = n_classes if n_classes > 2 else 1
        cdef Model* model = &self.model
        self.n_features, self.n_classes, self.dtype = n_features, n_classes, np.dtype(dtype)
        model.n_features, model.n_scores, model.single = n_features, k, self.dtype == np.float32
        self.type_number = cnp.NPY_FLOAT32 if model.single else cnp.NPY_FLOAT64
        self.rule, self.scaling = rule, aligned(scaling)
        model.rule = [
            rule.margin, rule.bias_step, rule.bias_share, rule.window or INFINITY,
            rule.ticks_on_updates, rule.zero_is_negative,
        ]
        self.w = aligned_zeros(n_features * k, self.type_number).reshape(n_features, k)
        model.w = cnp.PyArray_DATA(self.w)
        if rule.average:
            self.u = aligned_zeros(n_features * k, self.type_number).reshape(n_features, k)
            model.u = cnp.PyArray_DATA(self.u)
        self.biases = np.zeros((3, k))
        model.bias = <double*> cnp.PyArray_DATA(self.biases)
        model.bias_u, model.born = model.bias + k, model.bias + 2 * k
        if scaling is not None:
            bind_scaling(model, self.scaling)

    @property
    def counters(self):
        """The clock, the rows seen, and the totals of their squared norms and of their weights."""
        counters = self.model.counters
        return counters.clock, counters.rows, counters.norms, counters.weights

    @counters.setter
    def counters(self, values):
        self.model.counters = [values[0], values[1], values[2], values[3]]
        self.settled = None

    def shift_intercept(self, double amount):
        """Add to the first score of every row, averaged or not."""
        self.model.bias[0] += amount
        self.settled = None

    cdef Job job(self, Task task, Rows rows, Py_ssize_t start, Py_ssize_t stop) except *:
        if not 0 <= start <= stop <= rows.n_rows or rows.matrix.n_features > self.n_features or (
            self.model.factors and rows.matrix.n_features != self.n_features
        ):
            raise ValueError("the rows do not fit the model")
        return job_for(task, &self.model, &rows.matrix, start, stop)

    def measure(self, Rows rows not None):
        """Check the rows, and return their squared norms as this model's updates see them."""
        self.job(MEASURE, rows, 0, 0)
        return measure_all(&self.model, rows, None)

    def train(
        self, Rows rows not None, cnp.ndarray norms not None, cnp.ndarray labels not None,
        cnp.ndarray weights, cnp.ndarray order, Py_ssize_t start, Py_ssize_t stop,
    ):
        """Visit rows `order[start:stop]`, and return the number of updates.

        The rows must have been measured; labels and order are trusted to be in range.
        """
        cdef Job job = self.job(TRAIN, rows, start, stop)
        if not rows.checked:
            raise ValueError("the rows have not been measured")
        job.norms = <double*> data(norms, cnp.NPY_FLOAT64, rows.n_rows)
        job.labels = <int32_t*> data(labels, cnp.NPY_INT32, rows.n_rows)
        job.weights = <double*> data(weights, cnp.NPY_FLOAT64, rows.n_rows)
        job.order = <int64_t*> data(order, cnp.NPY_INT64, rows.n_rows)
        try:
            return run(&job, stop - start == 1)
        finally:
            self.settled = None

    def learn_one(self, x, int32_t label, double weight, bint forced=False):
        """Check one row and visit it. A forced visit updates whatever the score."""
        cdef Rows row = one_row(x, self.n_features)
        cdef Job job = self.job(UPDATE if forced else TRAIN, row, 0, 1)
        cdef double norm
        if not 0 <= label < max(self.n_classes, 2):
            raise ValueError(f"the model has no class {label}")
        measure(&self.model, row, &norm)
        job.norms, job.labels, job.weights = &norm, &label, &weight
        self.settled = None
        run(&job, True)

    def settled_copy(self):
        """The weights that predict, one row for each feature, and then a row of intercepts."""
        cdef Matrix no_rows
        cdef Py_ssize_t k = self.model.n_scores
        cdef Job job = job_for(SETTLE, &self.model, &no_rows, 0, 0)
        memset(&no_rows, 0, sizeof(no_rows))
        out = aligned_zeros((self.n_features + 1) * k, self.type_number)
        job.out = cnp.PyArray_DATA(out)
        run(&job, True)
        return out.reshape(self.n_features + 1, k)

    def settle(self):
        """The same, read-only, and kept for scoring until the weights change."""
        if self.settled is None:
            # The GIL is held throughout, so a thread that is training drops this afterwards.
            settled = self.settled_copy()
            settled.base.flags.writeable = settled.flags.writeable = False
            self.settled = settled
        return self.settled

    cdef int run_scores(self, Job* job, Rows rows) except -1:
        cdef cnp.ndarray settled = self.settled  # kept alive while another thread trains
        if settled is not None:
            job.settled = cnp.PyArray_DATA(settled)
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
            job.out = data(out, self.type_number, n * self.model.n_scores)
        self.run_scores(&job, rows)

    def best_one(self, x):
        """The number of one row's best class."""
        cdef Rows row = one_row(x, self.n_features)
        cdef Job job = self.job(SCORE, row, 0, 1)
        cdef int32_t best
        job.best = &best
        self.run_scores(&job, row)
        return best if self.n_classes > 1 else 0

    def score_one(self, x):
        """One row's score, or an array of one for each class if there are three or more."""
        cdef Rows row = one_row(x, self.n_features)
        cdef Job job = self.job(SCORE, row, 0, 1)
        cdef cnp.npy_intp k = self.model.n_scores
        out = cnp.PyArray_EMPTY(1, &k, self.type_number, 0)
        job.out = cnp.PyArray_DATA(out)
        self.run_scores(&job, row)
        if k > 1:
            return out
        return (<float*> job.out)[0] if self.model.single else (<double*> job.out)[0]

    def score_last(self, x):
        """One row's dot product with the weights before averaging, of a binary float64 model."""
        if self.model.single:
            raise ValueError("the weights are not float64")
        return dot(self.w, 0, x)


cdef int bind_scaling(Model* model, scaling) except -1:
    factors, centred, centres = scaling
    if len(centred) and not 0 <= centred.min() <= centred.max() < model.n_features:
        raise ValueError("a centred column lies outside the model")
    model.factors = data(
        factors, cnp.NPY_FLOAT32 if model.single else cnp.NPY_FLOAT64, model.n_features
    )
    model.n_centred = len(centred)
    model.centred = <int64_t*> data(centred, cnp.NPY_INT64, model.n_centred)
    model.centres = <double*> data(centres, cnp.NPY_FLOAT64, model.n_centred)


cdef Model model_for(Rows rows, scaling) except *:
    """A model without weights, for the kernels that only look at the data."""
    cdef Model model
    memset(&model, 0, sizeof(model))
    model.n_features, model.single = rows.matrix.n_features, rows.matrix.single
    if scaling is not None:
        bind_scaling(&model, scaling)
    return model


cdef int measure(Model* model, Rows rows, double* norms) except -1:
    rows.make_contiguous()
    cdef Job job = job_for(MEASURE, model, &rows.matrix, 0, rows.n_rows)
    cdef double limit = LARGEST_SINGLE if model.single else LARGEST_DOUBLE, largest = 0
    job.norms = norms
    cdef Py_ssize_t i, reached = run(&job, rows.n_rows == 1)
    dtype = "float32" if model.single else "float64"
    for i in range(rows.n_rows):
        if i == reached or not norms[i] <= limit:
            rows.refuse(i, dtype)
        largest = max(largest, norms[i])
    if 0 < largest < 1 / limit and model.counters.norms < 1 / limit:
        raise ValueError(f"the values are all too small for {dtype} arithmetic: rescale the data")
    rows.checked = True


cdef cnp.ndarray measure_all(Model* model, Rows rows, cnp.ndarray norms):
    cdef cnp.npy_intp n = rows.n_rows
    if norms is None:
        norms = cnp.PyArray_EMPTY(1, &n, cnp.NPY_FLOAT64, 0)
    measure(model, rows, <double*> data(norms, cnp.NPY_FLOAT64, n))
    return norms


def squared_norms(Rows rows not None, scaling=None, cnp.ndarray out=None):
    """Check the rows, and return their squared norms: after standardising, if that is given."""
    scaling = aligned(scaling)
    cdef Model model = model_for(rows, scaling)
    return measure_all(&model, rows, out)


def column_totals(Rows rows not None, cnp.ndarray chosen not None, int power, scaling=None):
    """For each column, the sum over the chosen rows of (value - centre)^power where not zero."""
    scaling, chosen = aligned(scaling), aligned(chosen)
    cdef Model model = model_for(rows, scaling)
    cdef Job job = job_for(TALLY, &model, &rows.matrix, 0, len(chosen))
    if not rows.checked:
        raise ValueError("the rows have not been measured")
    totals = np.zeros(model.n_features)
    job.order = <int64_t*> data(chosen, cnp.NPY_INT64, job.stop)
    job.totals, job.power = <double*> cnp.PyArray_DATA(totals), power
    run(&job, False)
    return totals


def score_with(weights, double bias, x):
    """bias + weights . x, for weights that belong to no engine."""
    cdef cnp.ndarray w = as_values(weights, "weights")
    if cnp.PyArray_ITEMSIZE(w) == 4:
        w = w.astype(np.float64)
    return dot(w, bias, x)


cdef double dot(cnp.ndarray w, double bias, x) except? -1:
    cdef Rows row = one_row(x, w.shape[0])
    cdef Model model = model_for(row, None)
    cdef Job job = job_for(SCORE, &model, &row.matrix, 0, 1)
    cdef double score
    model.single, model.n_scores, model.w, model.bias = False, 1, cnp.PyArray_DATA(w), &bias
    job.out = &score
    if row.matrix.n_features > w.shape[0] or run(&job, True) == 0:
        if not np.isfinite(w).all() or not np.isfinite(bias):
            raise ValueError("the weights and the bias must be finite numbers")
        row.refuse(0, "float64")
    return score
