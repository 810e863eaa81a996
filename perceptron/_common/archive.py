"""Arrays and JSON to one .npz file and back. Knows no model, and runs no code from a file."""

import json
import os
import shutil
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


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside the target and rename, so that the old file is whole until the new one is."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise ValueError(f"cannot save to {os.fspath(path)}: it is not a regular file")
    draft = os.path.join(os.path.dirname(target), f".perceptron-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename == draft:
            error.filename = os.fspath(path)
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
