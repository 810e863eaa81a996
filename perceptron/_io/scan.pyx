"""Turns svmlight lines into arrays of numbers, rounded as `float()` rounds them.

A block ends with a line feed, and every scan stops at one, so no loop checks for the end.
"""

from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport NAN, isfinite, ldexp
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef enum:
    LARGEST_ID = 2147483646  # The width must fit an int32.
    MOST_DIGITS = 19  # What a uint64 always holds.
    EXACT_POWERS = 22  # A double holds 10^22 exactly.
    POWERS = 64

MAX_ID = LARGEST_ID

# 10^q is tens[q] exactly, and leading[POWERS + q] * 2^shifts[POWERS + q] rounded down.
cdef double tens[EXACT_POWERS + 1]
cdef uint64_t leading[2 * POWERS + 1]
cdef int shifts[2 * POWERS + 1]
cdef object q, scaled

tens[:] = [float("1" + "0" * q) for q in range(EXACT_POWERS + 1)]
for q in range(-POWERS, POWERS + 1):
    scaled = (int("1" + "0" * (POWERS + q)) << 512) // int("1" + "0" * POWERS)
    leading[POWERS + q] = scaled >> (scaled.bit_length() - 64)
    shifts[POWERS + q] = scaled.bit_length() - 64 - 512


cdef inline bint is_digit(char c) noexcept nogil:
    return <unsigned char>(c - c'0') < 10


cdef inline const char* skip_blanks(const char* p) noexcept nogil:
    while p[0] == c' ' or p[0] == c'\t':
        p += 1
    return p


cdef inline bint ends_token(char c) noexcept nogil:
    return c == c' ' or c == c'\n' or c == c'\t' or c == c'#'


cdef inline const char* read_digits(const char* p, uint64_t* number) noexcept nogil:
    """Append digits to `number`, which wraps past 19 of them: the caller counts."""
    cdef uint64_t total = number[0]
    while is_digit(p[0]):
        total = 10 * total + <uint64_t>(p[0] - c'0')
        p += 1
    number[0] = total
    return p


cdef inline uint64_t high_product(uint64_t a, uint64_t b) noexcept nogil:
    cdef uint64_t low = 0xFFFFFFFFU
    cdef uint64_t middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32)
    cdef uint64_t carry = ((a & low) * (b >> 32) + (middle & low)) >> 32
    return (a >> 32) * (b >> 32) + (middle >> 32) + carry


cdef double round_product(uint64_t digits, int power) noexcept nogil:
    """Round digits * 10^power from its first 64 bits; NaN if they are too near a tie to tell."""
    cdef int shift = shifts[POWERS + power] + 64, step, i
    for i in range(6):
        step = 32 >> i
        step *= digits >> (64 - step) == 0
        digits <<= step
        shift -= step
    # The true product lies in [top, top + 2), and a double keeps 53 of its 63 or 64 bits.
    cdef uint64_t top = high_product(digits, leading[POWERS + power])
    cdef int spare = 10 + <int>(top >> 63)
    cdef uint64_t half = <uint64_t>1 << (spare - 1)
    cdef uint64_t rest = top & (2 * half - 1)
    if rest == half or rest == half - 1:
        return NAN
    return ldexp(<double><int64_t>((top >> spare) + (rest > half)), shift + spare)


cdef double round_slowly(const char* start, const char* end) noexcept with gil:
    text = start[:end - start]
    return PyOS_string_to_double(text, NULL, NULL)


