"""An array that grows at its end, and moves to disk when it gets large."""

import mmap
import weakref
from contextlib import suppress
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

IN_MEMORY = 1 << 27


class Spool:
    """With `to_disk`, an array of over IN_MEMORY bytes ends up as a read-only memory map.

    The system removes its temporary file when the process ends, however it ends.
    `n_parts` is a guess: room that is never used costs nothing, but moving the array does.
    """

    def __init__(self, dtype: DTypeLike, n_parts: float, to_disk: bool) -> None:
        self._n_parts = n_parts
        self._to_disk = to_disk
        self._memory, self._size = np.empty(0, dtype), 0
        self._file: IO[bytes] | None = None

    def append(self, part: NDArray[Any]) -> None:
        held, end = self._memory[: self._size], self._size + part.size
        if self._file or (self._to_disk and end * held.itemsize > IN_MEMORY):
            self._write(held, part.ravel())
            self._memory, self._size = np.empty(0, held.dtype), 0
            return
        if end > len(self._memory):
            room = 2 * end if self._size else int(end * self._n_parts)
            room = min(room, IN_MEMORY // held.itemsize) if self._to_disk else room
            self._memory = np.empty(room, held.dtype)
            self._memory[: self._size] = held
        self._memory[self._size : end] = part.ravel()
        self._size = end

    def _write(self, *parts: NDArray[Any]) -> None:
        import tempfile

        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="perceptron-")  # noqa: SIM115
                weakref.finalize(self, _discard, self._file)
            self._file.writelines(part.data for part in parts)
            self._file.flush()
        except OSError as error:
            advice = f"{error.strerror}; set TMPDIR to a folder with room for the rows"
            raise OSError(error.errno, advice, tempfile.gettempdir()) from None

    def array(self) -> NDArray[Any]:
        if self._file is None:
            self._memory.resize(self._size, refcheck=False)  # no view of it has been handed out
            return self._memory
        mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, self._memory.dtype)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # A full disk fails once more on closing.
        file.close()
