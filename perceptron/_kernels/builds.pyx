"""Chooses the build of the kernels that suits this CPU, and runs jobs on it."""

import os
from importlib import import_module

from cpython.pycapsule cimport PyCapsule_GetPointer

from perceptron._kernels.job cimport OUT_OF_MEMORY, Job, Kernel


cdef extern from "_kernels/cpu.h":
    bint cpu_has_avx2()
    bint cpu_has_avx512()


cdef Kernel kernel
cdef str current


def available():
    """The builds that this CPU can run, slowest first."""
    return ["baseline"] + ["avx2"] * (cpu_has_avx2() != 0) + ["avx512"] * (cpu_has_avx512() != 0)


def active():
    """The build in use."""
    return current


def use(str name):
    """Switch to a build. All builds give the same bits."""
    global kernel, current
    if name not in available():
        raise ValueError(
            f"this CPU cannot run {name!r} kernels: "
            f"set PERCEPTRON_ISA to {' or '.join(available())}, or unset it"
        )
    module = import_module("perceptron." + ("_core" if name == "baseline" else f"_kernels.{name}"))
    kernel = <Kernel> PyCapsule_GetPointer(module.KERNEL, b"perceptron.kernel")
    current = name


cdef Py_ssize_t run(const Job* job, bint brief) except -1:
    """A brief job keeps the GIL, which would cost more to hand over than the work does."""
    if brief:
        return run_without_gil(job)
    with nogil:
        return run_without_gil(job)


cdef Py_ssize_t run_without_gil(const Job* job) except -1 nogil:
    cdef Py_ssize_t result = kernel(job)
    if result == OUT_OF_MEMORY:
        with gil:
            raise MemoryError("no memory left for one row's working space")
    return result


use(os.environ.get("PERCEPTRON_ISA") or available().pop())
