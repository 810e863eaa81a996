"""Arrays and JSON to one .npz file and back. Knows no model, and runs no code from a file."""

import errno
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._common.errors import TooLargeError
from perceptron._common.memory import check_memory

Arrays: TypeAlias = dict[str, NDArray[Any]]
PathLike: TypeAlias = str | os.PathLike[str]

FORMAT = "fast-perceptron"
VERSION = 2


def write(path: PathLike, meta: dict[str, Any], arrays: Arrays) -> None:
    """Write the JSON entry and the arrays."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **meta}, default=_plain)
    entries: dict[str, Any] = {"meta": np.frombuffer(text.encode(), np.uint8), **arrays}
    with replacing(path) as file:
        np.savez(file, **entries)


def check_writable(path: PathLike) -> None:
    """Raise now what `replacing` would, before the work whose result is to go there."""
    with _draft(path):
        pass


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside the target and rename, so that the old file is whole until the new one is."""
    target = os.path.realpath(path)
    with _draft(path) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()  # Windows cannot rename an open file
        os.replace(file.name, target)


@contextmanager
def _draft(path: PathLike) -> Iterator[BinaryIO]:
    """A new file beside the target, with its owner and mode. It is removed unless it is renamed.

    There is one attempt to make it. On Windows, `tempfile` tries for hours in a read-only folder.
    """
    name, target = os.fspath(path), os.path.realpath(path)
    old = os.stat(target) if os.path.exists(target) else None
    if not os.path.basename(name) or (old and not stat.S_ISREG(old.st_mode)):
        raise ValueError(f"cannot save to {name}: it is not a regular file")
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):  # root has all access
        raise PermissionError(errno.EACCES, "The file is read-only", name)
    draft = os.path.join(os.path.dirname(target), f".perceptron-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if old and sys.platform != "win32":
                for owner, group in (-1, old.st_gid), (old.st_uid, -1):
                    with suppress(OSError):  # only root can give a file away
                        os.fchown(file.fileno(), owner, group)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            yield file
    except OSError as error:
        if error.filename == draft:
            error.filename = name
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)


def read(path: PathLike) -> tuple[dict[str, Any], Arrays]:
    """The JSON entry and the arrays."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(f"{name} is not a perceptron model: it is not an .npz file")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                check_memory(sum(entry.file_size for entry in archive.zip.infolist()), name)
                meta = json.loads(archive["meta"].tobytes()) if "meta" in archive else {}
                ours = meta.get("format") == FORMAT and meta.get("version") in range(1, VERSION + 1)
                arrays = {key: np.asarray(archive[key]) for key in archive} if ours else {}
        except TooLargeError:
            raise
        except Exception as error:  # zipfile, zlib, NumPy and json each have several of their own
            raise ValueError(f"{name} is truncated or damaged: {error}") from error
    if meta.get("format") != FORMAT:
        raise ValueError(f"{name} is not a perceptron model: it is some other .npz or zip file")
    if not ours:
        raise ValueError(
            f"{name} has format version {meta.get('version')!r}, and this release reads up to "
            f"{VERSION}: upgrade fast-perceptron to open a newer file"
        )
    return meta, arrays


def _plain(value: object) -> object:
    if isinstance(value, np.bool_ | np.number):
        return value.item()
    raise ValueError(f"cannot save {value!r}: a model file holds only numbers and strings")
