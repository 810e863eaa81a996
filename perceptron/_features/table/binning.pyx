"""Chooses a column's bins, and gives each cell the code of its bin. Code 0 is a gap."""

import numpy as np

from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, fabs, floor, log10, pow
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef fused code:
    uint8_t
    uint16_t
    uint32_t

cdef enum:
    LANES = 8  # searches run side by side, so that none waits for its own loads
    TIE_SHARE = 8  # a tied value weighs no more than an eighth of its column


def count_values(const double[::1] ordered):
    """The distinct values of a sorted array, without NaN; their counts; and if all are whole."""
    values, counts = np.empty(len(ordered)), np.empty(len(ordered))
    cdef double[::1] value = values, count = counts
    cdef Py_ssize_t i, n = 0, start = 0, stop = ordered.shape[0]
    cdef bint whole = True
    with nogil:
        while stop and ordered[stop - 1] != ordered[stop - 1]:
            stop -= 1
        for i in range(stop):  # without a branch, as runs end at random
            value[n], count[n] = ordered[i], i + 1
            n += i + 1 == stop or ordered[i + 1] != ordered[i]
        for i in range(n):
            count[i], start = count[i] - start, <Py_ssize_t> count[i]
            whole = whole and floor(value[i]) == value[i]
    return values[:n], counts[:n], whole


def choose_bins(const double[::1] values, const double[::1] counts, bint whole, Py_ssize_t n_bins):
    """Cut distinct values into about `n_bins` runs of equal weight.

    Returns the edges between the bins, and each bin's rank: the share of the weight that lies
    below its middle.
    """
    edges, ranks = np.empty(2 * n_bins + 1), np.empty(2 * n_bins + 1)
    cdef double[::1] edge = edges, rank = ranks
    cdef Py_ssize_t i, _, found = 0, first = 0, n = min(values.shape[0], counts.shape[0])
    cdef double weight, total = 0, below = 0, held = 0, cap = INFINITY
    with nogil:
        for _ in range(6):  # capping lowers the total, and so the cap
            cap = max(total / TIE_SHARE, 1.0) if total else INFINITY
            weight, total = total, 0
            for i in range(n):
                total += min(counts[i], cap)
            if total == weight:
                break
        for i in range(n):
            weight = min(counts[i], cap)
            if held and found < 2 * n_bins and (n <= n_bins or held + weight / 2 > total / n_bins):
                # The edge may lie a little early in a bin of many values, to be rounder.
                edge[found] = round_between(values[i - 1 - (i - first) // 3], values[i], whole)
                rank[found] = (below + held / 2) / total
                found, first, below, held = found + 1, i, below + held, 0
            held += weight
        rank[found] = (below + held / 2) / max(total, 1.0)
    return edges[:found].copy(), ranks[:found + 1].copy()


cdef double round_between(double low, double high, bint whole) noexcept nogil:
    """The roundest number in the middle half of a range, or else its high end."""
    if low == -INFINITY or high == INFINITY:
        return INFINITY if high == INFINITY else -DBL_MAX
    cdef double middle = low / 2 + high / 2, reach = high / 4 - low / 4, power, edge
    cdef int fewer, digits = <int> floor(log10(max(reach, 1e-300))) + 2
    for fewer in range(3):
        power = pow(10, abs(digits - fewer))
        if digits >= fewer:
            edge = floor(middle / power + 0.5) * power
        else:
            edge = high if whole else floor(middle * power + 0.5) / power
        if fabs(edge - middle) <= reach and low < edge <= high:
            return edge
    return high


def find_codes(const double[::1] cells, const double[::1] edges, bint exact, code[::1] out):
    """Write 1 more than the number of edges that each cell reaches.

    If `exact`, write instead 1 more than the place of the edge that it equals, or else the code
    after the last of those.
    """
    cdef Py_ssize_t block, i, width, half, left, n = edges.shape[0], n_cells = cells.shape[0]
    cdef Py_ssize_t[LANES] at
    cdef double[LANES] x
    if out.shape[0] != n_cells or not n:
        raise ValueError("there must be an edge, and a code for each cell")
    with nogil:
        for block in range((n_cells + LANES - 1) // LANES):
            for i in range(LANES):
                at[i], x[i] = 0, cells[min(block * LANES + i, n_cells - 1)]
            left = n
            while left > 1:
                half = left >> 1
                for i in range(LANES):
                    at[i] += half & -<Py_ssize_t> (x[i] >= edges[at[i] + half])
                left -= half
            width = min(<Py_ssize_t> LANES, n_cells - block * LANES)
            for i in range(width):
                if exact:
                    at[i] += (n - at[i]) * (x[i] != edges[at[i]])
                else:
                    at[i] += x[i] >= edges[at[i]]
                out[block * LANES + i] = <code> ((at[i] + 1) * (x[i] == x[i]))


def merge_bins(const double[::1] ranks, Py_ssize_t n_levels, double shift):
    """Each code's level on a grid of about `n_levels`, moved along by `shift` of one level."""
    levels = np.zeros(ranks.shape[0] + 1, np.uint32)
    cdef uint32_t[::1] level = levels
    cdef Py_ssize_t i
    for i in range(ranks.shape[0]):
        level[i + 1] = level[i] + (
            i == 0
            or ranks.shape[0] <= n_levels
            or floor(ranks[i] * n_levels + shift) != floor(ranks[i - 1] * n_levels + shift)
        )
    return levels


cpdef enum:  # parts of a date
    WEEKDAY = 1  # 0 is Monday
    MINUTE = 2  # of the day
    MONTH = 3  # 0 is January


cpdef double date_part(double seconds, int part) noexcept nogil:
    """One part of a time given in seconds since 1970."""
    if not fabs(seconds) < 1e18:
        return NAN
    cdef int64_t days = <int64_t> floor(seconds / 86400), day, year
    if part == WEEKDAY:
        return (days % 7 + 10) % 7
    if part == MINUTE:
        return floor((seconds - 86400.0 * days) / 60)
    # The calendar repeats every 146,097 days. Counted from 1 March 2000, leap days come last.
    day = ((days - 11017) % 146097 + 146097) % 146097
    day -= 36524 * min(day // 36524, 3)
    day %= 1461
    year = min(day // 365, 3)
    return ((5 * (day - 365 * year) + 2) // 153 + 2) % 12


def date_parts(const double[::1] seconds, int part):
    """`date_part` of each."""
    parts = np.empty(seconds.shape[0])
    cdef double[::1] out = parts
    cdef Py_ssize_t i
    with nogil:
        for i in range(seconds.shape[0]):
            out[i] = date_part(seconds[i], part)
    return parts


def add_marks(const code[::1] codes, uint64_t factor, uint64_t[::1] marks):
    """Add a multiple of each row's code to its mark, a hash that wraps around."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(min(codes.shape[0], marks.shape[0])):
            marks[i] += factor * codes[i]
