"""What is known about a file before it is read: from the user, and from a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    """The command line's file options. None leaves the matter to be guessed."""

    format: str | None = None
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    quote: str | None = None
    decimal: str | None = None
    header: bool | None = None
    label: str | None = None
    text: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Layout:
    """The training file's format and columns, which are saved with the model."""

    format: str = ""  # Empty for a model that was trained in Python.
    names: list[str] = field(default_factory=list)  # All empty if there was no header.
    label: int | None = None
    features: list[int] = field(default_factory=list)
    decimal: str = "."

    def __post_init__(self) -> None:
        places = [*self.features, *([] if self.label is None else [self.label])]
        if not (
            all(isinstance(text, str) for text in (self.format, *self.names))
            and all(type(place) is int and 0 <= place < len(self.names) for place in places)
            and isinstance(self.names, list)
            and self.decimal in (".", ",")
        ):
            raise ValueError("the columns do not fit together")


@dataclass(frozen=True)
class Trained:
    """What a model needs from a file."""

    layout: Layout
    classes: frozenset[str]
    n_features: int | None  # None for a text model.
