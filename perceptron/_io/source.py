"""A file, compressed or not, as UTF-8 blocks of whole lines that know their line numbers."""

import codecs
import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron._io.compression import unpacked
from perceptron._io.edges import count_lines, without_returns

MAX_LINE = 1 << 26
BLOCK = 1 << 17
SAMPLE_LINES, MAX_SAMPLE = 50, 1 << 22
LOST_SECTOR = bytes(512)  # What a crash or a bad disk leaves in place of rows.
ENCODINGS = ("cp1252", "latin-1", "utf-16")

StrPath = str | os.PathLike[str]


class FileError(ValueError):
    """A file cannot be read as it stands. The message gives the place and the way out."""


def shown(text: str) -> str:
    """Quote a piece of a file for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


class Source:
    """Reads a stream once, from the top. Every line ends with one line feed.

    A `live` source hands over lines as they arrive, where others wait for a full block.
    An `encoding` of None passes the bytes on unchecked.
    """

    def __init__(
        self,
        stream: io.BufferedReader,
        name: str,
        encoding: str | None = "utf-8",
        live: bool = False,
        size: int = 0,
    ) -> None:
        self.name, self.live = name, live
        self.unit = "line"  # What the numbers in messages count.
        self.stream = unpacked(stream)
        self.size = size if self.stream is stream else 0  # In bytes; 0 if it is not known.
        self.start = stream.peek(8)[:8]  # Tells the formats that are not text.
        self._encoding = encoding and codecs.lookup(encoding).name.removesuffix("-sig")
        self._line = 1  # The number of the first line in `_held`.
        self._end = 1  # The number of the first line past it.
        self._held, self._block_size = b"", BLOCK
        self._blocks = self._whole_lines(self._pieces())

    def error(self, message: str, line: int | None = None) -> FileError:
        place = self.name if line is None else f"{self.name}, {self.unit} {line}"
        return FileError(f"{place}: {message}")

    def sample(self) -> bytes:
        """Return some lines from here on to guess from, without moving on."""
        while self._end - self._line < SAMPLE_LINES and not (self.live and self._held.strip()):
            if len(self._held) > MAX_SAMPLE or not (more := next(self._blocks, b"")):
                break
            self._held += more
        return self._held

    def skip_to(self, line: int) -> None:
        """Drop the lines of the sample that come before `line`."""
        self._held = self._held.split(b"\n", line - self._line)[-1]
        self._line = line

    def blocks(self, scale: int = 1) -> Iterator[tuple[int, bytes]]:
        """Yield each block of about `scale` times BLOCK bytes, after its first line's number."""
        self._block_size = scale * BLOCK
        while block := self._held or next(self._blocks, b""):
            first, self._line, self._held = self._line, self._end, b""
            yield first, block

    def _pieces(self) -> Iterator[bytes]:
        read = self.stream.read1 if self.live else self.stream.read
        encoding = self._encoding or "utf-8"
        decode = codecs.getincrementaldecoder(encoding)().decode
        try:
            while data := read(self._block_size):
                yield data if encoding == "utf-8" else decode(data).encode()
            yield decode(b"", True).encode()
        except UnicodeError as error:
            raise self._wrong_encoding(error) from None
        except MemoryError:
            raise
        except Exception as error:  # each kind of compression has errors of its own
            raise self.error(
                f"the file is cut short or damaged at or after this line ({error}); "
                "get a whole copy",
                self._end,
            ) from None

    def _wrong_encoding(self, error: UnicodeError) -> FileError:
        good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        others = [name for name in ("utf-8", *ENCODINGS) if name != self._encoding]
        return self.error(
            f"this is not {self._encoding} text; name its encoding, such as "
            + " or ".join(f"--encoding {name}" for name in others),
            self._end + good.count(b"\n"),
        )

    def _whole_lines(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        line_end, length = b"", 0
        held: list[bytes] = []
        for piece in pieces:
            # A lone carriage return is a line end if it ends the first line, or else a space.
            if not line_end and (found := re.search(rb"\n|\r(?=[^\r\n])", piece)):
                line_end = found[0]
            if line_end == b"\r":
                piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            cut = piece.rfind(b"\n") + 1
            length += piece.find(b"\n") if cut else len(piece)
            if length > MAX_LINE:
                raise self.error(
                    f"the line is over the limit of {MAX_LINE:,} bytes; put one row on a line",
                    self._end,
                )
            if cut:
                yield self._checked(b"".join([*held, memoryview(piece)[:cut]]))
                held, length = [], len(piece) - cut
            held.append(piece[cut:])
        if length:
            yield self._checked(b"".join([*held, b"\n"]))

    def _checked(self, block: bytes) -> bytes:
        if b"\r" in block:
            block = without_returns(block)
        if b"\xef" in block:  # Files that were joined keep a byte-order mark each.
            block = block.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
        if self._encoding == "utf-8":
            try:
                block.decode()
            except UnicodeError as error:
                raise self._wrong_encoding(error) from None
        if b"\0" in block and (at := block.find(LOST_SECTOR)) >= 0:
            fault = "a run of NUL bytes stands where rows should be; get a whole copy"
            raise self.error(fault, self._end + block.count(b"\n", 0, at))
        self._end += count_lines(block)
        return block


@contextmanager
def open_source(
    path: StrPath | None, encoding: str | None = "utf-8", live: bool = False
) -> Iterator[Source]:
    """Open a file, or standard input for None. Only a pipe or a terminal is ever `live`."""
    with open(0 if path is None else os.fspath(path), "rb", closefd=path is not None) as stream:
        name = "standard input" if path is None else os.fsdecode(path)
        status = os.fstat(stream.fileno())
        is_file = stat.S_ISREG(status.st_mode)
        yield Source(stream, name, encoding, live and not is_file, status.st_size * is_file)


def text_source(text: str, name: str) -> Source:
    """A source for text that is already in memory."""
    return Source(io.BufferedReader(io.BytesIO(text.encode(errors="replace"))), name)
