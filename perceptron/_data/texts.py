"""The one door for text: any iterable of strings in, a checked tuple out."""

from collections.abc import Iterable, Mapping
from itertools import repeat


def as_texts(texts: Iterable[str], what: str = "text") -> tuple[str, ...]:
    """Take the texts in iteration order, and refuse anything that is not a string."""
    # Iterating over a table or a mapping would quietly give its column names.
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(
            f"expected a list of {what}s, but got a table ({type(texts).__name__}); pass one column"
        )
    # Arrays and Series make a list many times faster than they iterate.
    to_list = getattr(texts, "tolist", None) or getattr(texts, "to_list", None)
    texts = to_list() if to_list else texts
    if isinstance(texts, str | bytes):
        raise TypeError(
            f"expected a list of {what}s, but got one {type(texts).__name__}; pass [text]"
        )
    checked = tuple(texts)
    if not all(map(isinstance, checked, repeat(str))):
        row, value = next((i, t) for i, t in enumerate(checked) if not isinstance(t, str))
        raise TypeError(
            f"row {row} is {value!r:.40} ({type(value).__name__}), but every {what} must be a str"
        )
    return checked
