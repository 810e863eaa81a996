"""What the parts of _core.pyx use."""

from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, fabs, ilogb, ldexp, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, memset

cdef extern from "_kernels/inline.h":
    pass

from perceptron._kernels.arithmetic cimport (
    TILE, Dense, best_class, column, copy_rows, dot, dot_by_column, dots, dots_of_four, fetch,
    first_with, highest, index, locate, locate_checked, prefetch, real, rises, scatter, value,
    visited,
)
from perceptron._kernels.chance cimport draw, exponential, fraction, odds_of
from perceptron._kernels.clock cimport average, settled, tick
from perceptron._kernels.job cimport (
    COUNT, CSR32, DENSE, HIGHEST, LOWEST, MEASURE, N_TOTALS, OUT_OF_MEMORY, OUTLIER, SCORE,
    SETTLE, SLACK, SQUARES, TALLY, TOTAL, TRAIN, Job, Matrix, Moments, State, totals_apart,
)
from perceptron._kernels.merge cimport Merged, add, begin, release
from perceptron._kernels.spread cimport factor_for, is_centred, resolved
