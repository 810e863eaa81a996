"""What the reader of every format offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from perceptron._common.threads import thread_count
from perceptron._io.labels import LabelList, Labels, Lines
from perceptron._io.options import Kind, Layout, Options, Takes, Trained
from perceptron._io.source import Source

MANY_CLASSES = 50


class Request(NamedTuple):
    """What a file is read for: to train on, or for a trained `model`."""

    options: Options = Options()
    model: Trained | None = None
    need_labels: bool = True


class Batch(NamedTuple):
    """Consecutive rows. They have labels only if the request needs them."""

    n_rows: int
    features: Any
    labels: Labels | None
    lines: Lines
    kept: Sequence[Any] = ()  # An Arrow array for each column to be copied through.


class Reader(ABC):
    layout: Layout
    takes: Takes
    # Only tables have these.
    kept_names: Sequence[str] = ()
    categories: Sequence[str] = ()  # The features that were declared to be categories.
    named_kinds: Mapping[str, Kind] = {}

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self.options, self.model, self.need_labels = request
        # A live source must not be read ahead: that would wait for the next line.
        self.n_threads = 1 if source.live else thread_count(self.options.threads)

    @abstractmethod
    def describe(self) -> list[str]:
        """Say how the file is being read, so that a wrong guess shows."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Yield the rows, a block of the file at a time."""

    def _source_blocks(self, scale: int) -> Iterator[tuple[int, bytes]]:
        """A model of many classes gets smaller blocks, as each row will have a score for each."""
        n_classes = len(self.model.classes) if self.model else 0
        return self.source.blocks(max(1, scale // (1 + n_classes // MANY_CLASSES)))

    def join(self, parts: Iterable[Any]) -> Any:
        """Join the features of all batches into what a model takes."""
        return [row for part in parts for row in part]

    def prepared(self, features: Any) -> Any:
        """One batch's features, as a model takes them."""
        return features

    def stream(self) -> Iterator[Batch]:
        """Yield each batch that has rows, in the form that a model takes."""
        for batch in self.batches():
            if batch.n_rows:
                yield batch._replace(features=self.prepared(batch.features))

    def read(
        self, numbered: bool | None = None, progress: Callable[[int], object] = int
    ) -> tuple[Any, Labels]:
        """Return the features and labels of all rows. `progress` is told of each batch."""
        labels = LabelList(self.source)

        def parts() -> Iterator[Any]:
            for batch in self.batches():
                if batch.labels is not None:
                    labels.extend(batch.labels, batch.lines)
                progress(batch.n_rows)
                yield batch.features

        return self.join(parts()), labels.finish(numbered)
