"""`Stream`: a model that goes on learning, with its lock and its one-row calls."""

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, exp
from libc.string cimport memcpy

from perceptron._common.lock cimport Lock
from perceptron._data.rows cimport one_row
from perceptron._kernels.job cimport State
from perceptron._model.weights cimport Weights

from perceptron._data.labels import label_list
from perceptron._data.matrices import check_names

cnp.import_array()


@cython.final
cdef class Stream(Lock):
    """Whoever trains the model or reads its changing weights holds this, as `with stream:`.

    Python would cost more than one row's arithmetic does, so the everyday calls are compiled.
    """

    cdef readonly object model
    cdef public object names  # the encoder of events, if the rows are events
    cdef public Py_ssize_t max_names  # how many it may hold
    cdef public object reported  # the `suspect` name that the user has been warned of
    cdef readonly object plan  # the settings, unless they have changed since the model last learned
    cdef bint ready  # `learn` may be used
    cdef Weights weights
    cdef list labels
    cdef dict codes
    cdef object feature_names
    cdef bint out_of_order, logits  # its scores less their shift are those of a softmax

    def forget_plan(self):
        """A setting has changed."""
        self.plan, self.ready = None, False

    def keep(self, model, plan=None):
        """Swap a model in, with the plan under which it is ready to learn."""
        with self:
            self.model, self.weights, self.plan = model, model.weights, plan
            self.ready = plan is not None and (
                plan.class_weight is None or plan.rule.margin is None
            )
            self.labels, self.codes = label_list(model.by_score), model.codes
            self.feature_names = model.feature_names
            rule = model.weights.rule
            self.logits = model.calibration is None and rule.margin is None and not rule.multilabel
            self.out_of_order = model.slots is not None

    cpdef row(self, x, Py_ssize_t max_names=0):
        """A user's row, as the weights take it."""
        if self.names is not None:
            return self.names.row(x, max_names)
        if self.feature_names is not None and not (cnp.PyArray_Check(x) or type(x) is tuple):
            check_names(x, self.feature_names)
        return x

    def learn(self, x, label, weight):
        """Learn a row, or return False if that takes more: a new class, more room, a message."""
        if type(weight) is not float or not 0 < <double> weight <= 1e6:
            return False
        self.acquire()
        cdef Py_ssize_t known = 0 if self.names is None else len(self.names)
        try:
            code = self.codes.get(label) if self.ready else None
            if code is None:
                return False
            row = self.row(x, self.max_names)
            if self.names is not None and known < len(self.names) and (
                len(self.names) >= min(self.max_names, self.weights.n_features)
                or self.names.suspect is not self.reported
            ):
                self.names.truncate(known)
                return False
            self.weights.learn_one(row, code, weight)
            return True
        except Exception:
            if self.names is not None:
                self.names.truncate(known)
            return False  # the caller's general path meets the same error, and explains it
        finally:
            self.release()

    @cython.boundscheck(True)
    def label(self, x):
        """One row's label, or None without a model."""
        self.acquire()
        try:
            row = self.row(x)
            if self.model is None:
                return None
            if self.weights.state.rule.multilabel:
                return (self.weights.score_one(row) > 0).astype(np.int64)
            return self.labels[self.weights.best_one(row)]
        finally:
            self.release()

    def scores(self, x):
        """One row's scores, or None without a model."""
        self.acquire()
        try:
            row = self.row(x)
            if self.model is None:
                return None
            found = self.weights.score_one(row)
            return self.model.in_order(found) if self.out_of_order else found
        finally:
            self.release()

    @cython.boundscheck(True)
    def probabilities(self, x, bint by_label):
        """One row's probabilities, as a dict or an array, or None without a model."""
        cdef double[64] stack
        cdef double* chances = stack
        cdef Py_ssize_t c, n
        self.acquire()
        try:
            row = self.row(x)
            if self.model is None:
                return None
            if not self.logits:
                found = self.model.head.probabilities(np.array([self.scores(x)]))[0]
                return dict(zip(self.model.classes.tolist(), found.tolist())) if by_label else found
            n = self.weights.n_classes
            if n > 64 or not by_label:
                found = cnp.PyArray_EMPTY(1, <cnp.npy_intp*> &n, cnp.NPY_FLOAT64, 0)
                chances = <double*> cnp.PyArray_DATA(found)
            self.weights.score_into(one_row(row, self.weights.n_features), chances, NULL)
            softmax(&self.weights.state, chances, n)
            if by_label:
                return {self.labels[c]: chances[c] for c in range(n)}
            return self.model.in_order(found) if self.out_of_order else found
        finally:
            self.release()


cdef void softmax(const State* state, double* out, Py_ssize_t n_classes) noexcept:
    """Turn the scores at the start of `out`, which have the weights' type, into probabilities."""
    cdef Py_ssize_t c
    cdef float narrow
    cdef double top = -INFINITY, total = 0
    for c in reversed(range(state.n_scores)):
        memcpy(&narrow, <char*> out + 4 * c, 4)
        out[c] = (narrow if state.single else out[c]) - state.shift[c]
    if n_classes == 2:
        out[0], out[1] = 0, out[0]
    for c in range(n_classes):
        top = max(top, out[c])
    for c in range(n_classes):
        out[c] = exp(out[c] - top)
        total += out[c]
    for c in range(n_classes):
        out[c] /= total
