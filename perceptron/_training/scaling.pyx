"""Chooses each column's centre and factor from its totals. No data is copied.

Columns that are seldom zero are centred. A column's spread is then the root mean square of its
non-zero values, and it is scaled as far as brings that within a band around the median spread. So
sparse data stays sparse, and both layouts give the same model.
"""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from perceptron._kernels.job cimport COUNT, HIGHEST, LOWEST, SQUARES, TOTAL
from perceptron._kernels.spread cimport factor_for, is_centred, resolved

from perceptron._model.rule import Scaling

cdef enum:
    MAX_PASSES = 4
    MEDIAN_BITS = 49  # of a squared spread, left out in finding the median: it is within 6%

cdef enum:  # where a `Column` is written over its totals, which saves a second table
    CENTRE = TOTAL
    VARIANCE = SQUARES
    WILD = HIGHEST


cdef struct Column:
    double centre
    double variance  # of a typical value about the centre
    double count  # of the values that it covers
    double wild  # the squared distance from the centre beyond which a value is wild
    bint settled  # no wild value, and no rounding, has a say in these


cdef inline Column describe(
    const double* totals, double origin, double zeros, bint centred
) noexcept:
    """From the totals of the non-zero values less `origin`, and of so many zeros."""
    cdef Column own
    own.count = totals[COUNT] + zeros
    cdef double n = max(own.count, 1.0)
    cdef double mean = (totals[TOTAL] - zeros * origin) / n if centred else 0
    cdef double squares = (totals[SQUARES] + zeros * origin * origin) / n
    cdef double far = max(totals[HIGHEST] - mean, mean - totals[LOWEST])
    own.centre, own.variance = origin + mean, max(squares - mean * mean, 0.0)
    if centred and totals[LOWEST] == totals[HIGHEST] and not zeros:
        return Column(origin + totals[LOWEST], 0, own.count, INFINITY, True)
    if own.count <= 16:  # too few for any to stand out
        own.wild, own.settled = INFINITY, own.variance > 1e-6 * squares or not squares
        return own
    own.wild = (16 + sqrt(own.count)) * own.variance
    own.settled = max(far * far, own.centre * own.centre if zeros else 0) <= own.wild
    if own.variance < 1e-6 * squares:
        own.wild, own.settled = INFINITY, False
    return own


def choose_scaling(tally, double n_rows, double band, bint centre, dtype):
    """The scaling or None, the unit that it scales towards, and the mean squared norm under it.

    `tally(bounds)` gives the `column_totals` of `n_rows` rows, which may lie on other machines.
    One call is enough, unless a column has wild values or a spread that is tiny beside its mean.
    """
    # Totals that have crossed a network may be read-only or misaligned.
    cdef double[:, ::1] table = np.require(tally(None), requirements="CWA")
    cdef Py_ssize_t[::1] used = used_columns(table)
    cdef Py_ssize_t i, j
    measure_columns(table, used, tally, n_rows, centre)
    cdef bint single = dtype == np.float32, equal = True
    cdef double factor, scale = 0, crowd = 0  # a quarter of the centred columns' worth of norm
    centred, centres = [], []
    for i in range(used.shape[0]):
        j = used[i]
        if table[j, CENTRE] and table[j, VARIANCE]:
            table[j, VARIANCE] = resolved(table[j, VARIANCE], table[j, CENTRE], single)
        if table[j, CENTRE]:
            centred.append(j)
            centres.append(table[j, CENTRE])
    cdef double unit = median_variance(table, used) if band > 1 else 1
    for j in centred if band > 1 else ():
        factor = factor_for(table[j, VARIANCE], unit, band, single)
        crowd += factor * table[j, VARIANCE] / (4 * unit)
    factors = np.ones(table.shape[0])
    cdef double[::1] out = factors
    for i in range(used.shape[0]):
        j = used[i]
        factor = factor_for(table[j, VARIANCE], unit, band, single) if table[j, VARIANCE] else 1
        if crowd > 1 and table[j, VARIANCE]:  # or a rare column would get too little of each step
            factor *= min(sqrt(n_rows / table[j, COUNT]), crowd)
        out[j], equal = factor, equal and factor == 1
        scale += factor * table[j, VARIANCE] * table[j, COUNT] / n_rows
    if equal and not centred:
        return None, unit, scale
    factors = None if equal else factors.astype(dtype, copy=False)
    return Scaling(factors, np.array(centred, np.int64), np.array(centres, float)), unit, scale


cdef Py_ssize_t[::1] used_columns(const double[:, ::1] table):
    """Those with a value, which in hashed data are few."""
    cdef Py_ssize_t[::1] used = np.empty(table.shape[0] + 1, np.intp)
    cdef Py_ssize_t j, n_used = 0
    for j in range(table.shape[0]):
        used[n_used] = j
        n_used += table[j, COUNT] != 0
    return used[:n_used]


cdef measure_columns(double[:, ::1] first, Py_ssize_t[::1] used, tally, double n_rows, bint centre):
    """Overwrite the first totals with each column's count, centre and variance."""
    cdef const double[:, ::1] again
    cdef double[:, ::1] bounds
    cdef Column own
    cdef Py_ssize_t i, j, _pass
    cdef double zeros
    cdef bint centred
    cdef dict unsettled = {}  # each such column's zeros, or -1 if it is not centred
    for i in range(used.shape[0]):
        j = used[i]
        centred = centre and is_centred(first[j, COUNT], n_rows)
        zeros = n_rows - first[j, COUNT] if centred else 0
        own = describe(&first[j, 0], 0, zeros, centred)
        note(&first[j, 0], own)
        if not own.settled:
            unsettled[j] = zeros if centred else -1
    for _pass in range(1, MAX_PASSES):
        if not unsettled:
            break
        bounds = np.zeros((first.shape[0], 2))
        for j in unsettled:
            bounds[j, 0], bounds[j, 1] = first[j, CENTRE], first[j, WILD]
        again = np.require(tally(np.asarray(bounds)), requirements="CA")
        for j, zeros in list(unsettled.items()):
            centred = zeros >= 0
            if not centred or bounds[j, 0] * bounds[j, 0] > bounds[j, 1]:
                zeros = 0
            own = describe(&again[j, 0], bounds[j, 0], zeros, centred)
            if own.variance:  # or else the wild values are all that the column has to say
                note(&first[j, 0], own)
            if own.settled or not own.variance:
                del unsettled[j]


cdef inline void note(double* totals, Column own) noexcept:
    totals[COUNT], totals[CENTRE], totals[VARIANCE] = own.count, own.centre, own.variance
    totals[WILD] = own.wild


cdef double median_variance(const double[:, ::1] table, Py_ssize_t[::1] used) except -1:
    """Weighted by the counts, and rounded down: a histogram of the leading bits finds it."""
    cdef double[::1] counts = np.zeros(1 << (63 - MEDIAN_BITS))
    cdef double half = 0, median
    cdef uint64_t bits, lowest = len(counts)
    cdef Py_ssize_t i, j
    for i in range(used.shape[0]):
        j = used[i]
        if table[j, VARIANCE] > 0:
            memcpy(&bits, &table[j, VARIANCE], 8)
            counts[bits >> MEDIAN_BITS] += table[j, COUNT]
            half += table[j, COUNT] / 2
            lowest = min(lowest, bits >> MEDIAN_BITS)
    if not half:
        return 1
    while half > counts[lowest]:
        half -= counts[lowest]
        lowest += 1
    bits = lowest << MEDIAN_BITS
    memcpy(&median, &bits, 8)
    return median or 1
