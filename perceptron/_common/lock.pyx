"""A re-entrant lock that compiled code takes in a few nanoseconds."""

import os

from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (
    NOWAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock,
)


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interrupt)

cdef Py_ssize_t forks = 0  # between the first process and this one


def count_fork():
    global forks
    forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=count_fork)


cdef class Lock:
    """No Python code runs between taking it and entering the block, so Ctrl-C cannot leak it."""

    def __cinit__(self):
        self.renew()

    def __dealloc__(self):
        if self.lock:
            PyThread_free_lock(self.lock)

    def __enter__(self):
        self.acquire()

    def __exit__(self, *error):
        self.release()

    cdef int renew(self) except -1:
        cdef PyThread_type_lock lock = PyThread_allocate_lock()
        if not lock:
            raise MemoryError
        self.lock, self.forks = lock, forks

    cdef int acquire(self) except -1:
        cdef unsigned long thread = PyThread_get_thread_ident()
        if self.forks != forks and not self.depth:  # a thread that is gone may just have taken it
            self.renew()
        cdef bint taken = self.depth and self.owner == thread or PyThread_acquire_lock(
            self.lock, NOWAIT_LOCK
        )
        while not taken:
            if self.forks != forks:
                raise RuntimeError(
                    "this process was forked while another thread was using the model, so its "
                    "copy may be incomplete: fork between calls, or load a saved model"
                )
            PyErr_CheckSignals()
            with nogil:
                taken = PyThread_acquire_lock_timed(self.lock, 20000, 0) == 1
        self.owner = thread
        self.depth += 1

    cdef void release(self) noexcept:
        self.depth -= 1
        if not self.depth:
            PyThread_release_lock(self.lock)
