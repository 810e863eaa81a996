"""Everything that is printed goes through here, so that text from a file stays text."""

import errno
import os
import re
import sys
from collections.abc import Iterable, Sequence

# Control characters, line separators, marks that reorder text, and lone surrogates.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def write(text: str) -> bool:
    """Send text that is already printable to standard output. False if nobody reads it."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would report the failure again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives EINVAL
            raise
        return False
    return True


def say(*lines: str) -> None:
    write("".join(printable(line) + "\n" for line in lines))


def complain(message: str) -> None:
    print("perceptron: " + printable(message), file=sys.stderr)


def aligned(rows: Iterable[Sequence[object]]) -> list[str]:
    """Lay out a table: names to the left, figures to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in cells
    ]
