"""Random draws and probabilities that have the same bits on every platform."""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from perceptron._kernels.arithmetic cimport real


cdef inline uint64_t draw(uint64_t seed, uint64_t number) noexcept nogil:
    """The 64 random bits with this number in a SplitMix64 sequence."""
    cdef uint64_t bits = seed + number * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


cdef inline double fraction(uint64_t bits) noexcept nogil:
    """The low 32 bits, as a number from 0 to 1."""
    return (<double> <long long> (bits & 0xFFFFFFFFULL) + 0.5) * (1.0 / 4294967296.0)


cdef inline float exponential(double x) noexcept nogil:
    """exp(x) to six digits, for x from -60 to 60, beyond which it stays level. Also for NaN."""
    cdef float log2 = <float> (1.4426950408889634 * (min(x, 60.0) if x > -60 else -60.0))
    cdef int32_t bits = <int32_t> (log2 + <float> 127.5)  # the nearest power of two's exponent
    cdef float power, r = (log2 - <float> (bits - 127)) * <float> 0.6931471805599453, r2 = r * r
    bits <<= 23
    memcpy(&power, &bits, 4)
    return power * (
        (<float> 1 + r) + r2 * (
            (<float> 0.5 + r * <float> (1.0 / 6))
            + r2 * (<float> (1.0 / 24) + r * <float> (1.0 / 120))
        )
    )


cdef inline double odds_of(
    const real* scores, Py_ssize_t k, double top, float* odds
) noexcept nogil:
    """Write exp(score - top) for each class, and up to seven zeros more. Returns their sum."""
    cdef float[8] sums
    cdef Py_ssize_t c, block
    for c in range(8):
        sums[c] = 0
    for block in range((k + 7) // 8):
        for c in range(8):
            odds[8 * block + c] = exponential(scores[8 * block + c] - top)
    for c in range(k, (k + 7) // 8 * 8):
        odds[c] = 0
    for block in range((k + 7) // 8):
        for c in range(8):
            sums[c] += odds[8 * block + c]
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
