"""A scorecard as JSON and arrays, and back. It holds no cell but category names and words."""

from typing import Any

import numpy as np

from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count, check_flag, check_number
from perceptron._features.table.columns import LEFT_OUT, USED, Column
from perceptron._features.table.fields import UNITS, Bins, Field, Names, Numbers, Values
from perceptron._features.table.layout import GRIDS, Layout
from perceptron._features.table.scorecard import Scorecard
from perceptron._features.table.summary import groups
from perceptron._features.text.encoder import TextEncoder
from perceptron._model.model import Model
from perceptron._model.packing import stored_floats


def pack(card: Scorecard) -> tuple[dict[str, Any], Arrays]:
    """All fields' numbers go into one array, in turn: a file of many arrays is slow to open."""
    meta, arrays = card.linear.pack()
    columns, numbers = [], [np.empty(0)]
    for place, column in enumerate(card.layout.columns):
        fields: list[dict[str, Any]] = []
        for field in column.fields:
            if isinstance(field, Bins):
                fields.append({"unit": field.unit, "edges": len(field.edges)})
                numbers += [field.edges, field.ranks]
            elif isinstance(field, Values):
                fields.append({"values": len(field.known)})
                numbers.append(field.known)
            else:
                fields.append({"names": field.known})
        entry: dict[str, Any] = {"name": column.name, "type": column.type, "gaps": column.gaps}
        entry |= {"order": column.order, "fields": fields}
        if column.words:
            entry["words"], own = column.words.pack()
            arrays |= {f"words{place}_{name}": array for name, array in own.items()}
        columns.append(entry)
    meta |= {"columns": columns, "crosses": card.layout.crosses, "named": card.named}
    meta |= {"max_cells": card.layout.max_cells, "slope_spread": card.layout.slope}
    meta |= {"emphasis": card.layout.emphasis, "silent": sorted(card.layout.silent)}
    meta["one_hots"] = [(run.start, run.stop) for run in card.layout.one_hots]
    return meta, arrays | {
        "bins": np.concatenate(numbers),
        "means": card.means,
        "spreads": card.spreads,
    }


def unpack(meta: dict[str, Any], arrays: Arrays) -> Scorecard:
    """Undo `pack`, trusting nothing."""
    linear, numbers = Model.unpack(meta, arrays), _Numbers(arrays["bins"])
    if len(linear.classes) < 2 or linear.weights.dtype != np.float32 or not linear.calibration:
        raise ValueError("a table model needs two classes or more, float32 and a calibration")
    columns = []
    for place, entry in enumerate(meta["columns"]):
        (name, order), words, prefix = (
            _strings([entry["name"], entry["order"]]),
            None,
            f"words{place}_",
        )
        if "words" in entry:
            own = {
                key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)
            }
            words = TextEncoder.unpack(entry["words"], own)
        fields = [_field(name, field, numbers) for field in entry["fields"]]
        columns.append(Column(name, entry["type"], fields, words, _strings(entry["gaps"]), order))
        _check_column(columns[-1])
    if len({column.name for column in columns}) < len(columns):
        raise ValueError("two of its columns have the same name")
    crosses = [tuple(check_count("a field", f, minimum=0) for f in c) for c in meta["crosses"]]
    if not all(len(cross) in GRIDS for cross in crosses):
        raise ValueError(f"a cross must have 1 to {max(GRIDS)} fields")
    silent = [check_count("a field", place, minimum=0) for place in meta["silent"]]
    one_hots = [range(start, stop) for start, stop in meta["one_hots"]]
    ends = [0, *(end for run in one_hots for end in (run.start, run.stop))]
    if ends != sorted(ends):
        raise ValueError("its one-hot runs overlap")
    max_cells = check_count("max_cells", meta["max_cells"])
    slope, emphasis = (check_number(n, meta[n], maximum=1e6) for n in ("slope_spread", "emphasis"))
    layout = Layout(columns, max_cells, slope, emphasis, silent, one_hots, crosses)
    if layout.n_features != linear.weights.n_features:
        raise ValueError(
            f"it has {linear.weights.n_features} weights for {layout.n_features} cells"
        )
    shape = len(groups(layout)), linear.weights["w"].shape[1]
    means, spreads = (
        stored_floats(arrays, "means", shape),
        stored_floats(arrays, "spreads", shape[:1]),
    )
    return Scorecard(layout, linear, check_flag("named", meta["named"]), means, spreads)


class _Numbers:
    """Hands out runs of the saved array."""

    def __init__(self, array: Any) -> None:
        if array.ndim != 1 or array.dtype.char != "d":
            raise ValueError("bins is not a list of float64")
        self.rest = np.array(array, np.float64)

    def rising(self, count: Any) -> Numbers:
        run, self.rest = np.split(self.rest, [check_count("a field's size", count, minimum=0)])
        if len(run) < count or np.isnan(run).any() or (run[1:] < run[:-1]).any():
            raise ValueError("its bins are missing or out of order")
        return run


def _field(column: str, entry: dict[str, Any], numbers: _Numbers) -> Field:
    if "names" in entry:
        return Names(column, _strings(entry["names"]))
    if "values" in entry:
        return Values(column, numbers.rising(entry["values"]))
    edges, ranks = numbers.rising(entry["edges"]), numbers.rising(entry["edges"] + 1)
    if entry["unit"] not in UNITS or not 0 <= ranks[0] <= ranks[-1] <= 1:
        raise ValueError(f"the bins of column {column!r} are impossible")
    return Bins(column, entry["unit"], edges, ranks)


def _strings(items: Any) -> list[str]:
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("a name is not a string")
    return list(items)


def _check_column(column: Column) -> None:
    kinds = [type(field) for field in column.fields]
    if column.type in LEFT_OUT:
        fits = not kinds and not column.words
    elif column.textual:
        fits = column.type in ("category", "text") and kinds in ([], [Names])
    else:
        fits = column.type in USED and bool(kinds) and (column.type != "code" or len(kinds) == 2)
    if not fits:
        raise ValueError(f"the fields of column {column.name!r} do not fit its type")
