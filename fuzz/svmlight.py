"""Fuzz the svmlight and table scanners with atheris. Build and run as for tokens.py.

Besides a memory error, a failure is any exception but FileError, or a number that differs
from `float()`'s.
"""

import io
import math
import sys
from contextlib import suppress

import atheris
import numpy as np

with atheris.instrument_imports(include=["perceptron._io"]):
    from perceptron._io import scan
    from perceptron._io.source import FileError, Source
    from perceptron._io.svmlight import Svmlight

ROLES = [[scan.STRING], [0, 1], [1, scan.STRING, scan.UNUSED, 0, scan.EMPTY]]


def check_svmlight(data: bytes, need_labels: bool) -> None:
    source = Source(io.BufferedReader(io.BytesIO(data)), "input", errors="replace")
    words = [word for line in source.sample().split("\n") for word in line.split("#")[0].split()]
    for (values, ids, lengths), labels in Svmlight(source, None, need_labels).batches():
        assert lengths.sum() == len(values) and len(lengths) == len(labels)
        if not any("qid" in word for word in words) and len(data) < 10_000 and data.endswith(b"\n"):
            pairs = [word.split(":") for word in words if ":" in word]
            assert ids.tolist() == [int(name) for name, _ in pairs]
            assert values.tolist() == [float(value) for _, value in pairs]


def check(data: bytes) -> None:
    with suppress(FileError):
        check_svmlight(data, need_labels=len(data) % 2 == 0)
    text = data.decode(errors="replace")
    for roles in ROLES:
        scan.scan_table(text + "\n", np.array(roles, np.int32), b',."')
    for word in text.split():
        number = scan.scan_number(word, ".")
        assert math.isnan(number) or number.hex() == float(word).hex()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
