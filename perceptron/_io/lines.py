"""Texts, one a line: plain, or with fastText's `__label__` words."""

import re
from collections.abc import Iterator

from perceptron._io.options import Layout
from perceptron._io.reader import ONE_LABEL, Batch, Reader
from perceptron._io.source import Source

PREFIX = "__label__"
LABEL_WORD = re.compile(rf"{PREFIX}(?<!\S{PREFIX})(\S+)\s*")


class Lines(Reader):
    """An empty line is a row among plain lines, so that answers line up, but not in fastText."""

    is_text = True

    def __init__(self, source: Source, fasttext: bool, need_labels: bool) -> None:
        super().__init__(source, need_labels)
        self.fasttext = fasttext
        self.layout = Layout("fasttext" if fasttext else "lines")

    def describe(self) -> list[str]:
        return ["format: " + ("fastText lines" if self.fasttext else "plain lines")]

    def batches(self) -> Iterator[Batch]:
        for first, block in self.source.blocks():
            lines = block.split("\n")[:-1]
            if self.fasttext or self.need_labels or PREFIX in block:
                yield self._split(first, lines)
            else:
                yield Batch(lines, [])

    def _split(self, first: int, lines: list[str]) -> Batch:
        texts, labels = [], []
        for number, line in enumerate(lines, first):
            if self.fasttext and not line.strip():
                continue
            parts = LABEL_WORD.split(line)
            texts.append("".join(parts[::2]).strip())
            if self.need_labels:
                found = set(parts[1::2])
                if len(found) > 1:
                    fault = f"the line has {len(found)} labels, but {ONE_LABEL}; keep one"
                    raise self.source.error(fault, number)
                if not found:
                    fault = f"the line has no label; start it with {PREFIX}NAME"
                    raise self.source.error(fault, number)
                labels.append(parts[1])
        return Batch(texts, labels)
