"""What the tokeniser needs to know about a character, from Python's Unicode database."""

import enum
import unicodedata

_APOSTROPHES = str.maketrans("‘’ʼ´", "''''")
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "YI "),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI "),
)
_SYLLABLE_ENDINGS = ("HANGUL JUNGSEONG", "HANGUL JONGSEONG")


class Kind(enum.IntEnum):
    """How a character takes part in tokens. `_tokens.pxd` repeats the numbers."""

    SPACE = 1
    LETTER = 2  # joins its neighbours in a word
    MARK = 3  # belongs to the character before it
    SOLO = 4  # a word by itself: an emoji, or a letter of a script without spaces
    PUNCTUATION = 5


def describe(character: str) -> list[tuple[int, Kind, int]]:
    """Decompose and case-fold; give each part's code point, kind and combining class."""
    folded = character
    for _ in range(2):  # each step can uncover work for the others
        folded = unicodedata.normalize("NFKD", folded.translate(_APOSTROPHES)).casefold()
    kinds = [(part, _kind(part)) for part in folded]
    return [
        (ord(" " if kind is Kind.SPACE else part), kind, unicodedata.combining(part))
        for part, kind in kinds
        if kind is not None
    ]


def _kind(character: str) -> Kind | None:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category[0] == "Z" or category in ("Cc", "Cs") or name == "ZERO WIDTH SPACE":
        return Kind.SPACE
    if category == "Cf" or name.startswith("VARIATION SELECTOR"):
        return None  # invisible, like a soft hyphen
    if category[0] == "M" or name.startswith(_SYLLABLE_ENDINGS):
        return Kind.MARK
    if category[0] == "L" and name.startswith(_UNSPACED_SCRIPTS):
        return Kind.SOLO
    if category[0] in "LN" or category == "Pc":
        return Kind.LETTER
    # Unassigned code points are mostly emoji newer than this Python.
    return Kind.SOLO if category in ("So", "Cn", "Co") else Kind.PUNCTUATION