cdef inline const char* read_number(const char* p, double* out) noexcept nogil:
    """Read a finite decimal number and return its end, or NULL if there is none."""
    cdef bint negative = p[0] == c'-'
    p += negative | (p[0] == c'+')
    cdef const char* start = p
    cdef const char* mark
    cdef uint64_t digits = 0, exponent = 0
    cdef int64_t power = 0
    cdef double value = NAN

    p = read_digits(p, &digits)
    cdef int64_t count = p - start
    if p[0] == c'.':
        mark = p + 1
        p = read_digits(mark, &digits)
        power = mark - p
        count -= power
    if count == 0:
        return NULL
    if count > MOST_DIGITS:
        mark = start
        while mark[0] == c'0' or mark[0] == c'.':
            count -= mark[0] == c'0'
            mark += 1
    if p[0] == c'e' or p[0] == c'E':
        mark = p + 1 + (p[1] == c'-' or p[1] == c'+')
        p = read_digits(mark, &exponent)
        if p == mark:
            return NULL
        if p - mark > 9:
            count = MOST_DIGITS + 1
        else:
            power += -<int64_t>exponent if (mark - 1)[0] == c'-' else <int64_t>exponent

    if count <= MOST_DIGITS and digits >> 53 == 0 and -EXACT_POWERS <= power <= EXACT_POWERS:
        # Both operands are exact, so the one operation rounds correctly.
        value = <double><int64_t>digits
        value = value / tens[-power] if power < 0 else value * tens[power]
    else:
        if count <= MOST_DIGITS and digits and -POWERS <= power <= POWERS:
            value = round_product(digits, <int>power)
        if value != value:
            value = round_slowly(start, p)
        if not isfinite(value):
            return NULL
    out[0] = value * (1 - 2 * negative)
    return p


class BadToken(Exception):
    """Its argument is where in the block the token starts."""


cdef inline const char* read_pair(const char* p, uint64_t* column, double* value) noexcept nogil:
    """Read `id:value` and return its end, or NULL."""
    column[0] = 0
    cdef const char* colon = read_digits(p, column)
    if colon == p or colon[0] != c':' or colon - p > MOST_DIGITS or column[0] > LARGEST_ID:
        return NULL
    p = read_number(colon + 1, value)
    return p if p != NULL and ends_token(p[0]) else NULL


cdef inline const char* read_labels(const char* p, double* labels, int32_t* count) noexcept nogil:
    """Read numbers joined by commas and return their end. If there are none, return `p`."""
    cdef const char* end = read_number(p, labels)
    count[0] = 1
    while end != NULL and end[0] == c',':
        end = read_number(skip_blanks(end + 1), labels + count[0])
        count[0] += 1
    if end != NULL and ends_token(end[0]):
        return end
    count[0] = 0
    return p


def scan_svmlight(bytes block not None):
    """Return the values, ids and labels of some lines, and how many of each are in each row."""
    if not block.endswith(b"\n"):
        raise ValueError("a block must end with a line feed")
    cdef Py_ssize_t size = len(block), n_rows = 0, n_values = 0, n_labels = 0, first
    # A pair takes at least four characters, and a label or a row two.
    all_values, all_ids = np.empty(size // 4 + 1), np.empty(size // 4 + 1, np.int32)
    all_labels, all_counts = np.empty(size // 2 + 1), np.empty((2, size // 2 + 1), np.int32)
    cdef double[::1] values = all_values, labels = all_labels
    cdef int32_t[::1] ids = all_ids, lengths = all_counts[0], label_counts = all_counts[1]
    cdef const char* start = block
    cdef const char* p = start
    cdef const char* end
    cdef uint64_t column = 0
    cdef double value = 0

    with nogil:
        while p < start + size:
            p = skip_blanks(p)
            if not ends_token(p[0]):
                p = skip_blanks(read_labels(p, &labels[n_labels], &label_counts[n_rows]))
                n_labels += label_counts[n_rows]
                if p[0] == c'q' and p[1] == c'i' and p[2] == c'd' and p[3] == c':':
                    while not ends_token(p[0]):
                        p += 1
                    p = skip_blanks(p)
                first = n_values
                while True:
                    end = read_pair(p, &column, &value)
                    if end == NULL:
                        break
                    values[n_values] = value
                    ids[n_values] = <int32_t>column
                    n_values += 1
                    p = skip_blanks(end)
                if not ends_token(p[0]):
                    break
                lengths[n_rows] = <int32_t>(n_values - first)
                n_rows += 1
            while p[0] != c'\n':
                p += 1
            p += 1
    if p < start + size:
        raise BadToken(p - start)
    return (
        all_values[:n_values],
        all_ids[:n_values],
        all_counts[0, :n_rows],
        all_labels[:n_labels].copy(),
        all_counts[1, :n_rows].copy(),
    )
