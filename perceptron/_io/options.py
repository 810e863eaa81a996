"""What is known about a file before it is read: from the user, and from a trained model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# What a model is given: strings, a matrix, an Arrow table, or lists of tokens.
Takes = Literal["text", "numbers", "table", "tokens"]
Kind = Literal["number", "boolean", "date", "string"]

# fmt: off
GAPS = frozenset([
    "", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", "\\N",
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!",
])
# fmt: on
# Among strings, these are words.
NUMBER_GAPS = GAPS | {"na", "none", "NAN", "-", "--", "–", "—", ".", "0000-00-00"}


class Dialect(NamedTuple):
    """How a table is written. Options set some fields, and guesses fill in those left None."""

    delimiter: str | None = None  # A space stands for any run of spaces and tabs.
    quote: str | None = None  # Empty for none.
    header: bool | None = None
    decimal: str | None = None
    dates: str | None = None  # "day-first" or "month-first".
    escape: str = ""


class Options(NamedTuple):
    """The command line's file options. None leaves the matter to be guessed."""

    format: str | None = None
    encoding: str = "utf-8"
    dialect: Dialect = Dialect()
    label: str | None = None
    label_separator: str | None = None
    text: Sequence[str] = ()
    category: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    missing: Sequence[str] = ()
    linear: bool = False
    first_id: int | None = None
    threads: int | None = None

    @property
    def names(self) -> list[str]:
        """The columns that the options name."""
        named = [self.label, *self.text, *self.category, *self.ignore, *self.keep]
        return [name for name in named if name is not None]


@dataclass(frozen=True)
class Layout:
    """How the training file was written. It is saved in the model's metadata."""

    format: str = ""  # Empty for a model that was trained in Python.
    names: list[str] = field(default_factory=list)  # All empty if there was no header.
    label: int | None = None  # A place in `names`, as the features are.
    features: list[int] = field(default_factory=list)
    decimal: str = "."
    delimiter: str = ""
    dates: str = ""
    label_separator: str = ""
    missing: list[str] = field(default_factory=list)
    width: int | None = None  # A Perceptron's. Files of the first release lack it.
    labels: list[str] = field(default_factory=list)  # The columns of an indicator matrix.

    def __post_init__(self) -> None:
        places = [*self.features, *([] if self.label is None else [self.label])]
        lists = [self.names, self.missing, self.labels]
        texts = [self.format, self.delimiter, self.dates, self.label_separator]
        if not (
            all(isinstance(items, list) for items in lists)
            and all(isinstance(text, str) for items in (texts, *lists) for text in items)
            and all(type(place) is int and 0 <= place < len(self.names) for place in places)
            and self.decimal in (".", ",")
            and self.delimiter not in ("\n", "\r")
            and len(self.delimiter) <= 1
        ):
            raise ValueError("the columns do not fit together")

    @property
    def feature_names(self) -> list[str]:
        """The names under which a model knows the features."""
        names = unique_names(self.names)
        return [names[place] for place in self.features]


def unique_names(header: Sequence[str]) -> list[str]:
    """Name an unnamed column by its place, and number the repeats of a name as pandas does."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for place, given in enumerate(header, 1):
        name = given = given or f"column {place}"
        while name in names:
            repeats[given] += 1
            name = f"{given}.{repeats[given]}"
        names[name] = None
    return list(names)


class Trained(NamedTuple):
    """What a model needs from a file."""

    takes: Takes
    layout: Layout
    classes: frozenset[str]
    n_features: int | None = None  # For numbers.
    kinds: Mapping[str, Kind] = {}  # For a table: its columns, in order.
    multilabel: bool = False
    uses_column_zero: bool = False
    categories: Mapping[str, Sequence[str]] = {}  # For a table: the strings that a column knows.
