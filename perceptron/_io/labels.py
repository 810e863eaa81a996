"""Gathers labels as files spell them, and turns them into classes."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._data.factorize import factorize
from perceptron._data.labels import Codes, numbering

# +1, 1 and 1.0 are one number. 007 is a name, and 1,000 may be a thousand.
NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*)(?:,00?|\.0*|\.[0-9]+[eE]\+?[0-9]+)?")

Spelled = list[str] | NDArray[np.float64]


def _whole_number(name: str) -> int | None:
    if not NUMBER.fullmatch(name):
        return None
    number = float(name.replace(",", "."))
    return int(number) if number.is_integer() and abs(number) < 1e15 else None


def as_class(name: str, numbered: bool) -> int | str:
    """The class that a label names, in a model whose classes are `numbered` or not."""
    whole = _whole_number(name) if numbered else None
    return unicodedata.normalize("NFC", name) if whole is None else whole


def spellings_of(labels: Spelled) -> tuple[list[str], Codes]:
    """The labels that occur, and each row's place among them."""
    codes, firsts = factorize(labels)
    if isinstance(labels, list):
        return [labels[first] for first in firsts], codes
    return [str(number).removesuffix(".0") for number in labels[firsts].tolist()], codes


class Labelled(NamedTuple):
    classes: list[int | str]
    codes: Codes
    numbered: bool

    def array(self) -> NDArray[Any]:
        """Each row's class."""
        whole = all(isinstance(label, int) for label in self.classes)
        return np.array(self.classes, np.int64 if whole else object)[self.codes]


class LabelList:
    """Holds each spelling once, and a code for each row."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = {}
        self._codes = [np.empty(0, np.int32)]

    def extend(self, labels: Spelled) -> None:
        spellings, places = spellings_of(labels)
        codes = [self._code_of.setdefault(name, len(self._code_of)) for name in spellings]
        self._codes.append(np.array(codes, np.int32)[places])

    def finish(self, numbered: bool | None = None) -> Labelled:
        """By default the classes are numbers if every label is a whole number."""
        if numbered is None:
            numbered = None not in map(_whole_number, self._code_of)
        named = [as_class(name, numbered) for name in self._code_of]
        classes = sorted(set(named), key=lambda label: (isinstance(label, str), label))
        place = numbering(classes)
        places = np.array([place[label] for label in named], np.int32)
        return Labelled(classes, places[np.concatenate(self._codes)], numbered)
