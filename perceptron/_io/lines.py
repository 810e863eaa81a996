"""Texts, one a line: plain, or with fastText's `__label__` words."""

import re
from collections.abc import Iterator
from functools import partial

from perceptron._io.labels import spelled, spelled_lists
from perceptron._io.options import Layout
from perceptron._io.reader import Batch, Reader, Request
from perceptron._io.source import Source

PREFIX = "__label__"
# As in fastText, only ASCII spaces end a label. So does a comma, where it stands for one.
LABEL_WORD = re.compile(rf"{PREFIX}(?<![^\s,]{PREFIX})([^\s,]+),?\s*", re.ASCII)


class TextLines(Reader):
    """An empty line is a row among plain lines, so that answers line up, but not in fastText."""

    takes = "text"

    def __init__(self, source: Source, request: Request, fasttext: bool) -> None:
        super().__init__(source, request)
        self.fasttext = fasttext
        self.layout = Layout("fasttext" if fasttext else "lines")

    def describe(self) -> list[str]:
        return ["format: " + ("fastText lines" if self.fasttext else "plain lines")]

    def batches(self) -> Iterator[Batch]:
        for first, block in self.source.blocks():
            lines = block.decode().split("\n")[:-1]
            if self.fasttext or self.need_labels or PREFIX.encode() in block:
                yield self._split(first, lines)
            else:
                yield Batch(len(lines), lines, None, partial(range, first, first + len(lines)))

    def _split(self, first: int, lines: list[str]) -> Batch:
        texts, rows, numbers = [], [], []
        for number, line in enumerate(lines, first):
            if self.fasttext and not line.strip():
                continue
            parts = LABEL_WORD.split(line)
            if self.need_labels and len(parts) == 1:
                fault = f"the line has no label; start it with {PREFIX}NAME"
                raise self.source.error(fault, number)
            texts.append("".join(parts[::2]).strip())
            rows.append(parts[1:2] if len(parts) <= 3 else list(dict.fromkeys(parts[1::2])))
            numbers.append(number)
        labels = None
        if self.need_labels:
            several = any(len(row) > 1 for row in rows)
            labels = spelled_lists(rows) if several else spelled([row[0] for row in rows])
        return Batch(len(texts), texts, labels, lambda: numbers)
