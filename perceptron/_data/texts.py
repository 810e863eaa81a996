"""The one door for text: any iterable of strings in, a checked tuple out."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from perceptron._data.frames import as_column, as_frame, is_sparse


def as_texts(texts: Iterable[str], what: str = "text") -> tuple[str, ...]:
    """Take the texts in iteration order, and refuse anything that is not a string."""
    if type(texts) is not list:
        texts = _unwrapped(texts, what)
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


def _unwrapped(texts: Any, what: str) -> Any:
    """Arrays and columns make a list many times faster than they iterate."""
    if isinstance(texts, np.ndarray) and texts.ndim <= 1:
        return texts.tolist()
    if (column := as_column(texts)) is not None:
        return column.to_list()
    # Iterating over a table or a mapping would quietly give its column names.
    if isinstance(texts, Mapping | np.ndarray) or is_sparse(texts) or as_frame(texts) is not None:
        raise TypeError(
            f"expected a list of {what}s, but got a table ({type(texts).__name__}); pass one column"
        )
    return texts
