"""What the reader of every format offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from perceptron._io.labels import Spelled
from perceptron._io.options import Layout
from perceptron._io.source import Source

ONE_LABEL = "a model learns one label a row"


class Batch(NamedTuple):
    """Consecutive rows. Their labels mean nothing unless the reader was told to need them."""

    features: Any
    labels: Spelled


class Reader(ABC):
    layout: Layout
    is_text: bool

    def __init__(self, source: Source, need_labels: bool) -> None:
        self.source = source
        self.need_labels = need_labels

    @abstractmethod
    def describe(self) -> list[str]:
        """Say how the file is being read, so that a wrong guess shows."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Yield the rows, a block of the file at a time."""

    def join(self, parts: Iterable[Any], n_parts: float) -> Any:
        """Join the features of some batches into what a model takes."""
        return [text for part in parts for text in part]

    def stream(self) -> Iterator[Batch]:
        """Yield each batch that has rows, in the form that a model takes."""
        for features, labels in self.batches():
            if len(rows := self.join([features], 1)):
                yield Batch(rows, labels)

    def features(self, take_labels: Callable[[Spelled], object]) -> Iterator[Any]:
        """Yield each batch's features, and hand its labels to `take_labels`."""
        for features, labels in self.batches():
            take_labels(labels)
            yield features

    def read(self, take_labels: Callable[[Spelled], object]) -> Any:
        """Return the features of all rows."""
        return self.join(self.features(take_labels), self.source.n_blocks)
