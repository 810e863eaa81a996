"""Arrays and tables that grow at their end, and move to disk when they get large.

The system removes a temporary file when the process ends, however it ends.
"""

import errno
import mmap
import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

IN_MEMORY = 1 << 27  # Bytes of one array. A table, which holds all columns, gets twice that.
MAX_LEAP = 64  # How many times its size an array may reserve, whatever the guess.


class Spool:
    """With `to_disk`, an array of over IN_MEMORY bytes ends up as a read-only memory map."""

    def __init__(self, dtype: DTypeLike, to_disk: bool) -> None:
        self._to_disk = to_disk
        self._memory, self._size = np.empty(0, dtype), 0
        self._file: IO[bytes] | None = None

    def append(self, part: NDArray[Any], growth: float = 2) -> None:
        """`growth` guesses the final size over the size so far. Unused room costs nothing."""
        held, end = self._memory[: self._size], self._size + part.size
        if self._file or (self._to_disk and end * held.itemsize > IN_MEMORY):
            with _advice():
                if self._file is None:
                    self._file = _temporary_file()
                    weakref.finalize(self, _discard, self._file)
                self._file.writelines([held.data, part.ravel().data])
                self._file.flush()
            self._memory, self._size = np.empty(0, held.dtype), 0
            return
        if end > len(self._memory):
            room = max(int(end * min(growth, MAX_LEAP)), end, 2 * self._size)
            room = min(room, IN_MEMORY // held.itemsize) if self._to_disk else room
            self._memory = np.empty(room, held.dtype)
            self._memory[: self._size] = held
        self._memory[self._size : end] = part.ravel()
        self._size = end

    def array(self) -> NDArray[Any]:
        if self._file is None:
            self._memory.resize(self._size, refcheck=False)  # no view of it has been handed out
            return self._memory
        return np.frombuffer(_mapped(self._file), self._memory.dtype)


def spool_table(batches: Iterable[Any], schema: Any) -> Any:
    """Join Arrow record batches into a table, which is mapped from a file if it is large."""
    import pyarrow as pa

    batches, held, size = iter(batches), [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.get_total_buffer_size()) > 2 * IN_MEMORY:
            break
    else:
        return pa.Table.from_batches(held, schema)
    with _advice():
        file = _temporary_file()
        try:
            with pa.ipc.new_stream(file, schema) as writer:
                held.reverse()
                for batch in chain((held.pop() for _ in range(len(held))), batches):
                    writer.write_batch(batch)
            file.flush()
            return pa.ipc.open_stream(pa.py_buffer(_mapped(file))).read_all()
        finally:
            _discard(file)


def _mapped(file: IO[bytes]) -> mmap.mmap:
    """The map has a handle of its own, so on every system it outlives `file`."""
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _temporary_file() -> IO[bytes]:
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
def _advice() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        import tempfile

        advice = f"{error.strerror or error}; set TMPDIR to a folder with room for the rows"
        raise OSError(error.errno or errno.EIO, advice, tempfile.gettempdir()) from None


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # A full disk fails once more on closing.
        file.close()
