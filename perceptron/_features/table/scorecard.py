"""`Scorecard`: everything that a `TableClassifier` has learned, swapped in as one object."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from perceptron._data.frames import as_frame, index_of
from perceptron._data.labels import Floats
from perceptron._features.table import encoder
from perceptron._features.table.columns import USED, Column
from perceptron._features.table.fields import SET
from perceptron._features.table.frames import Frame
from perceptron._features.table.layout import Layout
from perceptron._model.model import Model

Entries: TypeAlias = tuple[NDArray[np.int32], NDArray[np.float32]]


class Scorecard:
    """A layout, a linear model over its rows, and the summary of its terms.

    `named` says whether the columns had names, by which later frames are then matched.
    """

    def __init__(
        self, layout: Layout, linear: Model, named: bool, means: Floats, spreads: Floats
    ) -> None:
        self.layout, self.linear, self.named = layout, linear, named
        self.means, self.spreads = means, spreads
        self.used = [column for column in layout.columns if column.type in USED]

    def scores(self, X: Any, n_jobs: int | None) -> NDArray[Any]:
        """The scores of a frame's rows."""
        frame = Frame(X)
        coded = encoder.encode(frame, places_in(frame, self.layout.columns, self.named), n_jobs)
        coded = self.layout.add_one_hots(coded)
        return self.layout.scores(self.linear.weights, coded, range(frame.n_rows), n_jobs)

    def read_one(self, row: Any) -> tuple[list[int], list[str]]:
        """One row's code for each field, and its texts."""
        if type(row) is not dict:
            row = self._as_dict(row)
        codes, texts = [], []
        for column in self.used:
            if column.name not in row:
                row = self._as_dict(row)
            cell = column.read_one(row[column.name])
            for field in column.fields:
                codes.append(field.code(cell))
            if column.words:
                texts.append(cell)
        for run in self.layout.one_hots:  # the last flag that is set
            flags = codes[run.start : run.stop]
            codes.append(len(flags) - flags[::-1].index(SET) if SET in flags else 0)
        return codes, texts

    def entries(self, codes: list[int], texts: list[str]) -> Entries:
        """One row as `Layout.rows` has it."""
        layout = self.layout
        cells, values = layout.terms.expand_one(codes)
        for text, (_, words), first in zip(texts, layout.texts, layout.first_words, strict=False):
            counts = words.rows((text,), None)
            cells = np.concatenate((cells, counts.columns + np.int32(first)))
            values = np.concatenate((values, counts.values * np.float32(layout.emphasis)))
        return cells, values

    def score_one(self, row: Any) -> Any:
        """One row's score, or an array of one for each class if there are three or more."""
        return self.linear.weights.score_one(self.entries(*self.read_one(row)))

    def _as_dict(self, row: Any) -> dict[str, Any]:
        """A mapping, a pandas row, a frame of one row, or a cell for each column in turn."""
        names = [column.name for column in self.layout.columns]
        frame = as_frame(row)
        if frame is not None:
            if len(frame) != 1:
                raise ValueError(f"this takes one row, but the frame has {len(frame)}")
            row = frame.rows(named=True)[0]
        if isinstance(row, Mapping) or index_of(row) is not None:
            cells = {str(name): cell for name, cell in row.items()}
        elif isinstance(row, list | tuple | np.ndarray) and len(row) == len(names):
            cells = dict(zip(names, row, strict=True))
        else:
            raise ValueError(
                f"a row must be a dict by column name, or a list of {len(names)} cells; "
                f"got {row!r:.100}"
            )
        _require([column.name for column in self.used], cells, "the row")
        return cells


def places_in(frame: Frame, columns: Sequence[Column], named: bool) -> list[tuple[int, Column]]:
    """Where the frame has each column in use: by name if both have names, or else by position."""
    used = [(place, column) for place, column in enumerate(columns) if column.type in USED]
    if named and frame.named:
        places = {name: place for place, name in enumerate(frame.names)}
        _require([column.name for _, column in used], places, "X")
        return [(places[column.name], column) for _, column in used]
    if len(frame.names) != len(columns):
        raise ValueError(
            f"X has {len(frame.names)} features, but TableClassifier is expecting "
            f"{len(columns)} features as input"
        )
    return used


def _require(names: list[str], given: Mapping[str, Any], what: str) -> None:
    missing = [repr(name) for name in names if name not in given]
    if missing:
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        noun = "columns" if len(missing) > 1 else "column"
        raise ValueError(f"{what} lacks the {noun} {', '.join(missing[:5])}{more}")
