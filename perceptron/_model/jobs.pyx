"""Fills in jobs from arrays, and runs those that look at the data alone."""

import numpy as np

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memset

from perceptron._kernels.builds cimport run
from perceptron._kernels.job cimport (
    DENSE, HIGHEST, LOWEST, MEASURE, N_TOTALS, SLACK, SQUARES, TALLY, totals_apart,
)

cnp.import_array()

# Squared norms beyond these, or below their inverses, could overflow or vanish in training.
cdef double LARGEST_SINGLE = 1e26, LARGEST_DOUBLE = 1e200


def largest_norm(dtype):
    """The limit on a row's squared norm in this precision."""
    return LARGEST_SINGLE if dtype == np.float32 else LARGEST_DOUBLE


cpdef aligned(item):
    """An array, or a named tuple with arrays, as kernels read it. Unpickling can misalign them."""
    if isinstance(item, tuple):
        return item._make([aligned(field) for field in item])
    return item.copy() if isinstance(item, np.ndarray) and not item.flags.aligned else item


cdef cnp.ndarray aligned_zeros(Py_ssize_t size, int type_number):
    """Zeros that start on a cache line, with SLACK more behind them."""
    cdef cnp.npy_intp room = size + SLACK + 16
    cdef cnp.ndarray memory = cnp.PyArray_ZEROS(1, &room, type_number, 0)
    start = (64 - <size_t> cnp.PyArray_DATA(memory) % 64) // cnp.PyArray_ITEMSIZE(memory)
    return memory[start:start + size]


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


cdef Job job_for(
    Task task, State* state, Matrix* matrix, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Job job
    memset(&job, 0, sizeof(job))
    job.task, job.state, job.matrix, job.start, job.stop = task, state, matrix, start, stop
    return job


cdef State state_for(Rows rows) noexcept:
    """No weights and no scaling."""
    cdef State state
    memset(&state, 0, sizeof(state))
    state.n_features, state.single = rows.matrix.n_features, rows.matrix.single
    return state


cdef bind_scaling(State* state, scaling, bint growing):
    """Point the state at arrays made from a `Scaling`, and return them for the caller to keep.

    A stream's are its own, since they change, and a factor of 0 marks a column not yet seen.
    """
    cdef Py_ssize_t n = state.n_features
    if scaling is None and not growing:
        return None
    factors, centred, given = aligned(scaling) or (None, np.empty(0, np.int64), np.empty(0))
    centred, given = centred[given != 0], given[given != 0]
    if len(centred) and not 0 <= centred[0] <= centred[len(centred) - 1] < n:
        raise ValueError("a centred column lies outside the model")
    state.n_centred = len(centred)
    centres = aligned_zeros(n if growing or len(centred) else 0, cnp.NPY_FLOAT64)
    centres[centred] = given
    if growing:
        known, factors = factors, np.zeros(n, np.float32 if state.single else np.float64)
        if known is not None:
            factors[:len(known)] = known
        known, centred = centred, np.zeros(n, np.int64)
        centred[:len(known)] = known
    state.factors = data(factors, cnp.NPY_FLOAT32 if state.single else cnp.NPY_FLOAT64, n)
    state.centred = <int64_t*> data(centred, cnp.NPY_INT64, len(centred))
    state.centres = <double*> cnp.PyArray_DATA(centres) if len(centres) else NULL
    return factors, centred, centres


cdef int measure(State* state, Rows rows, double* norms) except -1:
    """Check the rows, and write their squared norms: as scaled, if the scaling is fixed."""
    rows.make_contiguous()
    cdef State unscaled = state_for(rows)
    cdef Job job = job_for(
        MEASURE, &unscaled if state.moments else state, &rows.matrix, 0, rows.n_rows
    )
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


def squared_norms(Rows rows not None, scaling=None):
    """Check the rows, and return their squared norms: after scaling, if that is given."""
    cdef State state = state_for(rows)
    _arrays = bind_scaling(&state, scaling, False)
    norms = np.empty(rows.n_rows)
    measure(&state, rows, <double*> cnp.PyArray_DATA(norms))
    return norms


def column_totals(Rows rows not None, cnp.ndarray sample_weights=None, cnp.ndarray bounds=None):
    """Check the rows, and return five totals of each column's non-zero values.

    They are the count, the sum, the sum of squares, the lowest and the highest, in the rows of
    non-zero weight. `bounds` has two numbers for each column: the origin that its values are
    measured from, and the squared distance from it beyond which they are left out.
    """
    rows.make_contiguous()
    cdef State state = state_for(rows)
    cdef Job job = job_for(TALLY, &state, &rows.matrix, 0, rows.n_rows)
    cdef Py_ssize_t j, n = state.n_features
    cdef double largest = 0, limit = largest_norm(rows.dtype)
    totals = aligned_zeros(N_TOTALS * totals_apart(n), cnp.NPY_FLOAT64)
    totals = totals.reshape((-1, N_TOTALS), order="F" if rows.matrix.layout == DENSE else "C")[:n]
    cdef double[:, :] found = totals
    for j in range(n):
        found[j, LOWEST], found[j, HIGHEST] = INFINITY, -INFINITY
    bounds, sample_weights = aligned(bounds), aligned(sample_weights)
    job.totals = <double*> cnp.PyArray_DATA(totals)
    job.bounds = <double*> data(bounds, cnp.NPY_FLOAT64, 2 * n)
    job.sample_weights = <double*> data(sample_weights, cnp.NPY_FLOAT64, rows.n_rows)
    cdef bint complete = run(&job, False) == rows.n_rows
    for j in range(n):
        largest += found[j, SQUARES]
    if not rows.checked and not (
        complete and rows.n_rows / limit < largest < limit and sample_weights is None
    ):
        squared_norms(rows)  # which names the row at fault, if there is one
    rows.checked = True
    return totals
