"""Temporary files, which the system removes when the process ends, however it ends."""

import errno
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._common.limits import usable_memory

BYTES_A_ROW = 256  # With less memory than this for each row, a table's columns may not all fit.
MIN_ROWS = 1 << 20
PIECE = 1 << 20


def column_array(n_rows: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array to fill with one column of many. It is mapped from a file if memory is short."""
    if n_rows < MIN_ROWS or n_rows * BYTES_A_ROW < _memory():
        return np.empty(n_rows, dtype)
    size = n_rows * np.dtype(dtype).itemsize
    with with_advice(), temporary_file() as file:
        # A full disk must show now: on writing to the map, it would end the process.
        file.writelines([bytes(PIECE)] * (size // PIECE + 1))
        file.flush()
        return np.frombuffer(mmap.mmap(file.fileno(), size), dtype)


def _memory() -> int:
    """A mapped file counts neither against a container's limit nor against `ulimit -d`."""
    if sys.platform == "win32":
        return usable_memory()
    import resource

    limit = resource.getrlimit(resource.RLIMIT_DATA)[0]
    return usable_memory() if limit == resource.RLIM_INFINITY else min(usable_memory(), limit)


def temporary_file() -> IO[bytes]:
    """Make one attempt. On Windows, `TemporaryFile` tries for hours in an unwritable folder."""
    import tempfile

    path = os.path.join(tempfile.gettempdir(), f"perceptron-{os.urandom(16).hex()}")
    # Windows cannot remove an open file, but has a flag that removes it on closing.
    windows = getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL | windows, 0o600)
    if not windows:
        os.unlink(path)
    return open(descriptor, "w+b")


@contextmanager
def with_advice() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        import tempfile

        advice = f"{error.strerror or error}; set TMPDIR to a folder with room for the rows"
        raise OSError(error.errno or errno.EIO, advice, tempfile.gettempdir()) from None
