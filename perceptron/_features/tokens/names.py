"""Readable names for the built-in features. Models hold only their keys."""

from collections.abc import Sequence
from itertools import groupby
from unicodedata import normalize

from perceptron._features.tokens.words import AFFIX, MAX_LENGTH, MAX_RUN, describe

MAX_SHOWN = 1000  # characters of a word: normalising them is quadratic
CASES = ("uncased", "lower", "upper", "mixed")


def names(tokens: Sequence[str], position: int) -> list[str]:
    """The features of one token, in the order of its columns."""
    near = {
        i: describe(tokens[position + i]) for i in range(-2, 3) if 0 <= position + i < len(tokens)
    }
    initials = [describe(token)[1][:1] for token in tokens]
    case = CASES[("x" in initials) + 2 * ("X" in initials[1:])]

    def name(kind: str, i: int, value: str) -> str:
        shown = (
            normalize("NFC", value[:MAX_SHOWN]) if i in near else "<START>" if i < 0 else "<END>"
        )
        return f"{kind}[{i:+}]={shown}" if i else f"{kind}={shown}"

    def folded(i: int) -> str:
        return near[i][0] if i in near else ""

    def word(i: int) -> str:
        return name("word", i, folded(i))

    def prefix(n: int, i: int = 0) -> str:
        return name(f"prefix{n}", i, folded(i)[:n])

    def suffix(n: int, i: int = 0) -> str:
        return name(f"suffix{n}", i, folded(i)[-n:])

    def shape(i: int, kind: str = "shape", longest: int = 1) -> str:
        runs = groupby(near[i][1] if i in near else "")
        return name(kind, i, "".join("".join(run)[:longest] for _, run in runs))

    return [
        *("bias", word(0), f"length={min(len(folded(0)), MAX_LENGTH)}"),
        *(shape(0), shape(0, "long_shape", MAX_RUN)),
        *(affix(n) for affix in (prefix, suffix) for n in range(1, AFFIX + 1)),
        *map(word, (-2, -1, 1, 2)),
        *(suffix(3, -1), suffix(3, 1), suffix(1, -1), prefix(1, 1)),
        *(f"{word(i)} & {word(i + 1)}" for i in range(-2, 2)),
        f"{word(-1)} & {word(1)}",
        *(f"{word(i)} & {suffix(2, i + 1)}" for i in (-1, 0)),
        *(f"{suffix(2, i)} & {word(i + 1)}" for i in (-1, 0)),
        f"{shape(-1)} & {shape(0)} & {shape(1)}",
        f"{shape(0)} & sentence={case}",
    ]
