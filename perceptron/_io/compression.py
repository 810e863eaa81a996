"""Unpacks gzip, bzip2 and xz, which are told by their first bytes."""

import io
from collections.abc import Callable
from typing import Any

PIECE = 1 << 16


def unpacked(stream: io.BufferedReader) -> io.BufferedIOBase:
    """Return the unpacked bytes of a stream, or the stream itself if it is not compressed."""
    start = stream.peek(10)
    if start.startswith(b"\x1f\x8b"):
        import gzip

        return gzip.GzipFile(fileobj=stream, mode="rb")
    if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
        import bz2

        return io.BufferedReader(_Streams(stream, bz2.BZ2Decompressor))
    if start.startswith(b"\xfd7zXZ\x00"):
        import lzma

        return io.BufferedReader(_Streams(stream, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ)))
    return stream


class _Streams(io.RawIOBase):
    """Compressed streams, one after another, with any padding between them.

    `bz2.open` and `lzma.open` take padding or a damaged later stream for the end of the file.
    """

    def __init__(self, packed: io.BufferedReader, new_decompressor: Callable[[], Any]) -> None:
        self._packed, self._new_decompressor = packed, new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._decompressor.eof:
                packed = self._decompressor.unused_data
                while not (packed := packed.lstrip(b"\0")):
                    if not (packed := self._packed.read1(PIECE)):
                        return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._packed.read1(PIECE)):
                raise EOFError("the compressed data has no end")
            data = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)
