"""Seeded raw data: a table, texts, a stream of clicks, and tagged sentences."""

from typing import Any

import numpy as np


def table(n_rows: int, seed: int = 0) -> tuple[dict[str, Any], Any]:
    """Six numbers, one with gaps, and four categories, with curved effects and two interactions."""
    rng = np.random.default_rng(seed)
    x, codes = rng.normal(size=(6, n_rows)), (30 ** rng.random((4, n_rows))).astype(int)
    logits = x[0] + np.abs(x[1]) + np.sin(2 * x[2]) + x[3] * x[4] + x[5] * (codes[0] > 3) - 1
    logits += np.take_along_axis(rng.normal(size=(4, 30)), codes, axis=1).sum(axis=0) / 2
    x[0], x[1] = np.exp(10 + x[0]), np.where(rng.random(n_rows) < 0.05, np.nan, x[1])
    columns = {f"number{at}": values for at, values in enumerate(x)}
    names = np.array([f"level{code}" for code in range(30)])
    columns |= {f"kind{at}": names[values] for at, values in enumerate(codes)}
    return columns, rng.logistic(size=n_rows) < logits


def texts(n_texts: int, seed: int = 0) -> tuple[list[str], Any]:
    """Eighty words each, of which about four tell its topic among five."""
    rng = np.random.default_rng(seed)
    labels, ranks = rng.integers(5, size=n_texts), (20_000 ** rng.random((n_texts, 80))).astype(int)
    cues = 100 + 5 * rng.integers(200, size=ranks.shape) + labels[:, None]
    words = _words(rng, 20_000)[np.where(rng.random(ranks.shape) < 0.05, cues, ranks)]
    return list(map(" ".join, words.tolist())), labels


def sentences(n_sentences: int, seed: int = 0) -> tuple[list[list[str]], list[list[str]]]:
    """Twelve tags in a Markov chain. Most words have an ending that says which they take."""
    rng = np.random.default_rng(seed)
    stems, endings, follows = _words(rng, 5000), _words(rng, 12), rng.integers(12, size=(12, 3))
    tags = np.zeros((n_sentences, 16), int)
    for at in range(1, 16):
        tags[:, at] = follows[tags[:, at - 1], rng.integers(3, size=n_sentences)]
    shown = np.where(rng.random(tags.shape) < 0.8, tags, rng.integers(12, size=tags.shape))
    tokens = np.char.add(stems[(5000 ** rng.random(tags.shape)).astype(int)], endings[shown])
    return tokens.tolist(), tags.astype(str).tolist()


def click_stream(n_events: int, seed: int = 0) -> tuple[list[dict[str, Any]], list[bool]]:
    """Events with four categories and a raw price. Halfway, what draws a click changes."""
    rng = np.random.default_rng(seed)
    sizes = {"site": 200, "ad": 50, "device": 4, "hour": 24}
    codes = {name: (size ** rng.random(n_events)).astype(int) for name, size in sizes.items()}
    prices, later = rng.lognormal(4, 0.6, n_events), np.arange(n_events) * 2 // n_events
    logits = sum(rng.normal(size=(2, sizes[name]))[later, codes[name]] for name in sizes)
    clicks = rng.logistic(size=n_events) < logits - prices / 60
    columns = [[f"{name[0]}{code}" for code in codes[name].tolist()] for name in sizes]
    rows = zip(*columns, prices.tolist(), strict=True)
    return [dict(zip([*sizes, "price"], row, strict=True)) for row in rows], clicks.tolist()


def _words(rng: np.random.Generator, n_words: int) -> Any:
    letters = rng.integers(ord("a"), ord("z") + 1, (n_words, 5), np.uint32)
    return letters.view("U5").ravel()
