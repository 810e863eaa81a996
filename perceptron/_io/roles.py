"""Gives each column of a table its role, by a trained model's columns if there is one."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from perceptron._io.columns import (
    Choice,
    ColumnError,
    choose,
    listed,
    named,
    named_label,
    only,
    trailing_columns,
    usable_columns,
)
from perceptron._io.header import Column, name_key
from perceptron._io.labels import as_class
from perceptron._io.options import Layout, Options, Takes, Trained
from perceptron._io.reader import Request
from perceptron._io.source import shown

MAX_PADDING = 100  # A short row is padded to at most this many times its cells.


class Roles(NamedTuple):
    label: Column | None
    features: list[Column]
    takes: Takes
    overflow: list[Column]  # Where a text with a delimiter in it runs on.
    empty: list[Column]  # Passed over for being empty, so a value there would be lost.
    unused: list[Column]
    kept: list[Column]
    shortest: int  # A row with fewer cells has lost some.


def find_roles(columns: list[Column], request: Request) -> Roles:
    options, model, need_label = request
    label, features, takes = (
        _match(columns, options, model, need_label) if model else choose(columns, options)
    )
    ignored, kept = named(columns, options.ignore), named(columns, options.keep)
    if label in ignored:
        raise ColumnError(f"{label} is the label, so it cannot be left out with --ignore")
    for column in features + kept:
        if column.nested:
            raise ColumnError(f"{column} holds no plain values; leave it out with --ignore")
    chosen = {label, *features}
    rest = [column for column in columns if column not in chosen]
    trailing = [c for c in trailing_columns(columns) if c not in chosen and c not in ignored]
    runs_on = trailing and takes == "text" and columns[trailing[0].index - 1] in features
    end = trailing[0].index if trailing else len(columns)
    unused = [c for c in rest if c.values and (c.index < end or c in ignored)]
    # Where the columns were named, or are a model's, the others are of no interest.
    passed_over = [] if model or options.text else [c for c in rest if c.index < end]
    empty = [c for c in passed_over if not c.values and c not in ignored]
    overflow, empty = (trailing, empty) if runs_on else ([], empty + trailing)
    shortest = 1 + max(column.index for column in [label, *features, *unused] if column)
    shortest = max(shortest, len(columns) // MAX_PADDING)
    return Roles(label, features, takes, overflow, empty, unused, kept, shortest)


def _match(columns: list[Column], options: Options, model: Trained, need_label: bool) -> Choice:
    """Find the columns that a model was trained on."""
    saved, is_text = model.layout, model.takes == "text"
    width = model.n_features or len(saved.features)
    usable = usable_columns(columns, options)
    label = named_label(columns, usable, options)
    if options.text and not is_text:
        raise ColumnError("--text does not apply, as this is no text model")
    if is_text and label is None and len(usable) > 1:
        label = only(c for c in usable if c.nested or c.mostly(model.classes.__contains__))
    others = [column for column in usable if column is not label]

    if any(saved.names) and any(column.name for column in columns):
        found = _by_name(columns, saved)
        if saved.label is not None and options.label is None:
            label = found[saved.label] or label
        features = [column for i in saved.features if (column := found[i])]
        if not options.text and (lost := [i for i in saved.features if not found[i]]):
            raise ColumnError(
                f"the model needs a column named {shown(saved.names[lost[0]])}, but found "
                f"{listed(columns)}; rename it" + (", or name it with --text" if is_text else "")
            )
        if label in features and options.label is None:
            label = None
        if saved.label is None and label is None:  # A model from Python does not know its name.
            label = only(c for c in usable if c not in features and _has_classes(c, model))
    elif options.text or (label and len(others) == (width or 1)):
        features = others
    elif label and saved.label is None and len(others) == len(saved.names):
        features = [others[place] for place in saved.features]
    elif saved.names and not options.ignore:
        sizes = (len(saved.names), len(saved.names) - 1, width) if model.kinds else ()
        kept = columns if len(columns) in (len(saved.names), *sizes) else usable
        label, features = _by_position(kept, saved, label)
        # With an id in front and no label, every feature would be taken from the wrong column.
        if not (need_label or is_text or options.label) and _is_no_label(label, features, model):
            raise ColumnError(
                f"{label} stands where the label did, but holds no label of the model; "
                "name it with --label, or leave out an extra column with --ignore"
            )
    elif is_text:
        label, features, _ = choose(columns, options, need_label)
    else:
        features = others

    features = named(columns, options.text) or features
    if label is None and need_label:
        raise ColumnError(f"name the label column with --label; found {listed(usable, True)}")
    guessed_texts = is_text and not (saved.features or options.text)
    if (
        label in features
        or not features
        or (len(features) > 1 if guessed_texts else not is_text and len(features) != width)
    ):
        raise ColumnError(
            f"the model needs {'a text' if is_text else width} column(s) beside the label, but "
            f"found {listed(others)}; sort them out with --label, --text and --ignore"
        )
    return label, features, model.takes


def _has_classes(column: Column, model: Trained) -> bool:
    return all(str(as_class(value, True)) in model.classes for value in column.values)


def _is_no_label(label: Column | None, features: list[Column], model: Trained) -> bool:
    """Tell whether a column that comes after a feature has various numbers, but no class."""
    if not label or not label.numeric or all(label.index < column.index for column in features):
        return False
    names = {str(as_class(value, True)) for value in label.values}
    return len(names) > 1 and model.classes.isdisjoint({*names, *label.values})


def _by_name(columns: list[Column], saved: Layout) -> list[Column | None]:
    """Return the column for each saved name. Columns that share a name keep their order."""
    found = dict(zip(_numbered(column.name for column in columns), columns, strict=True))
    return [found.get(key) for key in _numbered(saved.names)]


def _numbered(names: Iterable[str]) -> Iterable[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for key in map(name_key, names):
        seen[key] += 1
        yield key, seen[key]


def _by_position(
    columns: list[Column], saved: Layout, label: Column | None
) -> tuple[Column | None, list[Column]]:
    """Take the columns as they stood in training: all, all but the label, or the features alone."""
    every = range(len(saved.names))
    for kept in (every, [i for i in every if i != saved.label], sorted(saved.features)):
        if len(kept) == len(columns):
            found: dict[int | None, Column] = dict(zip(kept, columns, strict=True))
            placed = found.get(saved.label)
            if placed is label or (label is None and placed and not placed.wordy):
                return placed, [found[i] for i in saved.features]
    raise ColumnError(
        f"found {listed(columns, True)}, which do not match the {len(every)} columns that the "
        "model was trained on; name them with --label, --text or --ignore, or pass --format lines"
    )
