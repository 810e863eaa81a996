"""Fuzzes the svmlight and table scanners: `python fuzz/svmlight.py CORPUS -max_total_time=600`.

docs/files.md says how to build for it. Besides memory errors, a failure is any exception but
FileError, or a number that differs from `float()`'s.
"""

import io
import math
import sys
from contextlib import suppress

import atheris
import numpy as np

with atheris.instrument_imports(include=["perceptron.io"]):
    from perceptron.io import _scan
    from perceptron.io.source import FileError, Source
    from perceptron.io.svmlight import Svmlight

ROLES = np.array([_scan.STRING, 1, _scan.UNUSED, 0, _scan.EMPTY], np.int32)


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
    for width in (1, 2, 5):
        _scan.scan_table(
            text + "\n", ROLES[:width] if width != 2 else np.arange(2, dtype=np.int32), b',."'
        )
    for word in text.split():
        number = _scan.scan_number(word, ".")
        assert math.isnan(number) or number.hex() == float(word).hex()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
