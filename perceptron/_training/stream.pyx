"""`Stream`: a model that goes on learning, with its lock and its one-row calls."""

cimport cython
cimport numpy as cnp

from perceptron._common.lock cimport Lock
from perceptron._model.weights cimport Weights

from perceptron._data.matrices import check_names

cnp.import_array()


@cython.final
cdef class Stream(Lock):
    """Whoever trains the model or reads its changing weights holds this, as `with stream:`.

    Python would cost more than one row's arithmetic does, so the everyday calls are compiled.
    """

    cdef readonly object model
    cdef public object names  # the encoder of events, if the rows are events
    cdef public Py_ssize_t max_names  # how many it may hold before the weights need more room
    cdef public bint ready  # no setting has changed since the model last learned
    cdef Weights weights
    cdef list labels
    cdef dict codes
    cdef object feature_names

    def keep(self, model):
        """Swap a model in."""
        with self:
            self.model, self.weights, self.ready = model, model.weights, False
            self.labels, self.codes = model.labels, model.codes
            self.feature_names = model.feature_names

    cpdef row(self, x, Py_ssize_t max_names=0):
        """A user's row, as the weights take it."""
        if self.names is not None:
            return self.names.row(x, max_names)
        if self.feature_names is not None and not (cnp.PyArray_Check(x) or type(x) is tuple):
            check_names(x, self.feature_names)
        return x

    def learn(self, x, label, weight):
        """Learn a row, or return False if that takes more: a new class, more room, an error."""
        if type(weight) is not float or not 0 < <double> weight <= 1e6:
            return False
        self.acquire()
        cdef Py_ssize_t known = 0 if self.names is None else len(self.names)
        try:
            code = self.codes.get(label) if self.ready else None
            if code is None or self.names is not None and known + len(x) >= self.max_names:
                return False
            self.weights.learn_one(self.row(x, self.max_names), code, weight)
            return True
        except Exception:
            if self.names is not None:
                self.names.truncate(known)
            return False  # the caller's general path meets the same error, and explains it
        finally:
            self.release()

    def label(self, x):
        """One row's label, or None without a model."""
        self.acquire()
        try:
            row = self.row(x)
            return None if self.model is None else self.labels[self.weights.best_one(row)]
        finally:
            self.release()

    def scores(self, x):
        """One row's scores, or None without a model."""
        self.acquire()
        try:
            row = self.row(x)
            return None if self.model is None else self.weights.score_one(row)
        finally:
            self.release()
