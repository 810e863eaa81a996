"""Everything that is printed goes through here, so that text from a file stays text."""

import errno
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

# Control characters, line separators, marks that reorder text, and lone surrogates.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MAX_WIDTH = 60  # A longer cell does not widen its column.


def printable(text: object) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def escaped(value: object) -> str:
    """A label or a cell. Backslashes are doubled, so that no two values print alike."""
    return printable(str(value).replace("\\", "\\\\"))


def write(text: str) -> bool:
    """Send text that is already printable to standard output. False if nobody reads it."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        _silence(sys.stdout)
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives EINVAL
            raise
        return False
    return True


def say(*lines: str) -> None:
    write("".join(printable(line) + "\n" for line in lines))


def complain(message: str) -> None:
    try:
        print("perceptron: " + printable(message), file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)


def _silence(stream: TextIO) -> None:
    """Python flushes once more as it exits, and would report the failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def aligned(rows: Iterable[Sequence[object]], n_left: int = 1) -> list[str]:
    """Lay out a table: `n_left` columns of names to the left, and figures to the right."""
    cells = [[escaped(cell) for cell in row] for row in rows]
    widths = [min(MAX_WIDTH, max(map(len, column))) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place < n_left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
