"""Naive learners on dense rows, which share no code with the package, and data to feed them."""

import numpy as np
from scipy import sparse


def textbook(X, y, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(1, epochs + 1):
        clean = True
        for x, sign in zip(X, y, strict=True):
            if sign * (w @ x + b) <= 0:
                w, b, clean = w + sign * x, b + sign, False
        if clean:
            return w, b, epoch
    return w, b, epochs


def light(X, y, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for x, label in list(zip(X, y, strict=True)) * epochs:
        error = label - int(w @ x + b > 0)
        w, b = w + error * x, b + error
    return w, b


class Averaged:
    """Keeps the whole weight vector after every update."""

    def __init__(self, n_features):
        self.w, self.kept = np.zeros(n_features), []

    def fit(self, X, y, epochs, seed):
        rng, order, history = np.random.default_rng(seed), np.arange(len(X)), []
        while len(history) < epochs and history[-1:] != [0]:
            rng.shuffle(order)
            before = len(self.kept)
            for i in order:
                if y[i] * (self.w @ X[i]) <= 0:
                    self.w = self.w + y[i] * X[i]
                    self.kept.append(self.w)
            history.append(len(self.kept) - before)
        return np.mean(self.kept, axis=0), history


def margin_rule(X, y, epochs, margin=2.0, average=True, weights=None, window=None):
    """`Perceptron` in row order, through every epoch. Returns coef_ and intercept_."""
    n_classes = y.max() + 1
    W = np.zeros((n_classes if n_classes > 2 else 1, X.shape[1] + 1))
    total, clock, norms, seen = np.zeros_like(W), 0.0, [], []
    weights = np.ones(len(X)) if weights is None else weights
    for x, label, weight in list(zip(X, y, weights, strict=True)) * epochs:
        if weight == 0:
            continue
        limit = 16 * np.mean(norms) if margin and any(norms) else np.inf
        if len(norms) < 4 and 0 < 1024 * (x @ x) < limit / 16 < np.inf:
            share = 256 * (x @ x) / limit
            shrink = np.append(np.full(len(x), np.sqrt(share)), share)
            W, total, norms = W * shrink, total * shrink, [share * norm for norm in norms]
        norms.append(min(x @ x, limit))
        seen.append(weight)
        scale = np.mean(norms)
        step = weight / np.mean(seen) * (np.sqrt(limit / (x @ x)) if x @ x > limit else 1)
        scores, move = W @ np.append(x, 1), step * np.append(x, 0.1 * scale)
        if n_classes == 2:
            if (2 * label - 1) * scores[0] <= margin * scale:
                W[0] += (2 * label - 1) * move
        else:
            rival = max((c for c in range(n_classes) if c != label), key=lambda c: scores[c])
            if scores[label] - scores[rival] <= margin * scale:
                W[label] += move
                W[rival] -= move
        tick = max(1, clock / window) if window else 1
        total, clock = total + tick * W, clock + tick
    W = total / clock if average else W
    return W[:, :-1], W[:, -1]


def make_data(n_rows=120, n_features=21, n_classes=2, seed=0, noise=0.1, density=0.5):
    """Multiples of 1/8, which every float type holds exactly, labelled by a noisy linear rule."""
    rng = np.random.default_rng(seed)
    X = np.round(8 * rng.normal(size=(n_rows, n_features))) / 8
    X *= rng.random(X.shape) < density
    y = (X @ rng.normal(size=(n_features, n_classes))).argmax(axis=1)
    y = np.where(rng.random(n_rows) < noise, rng.integers(n_classes, size=n_rows), y)
    y[:n_classes] = np.arange(n_classes)
    return X, y


def csr(X, index=np.int32, pointer=None):
    matrix = sparse.csr_array(X)
    matrix.indices = matrix.indices.astype(index)
    matrix.indptr = matrix.indptr.astype(pointer or index)
    return matrix


def scrambled(X):
    """CSR with each value stored as two halves, in random order."""
    rng = np.random.default_rng(0)
    columns = [rng.permutation(np.repeat(np.flatnonzero(x), 2)) for x in X]
    values = np.concatenate([x[at] / 2 for x, at in zip(X, columns, strict=True)])
    indptr = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array((values, np.concatenate(columns), indptr), shape=X.shape)


def pairs(X):
    return [(np.flatnonzero(x), x[x != 0]) for x in X]


def same_bits(a, b):
    return np.array_equal(a.coef_, b.coef_) and np.array_equal(a.intercept_, b.intercept_)


LAYOUTS = {
    "dense": np.asarray,
    "csr32": csr,
    "csr64": lambda X: csr(X, np.int64),
    "mixed": lambda X: csr(X, np.int32, np.int64),
    "repeats": scrambled,
}
