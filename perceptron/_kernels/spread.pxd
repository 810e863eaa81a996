"""The rules of column scaling, which `fit` and streams share. Sizes here are squared."""

from libc.float cimport DBL_EPSILON, FLT_EPSILON


cdef inline bint is_centred(double non_zeros, double n_rows) noexcept nogil:
    """Centring makes a column dense, and matters only to one that is seldom zero."""
    return non_zeros >= 0.9 * n_rows and non_zeros > 0


cdef inline double resolved(double variance, double centre, bint single) noexcept nogil:
    """A spread near the rounding of the values is noise, and scores could not resolve it."""
    cdef double finest = 1000 * (FLT_EPSILON if single else DBL_EPSILON) * centre
    return max(variance, finest * finest)


cdef inline double factor_for(
    double variance, double unit, double band, bint single
) noexcept nogil:
    """The factor that brings a column's spread within `band` times the unit, and no further."""
    cdef double wanted = min(max(variance, unit / (band * band)), unit * band * band)
    cdef double limit = 1e30 if single else 1e250
    return max(min(wanted / max(variance, 1e-300), limit), 1 / limit)
