"""svmlight files: `label id:value id:value ... # comment`, one row a line."""

import operator
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from perceptron._common.threads import in_order
from perceptron._data.rows import Rows, csr_rows
from perceptron._io.labels import Labels, indicator, spelled
from perceptron._io.options import Layout, Options
from perceptron._io.reader import Batch, Reader, Request
from perceptron._io.scan import MAX_ID, BadToken, scan_svmlight
from perceptron._io.source import Source, StrPath, open_source, shown
from perceptron._io.spool import Spool

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COUNT_HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+\d+[ \t]+(\d{1,9})[ \t]*\n")
SPARE_ROOM = 1.1  # Over the guess of a file's size, as outgrowing it costs a copy.


@overload
def load_svmlight(
    path: StrPath,
    n_features: int | None = None,
    *,
    multilabel: Literal[False] = False,
    n_jobs: int | None = None,
) -> tuple["csr_array[np.float64]", NDArray[np.float64]]: ...


@overload
def load_svmlight(
    path: StrPath,
    n_features: int | None = None,
    *,
    multilabel: Literal[True],
    n_labels: int | None = None,
    n_jobs: int | None = None,
) -> tuple["csr_array[np.float64]", "csr_array[np.int8]"]: ...


def load_svmlight(
    path: StrPath,
    n_features: int | None = None,
    *,
    multilabel: bool = False,
    n_labels: int | None = None,
    n_jobs: int | None = None,
) -> tuple["csr_array[np.float64]", Any]:
    """Read an svmlight file, plain or compressed with gzip, bzip2 or xz.

    Parameters
    ----------
    path : str or path
        The file.
    n_features : int, optional
        The width of `X`; ids at or past it are dropped. By default, the highest id plus one.
    multilabel : bool
        Let a row have any number of labels, joined by commas. They are whole numbers from 0.
    n_labels : int, optional
        With `multilabel`, the width of `y`; labels at or past it are dropped. By default, the
        highest label plus one, or the number in the file's count header if that is more.
    n_jobs : int or None
        Threads for parsing; -1 is one for each CPU. The result is the same.

    Returns
    -------
    X : scipy.sparse.csr_array of float64
        An id is its column, so column 0 is empty if the file counts from 1.
        Columns are sorted, and repeated ids are summed.
    y : array of float64, or with `multilabel` a scipy.sparse.csr_array of 0 and 1
        In the indicator matrix, a label is its column.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rows.svm")
    ...     _ = path.write_text("+1 1:0.5 3:2\\n-1 2:1\\n")
    ...     X, y = load_svmlight(path)
    >>> X.toarray().tolist(), y.tolist()
    ([[0.0, 0.5, 0.0, 2.0], [0.0, 0.0, 1.0, 0.0]], [1.0, -1.0])
    """
    from scipy.sparse import csr_array

    for name, width in (("n_features", n_features), ("n_labels", n_labels)):
        if width is not None and not 0 <= operator.index(width) <= MAX_ID + 1:
            raise ValueError(f"{name} must be from 0 to {MAX_ID + 1}, not {width}")
    # Anything but ASCII can only be in a comment, so its encoding does not matter.
    with open_source(path, encoding=None) as source:
        reader = Svmlight(source, Request(Options(threads=n_jobs)), n_features)
        labels, counts = [np.empty(0)], [np.empty(0, np.int32)]

        def blocks() -> Iterator[Scanned]:
            for block in reader.scanned():
                _check_labels(source, block, multilabel)
                labels.append(block.labels)
                counts.append(block.counts)
                yield block

        values, ids, starts, width = reader.gather(blocks(), to_disk=False)
    X = csr_array((values, ids, starts), shape=(len(starts) - 1, width))
    X.sum_duplicates()
    y = np.concatenate(labels)
    if not multilabel:
        return X, y
    names, codes = np.unique(y.astype(np.int32), return_inverse=True)
    width = max(int(names.max(initial=-1)) + 1, reader.n_labels, n_labels or 0)
    matrix = indicator(Labels([], codes.astype(np.int32), np.concatenate(counts)), names, width)
    return X, matrix[:, :n_labels]


class Scanned(NamedTuple):
    """The rows of one block."""

    first: int  # The line on which it starts.
    block: bytes
    values: NDArray[np.float64]
    ids: NDArray[np.int32]
    lengths: NDArray[np.int32]
    labels: NDArray[np.float64]
    counts: NDArray[np.int32]  # How many labels each row has.
    highest: int  # The highest id, before any was dropped.

    def lines(self) -> list[int]:
        lines = enumerate(self.block.split(b"\n"), self.first)
        return [number for number, line in lines if line.lstrip(b" \t")[:1] not in (b"", b"#")]


def _check_labels(source: Source, block: Scanned, multilabel: bool) -> None:
    if multilabel:
        labels = block.labels
        for at in np.flatnonzero((labels < 0) | (labels > MAX_ID) | (labels % 1 != 0))[:1]:
            row = np.searchsorted(np.cumsum(block.counts), at, "right")
            fault = f"the label {labels[at]:g} is not a whole number from 0 to {MAX_ID}"
            raise source.error(fault, block.lines()[row])
    else:
        for row in np.flatnonzero(block.counts != 1)[:1]:
            fault = f"the row has {block.counts[row] or 'no'} labels, where one is expected"
            raise source.error(f"{fault}; pass multilabel=True to allow that", block.lines()[row])


