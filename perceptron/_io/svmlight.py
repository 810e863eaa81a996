"""svmlight files: `label id:value id:value ... # comment`, one row a line."""

import operator
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from perceptron._data.rows import Rows, csr_rows
from perceptron._io.options import Layout
from perceptron._io.reader import ONE_LABEL, Batch, Reader
from perceptron._io.scan import MAX_ID, BadToken, scan_svmlight
from perceptron._io.source import Source, StrPath, open_source, shown
from perceptron._io.spool import Spool

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def load_svmlight(
    path: StrPath, n_features: int | None = None
) -> tuple["csr_matrix[np.float64]", NDArray[np.float64]]:
    """Read an svmlight file, plain or compressed with gzip, bzip2 or xz.

    Parameters
    ----------
    path : str or path
    n_features : int, optional
        The width of `X`; ids at or past it are dropped. By default, the highest id plus one.

    Returns
    -------
    X : CSR matrix of float64
        An id is its column, so column 0 is empty if the file counts from 1.
        Columns are sorted, and repeated ids are summed.
    y : array of float64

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
    if n_features is not None and not 0 <= operator.index(n_features) <= MAX_ID + 1:
        raise ValueError(f"n_features must be from 0 to {MAX_ID + 1}, not {n_features}")
    # Anything but ASCII can only be in a comment, so its encoding does not matter.
    with open_source(path, errors="replace") as source:
        labels: list[Any] = [np.empty(0)]
        parts = Svmlight(source, n_features, need_labels=True).features(labels.append)
        values, ids, starts, width = _gather(parts, source.n_blocks, n_features, to_disk=False)

    from scipy.sparse import csr_matrix

    X = csr_matrix((values, ids, starts), shape=(len(starts) - 1, width))
    X.sum_duplicates()
    return X, np.concatenate(labels)


class Svmlight(Reader):
    is_text = False
    layout = Layout("svmlight")

    def __init__(self, source: Source, n_features: int | None, need_labels: bool) -> None:
        super().__init__(source, need_labels)
        self.n_features = n_features

    def describe(self) -> list[str]:
        return ["format: svmlight"]

    def batches(self) -> Iterator[Batch]:
        limit = MAX_ID + 1 if self.n_features is None else self.n_features
        for first, block in self.source.blocks():
            try:
                *arrays, labels = scan_svmlight(block, limit, self.need_labels)
            except BadToken as bad:
                before = block.encode()[: bad.args[0]].decode()
                token = re.split(r"[ \t\n]", block[len(before) :], maxsplit=1)[0]
                is_first = not before.rpartition("\n")[2].strip()
                fault = _fault(token, is_first and (self.need_labels or ":" not in token))
                raise self.source.error(fault, first + before.count("\n")) from None
            yield Batch(arrays, labels)

    def join(self, parts: Iterable[Any], n_parts: float) -> Rows:
        values, ids, starts, width = _gather(parts, n_parts, self.n_features, to_disk=True)
        return csr_rows(starts, ids, values, width)


def _gather(
    parts: Iterable[Any], n_parts: float, n_features: int | None, to_disk: bool
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
    """Join the values, ids and row lengths of batches into CSR arrays, and find their width."""
    spools = [Spool(dtype, n_parts, to_disk) for dtype in (np.float64, np.int32, np.int32)]
    width = n_features or 0
    for part in parts:
        width = max(width, int(part[1].max(initial=-1)) + 1)
        for spool, array in zip(spools, part, strict=True):
            spool.append(array)
    values, ids, lengths = (spool.array() for spool in spools)
    starts = np.zeros(len(lengths) + 1, np.int64 if len(ids) > MAX_ID else np.int32)
    np.cumsum(lengths, out=starts[1:])
    return values, ids, starts, width


def _fault(token: str, is_label: bool) -> str:
    name, colon, _ = token.partition(":")
    if is_label and colon:
        return f"the row has no label; put one before {shown(token)}"
    if is_label and "," in token:
        return f"{shown(token)} is not one number; {ONE_LABEL}, so keep one"
    if is_label:
        return f"the label {shown(token)} is not a number, as svmlight labels must be"
    if not colon:
        return f"{shown(token)} is not an id:value pair; a row is one label and then such pairs"
    if not re.fullmatch("[0-9]{1,19}", name) or int(name) > MAX_ID:
        return f"the id in {shown(token)} must be a whole number from 0 to {MAX_ID}"
    return f"the value in {shown(token)} must be a finite number, such as 1.5"
