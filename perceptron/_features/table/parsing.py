"""Reads one cell as a number or as a date. Each reader gives NaN for a gap, and None for a word."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from math import nan
from typing import Any, TypeAlias

import numpy as np

from perceptron._features.table.frames import is_gap

Parser: TypeAlias = Callable[[Any], float | None]

GAPS = frozenset(("", "?", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>"))
TRUTHS = {"true": 1.0, "false": 0.0}
FORMATTED = re.compile(r"[-+−]?[$€£¥]? ?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)? ?[%€]?")
PLAIN = str.maketrans("−", "-", "$€£¥%, ")
ORDERS = ("day first", "month first")
WRITTEN_DATE = re.compile(
    r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?: (\d\d?):(\d\d)(?::(\d\d))? ?([AP]M)?)?", re.IGNORECASE
)
EPOCH = datetime(1970, 1, 1)


def as_number(cell: Any) -> float | None:
    """A number, also as in "$1,200" or "12.5%"; a boolean as 0 or 1; or a duration in seconds."""
    if isinstance(cell, str):
        try:
            return None if "_" in cell else float(cell)
        except ValueError:
            word = cell.strip().lower()
            if FORMATTED.fullmatch(word):
                return float(word.translate(PLAIN))
            return nan if word in GAPS else TRUTHS.get(word)
    if is_gap(cell):
        return nan
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    try:
        return None if isinstance(cell, np.datetime64) else float(cell)
    except OverflowError:
        return float(str(cell))
    except (TypeError, ValueError):
        return None


def as_seconds(cell: Any, order: str = "") -> float | None:
    """A date, a time of day or both, as whole seconds since 1970; in UTC if it has a time zone.

    A string with the year last is a date only in one of the ORDERS.
    """
    if isinstance(cell, str):
        text = cell.strip()
        try:
            if text[4:5] == "-":
                cell = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
            elif text[2:3] == ":":
                cell = time.fromisoformat(text)
            elif (found := WRITTEN_DATE.fullmatch(text)) and (order or len(found[1]) == 4):
                cell = _written_date(found, order)
            else:
                return nan if text.lower() in GAPS else None
        except ValueError:
            return None
    elif is_gap(cell):
        return nan
    if isinstance(cell, np.datetime64):
        return float(cell.astype("M8[s]").astype(np.int64))
    if isinstance(cell, time):
        cell = datetime.combine(EPOCH, cell)
    elif not isinstance(cell, date):
        return None
    elif not isinstance(cell, datetime):
        cell = datetime.combine(cell, time())
    elapsed = cell - (EPOCH if cell.tzinfo is None else EPOCH.replace(tzinfo=UTC))
    return float(elapsed.days * 86400 + elapsed.seconds)


def _written_date(found: re.Match[str], order: str) -> datetime:
    first, second, third, hour, *rest = (int(part or 0) for part in found.groups()[:6])
    if found[7]:
        hour = hour % 12 + 12 * (found[7].upper() == "PM")
    if len(found[1]) == 4:
        return datetime(first, second, third, hour, rest[0], rest[1])
    if len(found[3]) != 4:
        raise ValueError("a year needs four digits")
    month, day = (second, first) if order == "day first" else (first, second)
    return datetime(third, month, day, hour, rest[0], rest[1])


def date_order(strings: Sequence[str]) -> str:
    """The order in which more of these are dates. "" if they cannot tell, as 01/02/2024 cannot."""
    if not any(map(WRITTEN_DATE.fullmatch, strings[:10])):
        return ""
    first, second = (sum(as_seconds(text, order) is None for text in strings) for order in ORDERS)
    return "" if first == second else ORDERS[first > second]
