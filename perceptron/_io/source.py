"""A file, compressed or not, as blocks of whole lines that know their line numbers."""

import codecs
import importlib
import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron._io.scan import count_lines

MAX_LINE = 1 << 26
BLOCK = 1 << 17
SAMPLE_LINES, SAMPLE_SIZE = 50, 1 << 22
COMPRESSIONS = {
    "gzip": (b"\x1f\x8b",),
    "bz2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "lzma": (b"\xfd7zXZ\x00",),
}

StrPath = str | os.PathLike[str]


class FileError(ValueError):
    """A file cannot be read as it stands. The message gives the place and the way out."""


def shown(text: str) -> str:
    """Quote a piece of a file for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


class Source:
    """Reads a stream once, from the top. Every line ends with one line feed.

    A `live` source hands over lines as they arrive, where others wait for a full block.
    """

    def __init__(
        self,
        stream: io.BufferedReader,
        name: str,
        encoding: str = "utf-8-sig",
        errors: str = "strict",
        live: bool = False,
        size: int = 0,
    ) -> None:
        self.name = name
        if stream.peek(4).startswith(b"PK\x03\x04"):
            raise self.error("this is a zip file, as a workbook or a model is; unpack or export it")
        unpacked = _unpack(stream)
        self.n_blocks = 1 + size / BLOCK * (1.1 if unpacked is stream else 8)  # A generous guess.
        self.line = 1  # The number of the next line to be read.
        self._end = 1  # The number of the first line past the block.
        self._block, self._at = "", 0
        self._live = live
        self._blocks = self._whole_lines(self._decode(unpacked, encoding, errors))

    def error(self, message: str, line: int | None = None) -> FileError:
        place = self.name if line is None else f"{self.name}, line {line}"
        return FileError(f"{place}: {message}")

    def sample(self) -> str:
        """Return some lines from here on to guess from, without moving on."""
        self._refill()
        while self._end - self.line < SAMPLE_LINES and (not self._live or self._block.isspace()):
            if len(self._block) > SAMPLE_SIZE or not (more := next(self._blocks, "")):
                break
            self._block += more
        return self._block[self._at :]

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Yield the number of each block's first line, and the block."""
        while self._refill():
            first, block = self.line, self._block[self._at :]
            self.line, self._at = self._end, len(self._block)
            yield first, block

    def readline(self) -> str:
        self.line += self._refill()
        start, self._at = self._at, self._block.find("\n", self._at) + 1
        return self._block[start : self._at]

    def _refill(self) -> bool:
        if self._at == len(self._block):
            self._block, self._at = next(self._blocks, ""), 0
        return bool(self._block)

    def _decode(self, stream: io.BufferedIOBase, encoding: str, errors: str) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(encoding)(errors)
        read = stream.read1 if self._live else stream.read
        try:
            while data := read(BLOCK):
                yield decoder.decode(data)
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise self.error(
                f"this is not {encoding.removesuffix('-sig')} text; name its encoding, "
                "such as --encoding cp1252, --encoding latin-1 or --encoding utf-16",
                self._end + good.count(b"\n"),
            ) from None
        except Exception as error:  # each kind of compression has errors of its own
            raise self.error(
                f"the file is cut short or damaged at or after this line ({error}); "
                "get a whole copy",
                self._end,
            ) from None

    def _whole_lines(self, pieces: Iterator[str]) -> Iterator[str]:
        line_end, length = "", 0
        held: list[str] = []
        for piece in pieces:
            # A lone carriage return is a line end if it ends the first line, or else a space.
            if not line_end and (found := re.search(r"\n|\r(?=[^\r\n])", piece)):
                line_end = found[0]
            if line_end == "\r":
                piece = piece.replace("\r\n", "\n").replace("\r", "\n")
            cut = piece.rfind("\n") + 1
            length += piece.find("\n") if cut else len(piece)
            if length > MAX_LINE:
                raise self.error(
                    f"the line is over the limit of {MAX_LINE:,} characters; put one row on a line",
                    self._end,
                )
            if cut:
                yield self._finish("".join([*held, piece[:cut]]))
                held, length = [], len(piece) - cut
            held.append(piece[cut:])
        if length:
            yield self._finish("".join([*held, "\n"]))

    def _finish(self, block: str) -> str:
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", " ")
        if "\ufeff" in block:  # Files that were joined keep a byte-order mark each.
            block = block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        self._end += count_lines(block)
        return block


def _unpack(stream: io.BufferedReader) -> io.BufferedIOBase:
    start = stream.peek(10)
    for module, signatures in COMPRESSIONS.items():
        if start.startswith(signatures):
            unpacked: io.BufferedIOBase = importlib.import_module(module).open(stream)
            return unpacked
    return stream


@contextmanager
def open_source(
    path: StrPath | None, encoding: str = "utf-8-sig", errors: str = "strict", live: bool = False
) -> Iterator[Source]:
    """Open a file, or standard input for None. Only a pipe or a terminal is ever `live`."""
    with open(0 if path is None else os.fspath(path), "rb", closefd=path is not None) as stream:
        name = "standard input" if path is None else os.fsdecode(path)
        status = os.fstat(stream.fileno())
        live = live and not stat.S_ISREG(status.st_mode)
        yield Source(stream, name, encoding, errors, live, status.st_size)
