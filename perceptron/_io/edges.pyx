"""Finds the edges of lines, quoted cells and strings in bytes. Parses nothing."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memchr, memcpy


cdef inline const char* find(const char* p, const char* end, char wanted) noexcept nogil:
    """Return the first `wanted` from `p` on, or `end`."""
    cdef const char* found = <const char*>memchr(p, wanted, end - p)
    return end if found == NULL else found


cdef inline char previous(const char* p) noexcept nogil:
    return (p - 1)[0]


def count_lines(bytes block not None):
    """Count line feeds, several times as fast as `bytes.count`."""
    cdef Py_ssize_t size = len(block), i, start, total = 0
    cdef const char* p = block
    cdef unsigned char count
    with nogil:
        for start in range(0, size, 192):
            count = 0
            for i in range(start, min(start + 192, size)):
                count += p[i] == c'\n'
            total += count
    return total


def without_returns(bytes block not None):
    """Drop each carriage return before a line feed, and turn any other into a space."""
    cdef bytes result = PyBytes_FromStringAndSize(NULL, len(block))
    cdef const char* p = block
    cdef const char* end = p + len(block)
    cdef const char* found
    cdef char* out = result
    cdef Py_ssize_t size = 0
    with nogil:
        while p < end:
            found = find(p, end, c'\r')
            memcpy(out + size, p, found - p)
            size += found - p
            if found == end:
                break
            p = found + 1
            if p[0] != c'\n':  # bytes end with a NUL, so p[0] can be read
                out[size] = c' '
                size += 1
    return result[:size]


cdef inline const char* closing_quote(
    const char* opening, const char* end, char escape
) noexcept nogil:
    """Return the quote that ends a cell, or `end`."""
    cdef const char* p = opening + 1
    while p < end:
        if not escape:
            p = find(p, end, opening[0])
            if p == end:
                break
        if p[0] == opening[0] and p[1] != opening[0]:
            return p
        p += 1 + (p[0] == opening[0] or p[0] == escape)
    return end


def whole_rows(bytes block not None, char delimiter, char quote, char escape):
    """Follow the quotes of delimited lines. An `escape` of 0 is none.

    Returns where the last whole row ends, whether every quoted cell has its quotes right
    beside the delimiters, and the start and end of each cell that holds a line break.
    """
    cdef const char* start = block
    cdef const char* end = start + len(block)
    cdef const char* p = start
    cdef const char* row = start  # The start of the last row that has a line break in a cell.
    cdef const char* outside = start  # The end of that cell.
    cdef const char* before
    cdef const char* closing
    cdef bint regular = True
    cdef list spans = []
    with nogil:
        while True:
            p = before = find(p, end, quote)
            if p == end:
                row = end
                break
            while before > start and previous(before) == c' ' and delimiter != c' ':
                before -= 1
            if before > start and previous(before) != delimiter and previous(before) != c'\n':
                p += 1  # Inside a cell, a quote is plain text.
                continue
            regular &= before == p
            closing = closing_quote(p, end, escape)
            if closing == end or find(p, closing, c'\n') < closing:
                while before > outside and previous(before) != c'\n':
                    before -= 1
                row = before if before > outside else row
                if closing == end:
                    break
                outside = closing
                with gil:
                    spans.append((p - start, closing - start))
            p = closing + 1
            regular &= p[0] == delimiter or p[0] == c'\n'
    return row - start, regular, spans


def is_trimmed(const int32_t[::1] offsets not None, const uint8_t[::1] data not None):
    """Tell whether each of Arrow's strings surely starts and ends with no kind of space."""
    cdef Py_ssize_t i, first, last
    cdef bint doubtful = False
    with nogil:
        for i in range(offsets.shape[0] - 1):
            first, last = offsets[i], offsets[i + 1] - 1
            if 0 <= first <= last < data.shape[0]:
                doubtful |= (<uint8_t>(data[first] - 33) > 93) | (<uint8_t>(data[last] - 33) > 93)
    return not doubtful
