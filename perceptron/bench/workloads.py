"""Seeded data of the shapes that linear models meet, labelled by a linear rule with noise."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

NOISE = 0.05


class Data(NamedTuple):
    """Rows to train on, and held-out ones."""

    X: Any
    y: NDArray[np.int64]
    X_test: Any
    y_test: NDArray[np.int64]


class Workload(NamedTuple):
    """A shape of data. `per_row` is the number of non-zeros, or None for dense rows."""

    n_rows: int
    n_features: int
    per_row: int | None = None
    n_classes: int = 2
    shuffle: bool = True

    def __str__(self) -> str:
        name = f"dense {_short(self.n_rows)} x {self.n_features}"
        if self.per_row:
            name = f"sparse {_short(self.n_rows)} x {self.per_row} of {_short(self.n_features)}"
        name += f", {self.n_classes} classes" if self.n_classes > 2 else ""
        return name if self.shuffle else f"{name}, in order"

    def make(self, seed: int = 0) -> Data:
        """The same data for the same seed."""
        rng = np.random.default_rng(seed)
        total = self.n_rows + 10_000
        if self.per_row:
            X = _zipf_rows(rng, total, self.n_features, self.per_row)
        else:
            X = rng.standard_normal((total, self.n_features))
        truth = rng.standard_normal((self.n_features, self.n_classes))
        usual = (X[:1000] @ truth).mean(axis=0)  # or the commonest columns would favour one class
        blocks = (X[start : start + 50_000] for start in range(0, total, 50_000))
        y = np.concatenate([(block @ truth - usual).argmax(axis=1) for block in blocks])
        wrong = np.flatnonzero(rng.random(total) < NOISE)
        y[wrong] = (y[wrong] + rng.integers(1, self.n_classes, len(wrong))) % self.n_classes
        return Data(X[: self.n_rows], y[: self.n_rows], X[self.n_rows :], y[self.n_rows :])


def _zipf_rows(rng: np.random.Generator, n_rows: int, n_features: int, per_row: int) -> Any:
    """Rows of distinct columns, of which the r-th commonest is drawn with a chance near 1 / r."""
    ranks = np.exp(
        rng.random((n_rows, per_row), np.float32) * np.log(np.float32(n_features - per_row))
    )
    ranks = np.sort(ranks.astype(np.int32), axis=1)
    steps = np.arange(per_row, dtype=np.int32)
    ranks = np.maximum.accumulate(ranks - steps, axis=1) + steps - 1  # a repeat takes the next rank
    columns = np.sort(rng.permutation(n_features).astype(np.int32)[ranks], axis=1)
    indptr = np.arange(0, columns.size + 1, per_row, dtype=np.int32)
    values = rng.uniform(0.5, 1.5, columns.size)
    return sparse.csr_array((values, columns.ravel(), indptr), shape=(n_rows, n_features))


def _short(count: int) -> str:
    if count >= 1024 and count.bit_count() == 1:
        return f"2^{count.bit_length() - 1}"
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k"


QUICK = [Workload(15_000, 10), Workload(5_000, 10_000, 15)]
USUAL = [
    Workload(500_000, 54),
    Workload(15_000, 10),
    Workload(300, 10),
    Workload(100_000, 2**18, 30),
]
HEADLINE = [
    Workload(500_000, 54),
    Workload(60_000, 784),
    Workload(20_000, 384, None, 10),
    *USUAL[1:],
    Workload(400_000, 47_000, 76),
]
TEN_EPOCHS = [
    Workload(1_000_000, 2**20, 30),
    Workload(400_000, 47_000, 76),
    Workload(100_000, 2**18, 30),
    Workload(20_000, 1_350_000, 455),
    Workload(5_000, 10_000, 15),
    Workload(1_000_000, 2**20, 30, shuffle=False),
    Workload(500_000, 54),
    Workload(60_000, 784),
    Workload(20_000, 100_000, 100, 20),
    Workload(15_000, 30_000, 20, 150),
    Workload(20_000, 16, None, 26),
    Workload(20_000, 784, None, 10),
]
