"""How people and spreadsheets spell numbers, booleans and dates."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from itertools import islice

from perceptron._io.options import NUMBER_GAPS, Kind

BOOLEANS = {"true": True, "false": False}
DECIMAL_EVIDENCE = 1000  # How many numbers are looked at for the decimal mark.
EXACT_DIGITS = 15  # Longer codes would run together as floats.
PROBE = 100  # Different values, of which one must fit a kind for the others to be tried.
STRAY_SHARE = 0.01  # Words this rare among numbers or dates are mistakes, and not categories.
STRAY_RATIO = 10  # So are words that the different numbers outnumber this many times.

NUMBERS = {
    decimal: re.compile(
        r"(?P<bracket>\()?(?P<sign>[-+]?)(?:[$€£¥₹] ?(?P<minus>-)?)?"
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}|[0-9]*+)"
        rf"(?:[{decimal}](?P<fraction>[0-9]*+))?(?:[eE](?P<exponent>[-+]?[0-9]{{1,9}}))?"
        r"(?: ?(?P<unit>[%$€£¥₹]))?(?(bracket)\)|(?P<trailing>-)?)"
    )
    for decimal, group in ((".", ", '’"), (",", ". '’"))
}
CODE = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE | re.ASCII)

PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?")
ISO_DATE = re.compile(PLAIN_DATE.pattern + r"(?:(?<=\.\d{6})\d+)?(?:Z| UTC|[-+][\d:]{2,5})?")
MONTH = (
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
OTHER_DATES = [
    r"\d{4}([-/.])\d\d?\1\d\d?",
    # With points and a short year, the month has two digits: 1.2.10 is a version.
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?:\d{4}|(?<!\.\d\.)\d\d)",
    rf"\d\d?[ -]{MONTH}[ -]\d\d(?:\d\d)?",
    rf"{MONTH} \d\d?, \d\d\d\d",
]
OTHER_DATE = re.compile(rf"(?:{'|'.join(OTHER_DATES)})(?: \d\d?:\d\d(?::\d\d)?(?: [AP]M)?)?")
TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def guess_kind(values: Mapping[str, int], gaps: Collection[str]) -> Kind | None:
    """Judge a column by how often it has each value. None if it has only gaps."""
    filled = [value for value in values if value not in gaps and value not in NUMBER_GAPS]
    if not filled:
        return None
    if len(filled[0]) > EXACT_DIGITS and all(map(str.isdigit, filled)):
        return "string"
    if are_plain_numbers(filled, "."):
        return "number"
    if are_booleans(filled):
        return "boolean"
    count = sum(values[value] for value in filled)
    tests: dict[Kind, Callable[[str], bool]] = {"date": _is_date, "number": is_number}
    for kind, fits in tests.items():
        if not any(map(fits, filled[:PROBE])):
            continue
        strays = [values[value] for value in filled if not fits(value)]
        if 2 * sum(strays) < count and (
            sum(strays) <= max(1, STRAY_SHARE * count) or STRAY_RATIO * len(strays) <= len(filled)
        ):
            return kind
    return "string"


class Spellings:
    """Categories that programs spell in their own ways: 7, 7.0 and 07, or True and TRUE."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[Decimal | str, str | None] = {}  # None if several have the value.
        for name in names:
            if (value := self._value(name)) is not None:
                self._names[value] = None if value in self._names else name

    def __bool__(self) -> bool:
        return bool(self._names)

    def find(self, cell: str) -> str:
        """The one name with the cell's value, or else the cell."""
        value = self._value(cell)
        return cell if value is None else self._names.get(value) or cell

    @staticmethod
    def _value(cell: str) -> Decimal | str | None:
        if CODE.fullmatch(cell):
            return Decimal(cell)
        return cell.lower() if cell.lower() in BOOLEANS else None


def are_booleans(cells: Collection[str]) -> bool:
    return bool(cells) and all(cell.lower() in BOOLEANS for cell in cells)


def _is_date(cell: str) -> bool:
    found = OTHER_DATE.fullmatch(cell)
    if found and found["mark"]:
        month, day = sorted(map(int, found.group("first", "second")))
        return 1 <= month <= 12 and day <= 31
    return bool(found or ISO_DATE.fullmatch(cell))


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def parse_number(cell: str, decimal: str) -> float | None:
    """Read 1,200, 12.5%, $3, (4) and the like. None if the cell is no number.

    While the decimal mark is unknown, which is "", a comma makes no number.
    """
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    found = NUMBERS[decimal or "."].fullmatch(cell) if decimal or "," not in cell else None
    if not found or not (found["whole"] or found["fraction"]):
        return float(cell) if INFINITY.fullmatch(cell) else None
    bracket, sign, minus, whole, fraction, exponent, unit, trailing = found.groups("")
    whole = whole if whole.isdigit() else "".join(filter(str.isdigit, whole))
    number = float(f"0{whole}.{fraction}e{int(exponent or 0) - 2 * (unit == '%')}")
    return -number if bracket or minus or trailing or sign == "-" else number


def are_plain_numbers(cells: Iterable[str], decimal: str) -> bool:
    """Tell whether every cell is a number as programs write them. One search, for speed."""
    plain = rf"(?:[-+]?(?:[0-9]++[{decimal}]?|[{decimal}][0-9])[0-9]*+(?:[eE][-+]?[0-9]++)?\0)*+"
    return bool(re.fullmatch(plain, "\0".join([*cells, ""])))


def find_decimal(cells: Iterable[str]) -> tuple[str, list[str]]:
    """Return the decimal mark that most numbers show, or "", and those that either would fit."""
    marked = islice((cell for cell in cells if "," in cell or "." in cell), DECIMAL_EVIDENCE)
    fits = {cell: [m for m in ".," if parse_number(cell, m) is not None] for cell in marked}
    clear = Counter(marks[0] for marks in fits.values() if len(marks) == 1)
    ambiguous = [cell for cell, marks in fits.items() if len(marks) == 2]
    return max(clear, key=clear.__getitem__, default=""), ambiguous


def date_order(cells: Iterable[str]) -> str | None:
    """Return "day-first" or "month-first", "" if no date raises the question, or None in doubt."""
    order: str | None = ""
    for found in filter(None, map(OTHER_DATE.fullmatch, cells)):
        if found["mark"]:
            if found["mark"] == "." or int(found["first"]) > 12:
                return "day-first"
            if int(found["second"]) > 12:
                return "month-first"
            order = None
    return order


def date_patterns(order: str) -> list[str]:
    """The `strptime` patterns of a date whose marks are all slashes. Short years come first."""
    starts = {"day-first": ["%d/%m/"], "month-first": ["%m/%d/"]}.get(order, [])
    starts += ["%d/%b/", "%d %b ", "%b %d, "]
    return [start + year for year in ("%y", "%Y") for start in starts] + ["%Y/%m/%d"]
