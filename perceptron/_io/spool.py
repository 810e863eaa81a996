"""Arrays and tables that grow at their end, and move to disk when they get large.

The system removes a temporary file when the process ends, however it ends.
"""

import mmap
import weakref
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from perceptron._common.scratch import temporary_file, with_advice

IN_MEMORY = 1 << 27  # Bytes of one array. A table, which holds all columns, gets twice that.
STEP = 1 << 20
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
            with with_advice():
                if self._file is None:
                    self._file = temporary_file()
                    weakref.finalize(self, _discard, self._file)
                self._file.writelines(array.ravel().view(np.uint8).data for array in (held, part))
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


def spool_take(values: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    """`values[places]`, mapped from a file if it is large."""
    if values.itemsize * len(places) <= IN_MEMORY or values.dtype.hasobject:
        return values[places]  # type: ignore[no-any-return]
    spool = Spool(values.dtype, to_disk=True)
    for start in range(0, len(places), STEP):
        spool.append(values[places[start : start + STEP]])
    return spool.array()


def spool_table(batches: Iterable[Any], schema: Any, file_size: int = 0) -> Any:
    """Join Arrow record batches into a table, which is mapped from a file if it is large.

    Arrow keeps the memory that it has once used, so a large file goes to disk from its first row.
    """
    import pyarrow as pa

    batches, held, size = iter(batches), [], file_size * (file_size > 2 * IN_MEMORY)
    for batch in batches:
        held.append(batch)
        if (size := size + batch.get_total_buffer_size()) > 2 * IN_MEMORY:
            break
    else:
        return pa.Table.from_batches(held, schema)
    with with_advice():
        file = temporary_file()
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


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # A full disk fails once more on closing.
        file.close()