class Svmlight(Reader):
    takes = "numbers"
    layout = Layout("svmlight")

    def __init__(self, source: Source, request: Request, n_features: int | None) -> None:
        super().__init__(source, request)
        self.n_features = n_features
        # Files of several labels a row may start with their counts of rows, ids and labels.
        header = COUNT_HEADER.match(source.sample())
        self.n_rows = int(header[1]) if header else None
        self.n_labels = int(header[2]) if header else 0
        if header:
            source.skip_to(2)

    def describe(self) -> list[str]:
        return ["format: svmlight" + ", with a count header" * (self.n_rows is not None)]

    def scanned(self) -> Iterator[Scanned]:
        n_rows = 0
        blocks = self._source_blocks(scale=2 if self.n_threads == 1 else 8)
        for block in in_order(self._scan, blocks, self.n_threads):
            n_rows += len(block.lengths)
            yield block
        if self.n_rows not in (None, n_rows):
            fault = f"the count header promises {self.n_rows} rows, but the file has {n_rows}"
            raise self.source.error(f"{fault}; get a whole copy, or remove the header", 1)

    def _scan(self, numbered_block: tuple[int, bytes]) -> Scanned:
        first, block = numbered_block
        try:
            values, ids, lengths, labels, counts = scan_svmlight(block)
        except BadToken as bad:
            before, after = block[: bad.args[0]], block[bad.args[0] :]
            token = re.split(rb"[ \t\n]", after, maxsplit=1)[0].decode(errors="replace")
            fault = _fault(token, is_first=not before.rpartition(b"\n")[2].strip())
            raise self.source.error(fault, first + before.count(b"\n")) from None
        if self.options.first_id:
            ids -= 1
        scanned = Scanned(first, block, values, ids, lengths, labels, counts, ids.max(initial=-1))
        if self.options.first_id and ids.min(initial=0) < 0:
            line = scanned.lines()[np.searchsorted(np.cumsum(lengths), ids.argmin(), "right")]
            raise self.source.error("the row has the id 0; leave out --first-id 1", line)
        if self.n_features is None or scanned.highest < self.n_features:
            return scanned
        known = ids < self.n_features
        ends = np.concatenate([[0], np.cumsum(known)])[np.cumsum(lengths)]
        lengths = np.diff(ends, prepend=0).astype(np.int32)
        return scanned._replace(values=values[known], ids=ids[known], lengths=lengths)

    def batches(self) -> Iterator[Batch]:
        model = self.model
        # Only a model from Python can have been fitted on ids that another loader shifted.
        in_doubt = model and not model.layout.format and self.options.first_id is None
        several = bool(model and model.multilabel) or self.n_rows is not None
        unlabelled = None
        for block in self.scanned():
            if model and in_doubt and len(block.ids) and (in_doubt := block.ids.min() > 0):
                self._check_first_id(model.uses_column_zero or block.highest == self.n_features)
            labels = None
            if self.need_labels:
                several = several or bool(block.counts.max(initial=0) > 1)
                if not unlabelled and not several and not block.counts.all():
                    unlabelled = block.lines()[block.counts.argmin()]
                labels = spelled(block.labels)
                if (block.counts != 1).any():
                    labels = labels._replace(counts=block.counts).without_repeats()
            yield Batch(len(block.lengths), block, labels, block.lines)
        if unlabelled and not several:
            raise self.source.error("the row has no label; put one before its pairs", unlabelled)

    def _check_first_id(self, looks_shifted: bool) -> None:
        if looks_shifted:
            raise self.source.error(
                "these ids may count from 1 and the model's columns from 0, as when it was fitted "
                "through scikit-learn's load_svmlight_file; pass --first-id 1 if the model's "
                "first column is id 1, or --first-id 0 if it is id 0"
            )

    def gather(
        self, blocks: Iterable[Scanned], to_disk: bool
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
        """Join blocks into the values, ids and row starts of CSR, and find its width."""
        spools = [Spool(dtype, to_disk) for dtype in (np.float64, np.int32, np.int32)]
        highest, size = -1, 0
        for block in blocks:
            highest, size = max(highest, int(block.highest)), size + len(block.block)
            growth = SPARE_ROOM * self.source.size / size if self.source.size else 2
            parts: list[NDArray[Any]] = [block.values, block.ids, block.lengths]
            for spool, part in zip(spools, parts, strict=True):
                spool.append(part, growth)
        values, ids, lengths = (spool.array() for spool in spools)
        width = highest + 1 if self.n_features is None else self.n_features
        return values, ids, _starts(lengths, len(ids)), width

    def join(self, parts: Iterable[Scanned]) -> Rows:
        values, ids, starts, width = self.gather(parts, to_disk=True)
        return csr_rows(starts, ids, values, width)

    def prepared(self, features: Scanned) -> Rows:
        starts = _starts(features.lengths, len(features.ids))
        return csr_rows(starts, features.ids, features.values, self.n_features or 0)


def _starts(lengths: NDArray[np.int32], total: int) -> NDArray[Any]:
    starts = np.zeros(len(lengths) + 1, np.int64 if total > MAX_ID else np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def _fault(token: str, is_first: bool) -> str:
    name, colon, _ = token.partition(":")
    if token.startswith("|"):
        return "this is Vowpal Wabbit's format, which is not read; save it as svmlight or CSV"
    if is_first and not colon:
        return f"the label {shown(token)} is not a number, as svmlight labels must be"
    if not colon:
        return f"{shown(token)} is not an id:value pair; a row is its label and then such pairs"
    if not re.fullmatch("[0-9]{1,19}", name) or int(name) > MAX_ID:
        return f"the id in {shown(token)} must be a whole number from 0 to {MAX_ID}"
    return f"the value in {shown(token)} must be a finite number, such as 1.5"
