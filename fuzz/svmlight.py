"""Fuzz the svmlight parser with atheris. Build and run as for tokens.py.

Besides a memory error, a failure is any exception but FileError, or a number that differs
from `float()`'s.
"""

import io
import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["perceptron._io"]):
    from perceptron._io.reader import Request
    from perceptron._io.source import FileError, Source
    from perceptron._io.svmlight import Svmlight

# Half the inputs are spelled in these, so that a short run gets past the first token.
ALPHABET = (b"0123456789:::   \n\n..,,-+e#\t01234" * 8)[:256]


def check_rows(data: bytes) -> None:
    source = Source(io.BufferedReader(io.BytesIO(data)), "input", None)
    for block in Svmlight(source, Request(), None).scanned():
        assert block.lengths.sum() == len(block.values) == len(block.ids)
        assert block.counts.sum() == len(block.labels)
        assert len(block.lines()) == len(block.lengths) == len(block.counts)
        lines = [line.split(b"#")[0] for line in block.block.split(b"\n")]
        words = [word for line in lines for word in line.replace(b",", b" ").split()]
        if not any(b"qid" in word for word in words):
            pairs = [word.split(b":") for word in words if b":" in word]
            assert block.ids.tolist() == [int(name) for name, _ in pairs]
            assert block.values.tolist() == [float(value) for _, value in pairs]
            assert block.labels.tolist() == [float(word) for word in words if b":" not in word]


def check(data: bytes) -> None:
    for spelled in (data, data.translate(ALPHABET)):
        with suppress(FileError):
            check_rows(spelled)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
