"""How much memory there is."""

import os
import sys

from perceptron._common.errors import TooLargeError


def check_memory(size: int, what: str) -> None:
    """Refuse at once what would otherwise be allocated lazily, and get the process killed."""
    if size >= 1 << 26 and size > (memory := _installed_memory()):
        raise TooLargeError(
            f"{what} needs {size / 2**30:,.1f} GiB of memory, "
            f"but this machine has {memory / 2**30:,.1f} GiB"
        )


def _installed_memory() -> int:
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: its own size, then the total
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
