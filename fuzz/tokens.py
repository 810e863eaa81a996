"""Fuzz the tokeniser, the n-gram counter and the vocabulary with atheris.

`bash .ci/run dist wheel sanitize fuzz` runs every harness, with and without the sanitizers.
On any build, `python fuzz/tokens.py -max_total_time=60` runs one.
"""

import random
import sys

import atheris
import numpy as np

from perceptron._features.text.ngrams import Counter, CounterPool
from perceptron._features.text.vocabulary import Vocabulary

# The fuzzer sees no coverage in the kernels, so half its inputs only seed a draw from these.
PIECES = [*"abAZ09   ||.'-_\n\0éßİΣ中ก́😀\u200d\ufe0f\ud800\U0010ffff", "word", "x" * 70]


@atheris.instrument_func
def check(data: bytes) -> None:
    if len(data) < 3:
        return
    words, chars = ((min(b % 6, b // 6 % 6), max(b % 6, b // 6 % 6)) for b in data[:2])
    encoding = ("utf-8", "latin-1", "utf-16-le")[data[2] % 3]
    try:
        text = data[3:].decode(encoding, "surrogatepass")
    except UnicodeDecodeError:
        text = data[3:].decode(encoding, "replace")
    if len(data) % 2:
        rng = random.Random(data)
        text = "".join(rng.choices(PIECES, k=rng.randrange(400)))
    texts = tuple(text.split("|"))
    settings = words, chars, data[2] > 127

    vocabulary = Vocabulary()
    learned = Counter(vocabulary, *settings, learn=True).count(texts)
    keys, spelling = vocabulary.arrays()
    spelling.tobytes().decode()  # raises unless the names are valid UTF-8
    assert len(vocabulary.names(np.arange(len(keys)))) == len(set(keys.tolist()))

    # A saved and restored vocabulary must find exactly what was learned.
    found = CounterPool(Vocabulary(keys, spelling), *settings).count(texts)
    assert all(map(np.array_equal, learned, found))

    half = Vocabulary()
    half.absorb(vocabulary, np.arange(0, len(keys), 2))
    first_row = learned[1][: learned[2][1]]
    assert CounterPool(half, *settings).columns(texts[0]) == sorted(
        first_row[first_row % 2 == 0] // 2
    )


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
