"""Refuses a job that cannot fit in memory."""

from perceptron._common.errors import TooLargeError
from perceptron._common.limits import usable_memory


def check_memory(size: int, what: str) -> None:
    """Refuse at once what would otherwise be allocated lazily, and get the process killed."""
    if size >= 1 << 26 and size > (memory := usable_memory()):
        raise TooLargeError(
            f"{what} needs {size / 2**30:,.1f} GiB of memory, "
            f"but this machine has {memory / 2**30:,.1f} GiB"
        )
