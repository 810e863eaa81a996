from types import SimpleNamespace

import numpy as np
import pytest

from perceptron._io.formats import open_reader
from perceptron._io.options import Dialect, Options, Trained

DIALECT = ("delimiter", "quote", "header", "decimal", "dates")


def as_lists(X, takes):
    if takes == "table":
        return [list(row.values()) for row in X.to_pylist()]
    if takes != "numbers":
        return X
    if X.indptr is None:
        return X.values.reshape(len(X), X.n_features).tolist()
    dense = np.zeros((len(X), X.n_features))
    np.add.at(dense, (np.repeat(range(len(X)), np.diff(X.indptr)), X.indices), X.values)
    return dense.tolist()


@pytest.fixture
def write(tmp_path):
    def write(content, name="data"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def read(write):
    """Read some content as `train` does or, `after` an earlier read, as its model would."""

    def read(content, name="data", after=None, need_labels=True, **options):
        model = after and after.model
        dialect = Dialect(**{key: options.pop(key) for key in DIALECT if key in options})
        options = Options(dialect=dialect, **options)
        with open_reader(write(content, name), options, model, need_labels) as reader:
            X, labels = reader.read()
        width = X.n_features if reader.takes == "numbers" else None
        classes, several = frozenset(map(str, labels.names)), labels.counts is not None
        return SimpleNamespace(
            features=as_lists(X, reader.takes),
            labels=labels.lists() if several else labels.array().tolist(),
            said="\n".join(reader.describe()),
            takes=reader.takes,
            kinds=reader.named_kinds,
            model=Trained(reader.takes, reader.layout, classes, width, reader.named_kinds, several),
        )

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Put block edges inside rows, and end the sample after 50 lines."""
    monkeypatch.setattr("perceptron._io.source.BLOCK", 61)
