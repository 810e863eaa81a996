"""Turns blocks of text into arrays of numbers, rounded as `float()` rounds them.

A block ends with a line feed, and every scan stops at one, so no loop checks for the end.
"""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.math cimport NAN, isfinite, ldexp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memchr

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
    text = start[:end - start].replace(b",", b".")
    return PyOS_string_to_double(text, NULL, NULL)


cdef inline const char* read_number(const char* p, char point, double* out) noexcept nogil:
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
    if p[0] == point:
        mark = p + 1
        p = read_digits(mark, &digits)
        power = mark - p
        count -= power
    if count == 0:
        return NULL
    if count > MOST_DIGITS:
        mark = start
        while mark[0] == c'0' or mark[0] == point:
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


cdef const char* open_block(str block, Py_ssize_t* size) except NULL:
    if not block.endswith("\n"):
        raise ValueError("a block must end with a line feed")
    return PyUnicode_AsUTF8AndSize(block, size)


def count_lines(str block):
    """Count line feeds, several times as fast as `str.count`."""
    cdef Py_ssize_t size, i, start, total = 0
    cdef const char* p = PyUnicode_AsUTF8AndSize(block, &size)
    cdef unsigned char count
    for start in range(0, size, 192):
        count = 0
        for i in range(start, min(start + 192, size)):
            count += p[i] == c'\n'
        total += count
    return total


def scan_number(str cell not None, str point not None):
    """Return the number that a cell holds, or NaN."""
    cdef Py_ssize_t size
    cdef double value = NAN
    cdef const char* p = PyUnicode_AsUTF8AndSize(cell, &size)
    return value if read_number(p, ord(point), &value) == p + size else NAN


class BadToken(Exception):
    """Its argument is where the token starts, in the block's UTF-8."""


cdef inline const char* read_pair(const char* p, uint64_t* column, double* value) noexcept nogil:
    """Read `id:value` and return its end, or NULL."""
    column[0] = 0
    cdef const char* colon = read_digits(p, column)
    if colon == p or colon[0] != c':' or colon - p > MOST_DIGITS or column[0] > LARGEST_ID:
        return NULL
    p = read_number(colon + 1, c'.', value)
    return p if p != NULL and ends_token(p[0]) else NULL


def scan_svmlight(str block not None, uint64_t n_features, bint need_labels):
    """Return the values, ids, row lengths and labels (NaN for none) of svmlight lines."""
    cdef Py_ssize_t size, n_rows = 0, n_values = 0, first
    cdef const char* start = open_block(block, &size)
    cdef Py_ssize_t n_lines = count_lines(block)
    # A pair takes at least four characters.
    all_values, all_ids = np.empty(size // 4 + 1), np.empty(size // 4 + 1, np.int32)
    all_lengths, all_labels = np.empty(n_lines, np.int32), np.empty(n_lines)
    cdef double[::1] values = all_values, labels = all_labels
    cdef int32_t[::1] ids = all_ids, lengths = all_lengths
    cdef const char* p = start
    cdef const char* end = start
    cdef uint64_t column = 0
    cdef double value = 0

    with nogil:
        while p < start + size:
            p = skip_blanks(p)
            if not ends_token(p[0]):
                end = read_number(p, c'.', &value)
                if end != NULL and ends_token(end[0]):
                    labels[n_rows] = value
                    p = skip_blanks(end)
                elif need_labels:
                    break
                else:
                    labels[n_rows] = NAN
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
                    n_values += column < n_features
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
    return all_values[:n_values], all_ids[:n_values], all_lengths[:n_rows], all_labels[:n_rows]


cdef enum:
    STRING_CELL = -1
    UNUSED_CELL = -2
    EMPTY_CELL = -3

STRING, UNUSED, EMPTY = STRING_CELL, UNUSED_CELL, EMPTY_CELL


cdef const char* end_of_cell(const char* p, const char* end, char stop, bint quoted) noexcept nogil:
    """Find `stop` before the line's `end`. Within quotes, a doubled one does not count."""
    while True:
        p = <const char*>memchr(p, stop, end - p)
        if p == NULL:
            return end
        if not (quoted and p[1] == stop):
            return p
        p += 2


def scan_table(str block not None, const int32_t[::1] roles, bytes marks not None):
    """Return the numbers and strings of a block, or None unless each line is one regular row.

    `roles` has, for each cell, its column in the result or STRING, UNUSED or EMPTY.
    `marks` are the delimiter, the decimal mark and, if there is one, the quote.
    This is the short cut past `csv`, which takes whatever is declined here and names any fault.
    """
    if len(marks) not in (2, 3) or b"\n" in marks:
        return None
    cdef char delimiter = marks[0], point = marks[1], quote = marks[2] if len(marks) == 3 else 0
    cdef Py_ssize_t size, row, cell, width = roles.shape[0], n_rows = count_lines(block)
    cdef const char* p = open_block(block, &size)
    if n_rows * width > size:
        return None
    matrix, strings = np.empty((n_rows, max(0, np.max(roles) + 1))), []
    cdef double[:, ::1] numbers = matrix
    cdef const char* last = p + size
    cdef const char* start
    cdef const char* end
    cdef bint quoted
    single, doubled = chr(quote), 2 * chr(quote)

    for row in range(n_rows):
        end = <const char*>memchr(p, c'\n', last - p)
        for cell in range(width):
            while p[0] == c' ':
                p += 1
            quoted = quote != 0 and p[0] == quote
            p += quoted
            if roles[cell] >= 0:
                p = read_number(p, point, &numbers[row, roles[cell]])
                if p == NULL:
                    return None
            else:
                start = p
                p = end_of_cell(p, end, quote if quoted else delimiter, quoted)
                if roles[cell] == STRING_CELL:
                    string = PyUnicode_DecodeUTF8(start, p - start, NULL).strip()
                    strings.append(string.replace(doubled, single) if quoted else string)
                elif roles[cell] == EMPTY_CELL and p != start:
                    return None
            if quoted and p[0] != quote:
                return None
            p += quoted
            while p[0] == c' ' and not quoted:
                p += 1
            if p[0] != (delimiter if cell + 1 < width else c'\n'):
                return None
            p += 1
    return matrix, strings
