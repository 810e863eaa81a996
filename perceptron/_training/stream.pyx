"""`Turn`: a model's lock, with a shortcut past it for learning one everyday row."""

import threading
import time

cimport cython


@cython.final
cdef class Turn:
    """Held while a model's state changes or is read out, so that threads take turns.

    A real lock and the Python around it cost more than learning a row does. So while nobody holds
    the lock, `learn` takes the turn under the GIL alone.
    """

    cdef object lock, engine, names
    cdef dict codes
    cdef Py_ssize_t depth, most_names
    cdef bint learning

    def __cinit__(self):
        self.lock = threading.RLock()

    def __enter__(self):
        self.lock.acquire()
        self.depth += 1
        while self.learning:  # converting the row has let go of the GIL
            time.sleep(0.001)

    def __exit__(self, *error):
        self.depth -= 1
        self.lock.release()

    def open(self, engine, dict codes not None, names=None, Py_ssize_t most_names=0):
        """Let `learn` train this engine: on events, if there are names."""
        self.engine, self.codes, self.names, self.most_names = engine, codes, names, most_names

    def close(self):
        """Make `learn` decline."""
        self.engine = None

    def learn(self, x, label, weight):
        """Learn a row, or return False if that takes more: the lock, a new class, or more room."""
        if self.engine is None or self.depth or self.learning:
            return False
        if type(weight) is not float or not 0 < <double> weight <= 1e6:
            return False
        engine, names = self.engine, self.names
        cdef Py_ssize_t known = 0 if names is None else len(names)
        self.learning = True
        try:
            code = self.codes.get(label)
            if code is None or names is not None and known + len(x) >= self.most_names:
                return False
            engine.learn_one(x if names is None else names.row(x, self.most_names), code, weight)
            return True
        except Exception:
            if names is not None:
                names.truncate(known)
            return False  # the long way round meets the same error, and explains it
        finally:
            self.learning = False
