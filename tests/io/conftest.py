from types import SimpleNamespace

import numpy as np
import pytest

from perceptron._io.formats import open_reader
from perceptron._io.labels import LabelList
from perceptron._io.options import Options, Trained


def as_dense(values, ids, lengths, n_features):
    X = np.zeros((len(lengths), n_features or ids.max() + 1))
    np.add.at(X, (np.repeat(range(len(lengths)), lengths), ids), values)
    return X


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
        with open_reader(write(content, name), Options(**options), model, need_labels) as reader:
            labels = LabelList()
            parts = list(reader.features(labels.extend))
        classes, codes, _ = labels.finish()
        if reader.layout.format == "svmlight":
            parts = [as_dense(*part, reader.n_features) for part in parts]
        features = [row if reader.is_text else row.tolist() for part in parts for row in part]
        width = None if reader.is_text else len(features[0])
        return SimpleNamespace(
            features=features,
            labels=[classes[code] for code in codes],
            said="\n".join(reader.describe()),
            model=Trained(reader.layout, frozenset(map(str, classes)), width),
        )

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Put block edges inside rows, and end the sample after 50 lines."""
    monkeypatch.setattr("perceptron._io.source.BLOCK", 61)
