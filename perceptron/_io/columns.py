"""Decides which column of a table is the label, and which are the features."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from perceptron._io.header import LABEL_NAMES, Column, name_key
from perceptron._io.labels import as_class
from perceptron._io.options import Layout, Options, Trained
from perceptron._io.source import shown


class ColumnError(Exception):
    """The columns leave a doubt. The table adds the file's name."""


class Roles(NamedTuple):
    label: Column | None
    features: list[Column]
    is_text: bool
    spill: list[Column]  # Where a text with a delimiter in it runs on.
    empty: list[Column]  # Passed over for being empty, so a value there would be lost.
    unused: list[Column]
    shortest: int  # A row with fewer cells has lost some.

    def layout(self, decimal: str) -> Layout:
        kept = filter(None, [self.label, *self.features, *self.unused])
        place = {column: i for i, column in enumerate(sorted(kept, key=lambda c: c.index))}
        label = place[self.label] if self.label else None
        features = [place[column] for column in self.features]
        return Layout("table", [column.name for column in place], label, features, decimal)


Choice = tuple[Column | None, list[Column], bool]  # The label, the features, and if they are text.


def find_roles(
    columns: list[Column], options: Options, model: Trained | None, need_label: bool
) -> Roles:
    label, features, is_text = (
        _match(columns, options, model, need_label) if model else _choose(columns, options)
    )
    ignored = {find_column(columns, name) for name in options.ignore}
    if label in ignored:
        raise ColumnError(f"{label} is the label, so it cannot be left out with --ignore")
    chosen = {label, *features}
    rest = [column for column in columns if column not in chosen]
    loose = [c for c in _loose_ends(columns) if c not in chosen and c not in ignored]
    spill = loose if loose and is_text and columns[loose[0].index - 1] in features else []
    first_loose = loose[0].index if loose else len(columns)
    unused = [c for c in rest if c.values and (c.index < first_loose or c in ignored)]
    # Where the columns were named, or are a model's, the others are of no interest.
    passed_over = [] if model or options.text else [c for c in rest if c.index < first_loose]
    empty = [c for c in passed_over if not c.values and c not in ignored] + ([] if spill else loose)
    shortest = 1 + max(column.index for column in [label, *features, *unused] if column)
    shortest = max(shortest, len(columns) // 100)  # or padding could dwarf the file
    return Roles(label, features, is_text, spill, empty, unused, shortest)


def _choose(columns: list[Column], options: Options, need_label: bool = True) -> Choice:
    """Take the roles from the options, and from the file where it leaves no doubt."""
    texts = _texts(columns, options)
    free = [column for column in _usable(columns, options) if column not in texts]
    label = _named_label(columns, free, options) or _evident_label(free, texts)
    if len(free) + len(texts) < 2 and need_label:
        raise ColumnError(
            f"a label and at least one more column are needed, but found {listed(free + texts)}; "
            "if the file was split wrongly, pass --delimiter or --format"
        )
    if label is None and need_label:
        raise ColumnError(f"name the label column with --label; found {listed(free, True)}")
    if label in texts:
        raise ColumnError(f"{label} cannot be both --label and --text")
    if texts:
        return label, texts, True

    features = [column for column in free if column is not label]
    words = [column for column in features if not column.numeric]
    if words and len(features) > 1:
        numbers = [column for column in features if column.numeric]
        raise ColumnError(
            f"there is text in {listed(words, True)}"
            + (f", and numbers in {listed(numbers)}" if numbers else "")
            + "; name the text to learn from with --text, or leave columns out with --ignore"
        )
    return label, features, bool(words)


def _match(columns: list[Column], options: Options, model: Trained, need_label: bool) -> Choice:
    """Find the columns that a model was trained on."""
    saved, is_text = model.layout, model.n_features is None
    usable = _usable(columns, options)
    label = _named_label(columns, usable, options)
    if options.text and not is_text:
        raise ColumnError("--text does not apply, as the model was trained on numbers")
    if is_text and label is None and len(usable) > 1:
        label = _only(column for column in usable if column.mostly(model.classes.__contains__))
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
    elif options.text or (label and len(others) == (model.n_features or len(saved.features) or 1)):
        features = others
    elif saved.names and not options.ignore:
        kept = columns if len(columns) == len(saved.names) else usable
        label, features = _by_position(kept, saved, label)
        # With an id in front and no label, every feature would be taken from the wrong column.
        if not (need_label or is_text or options.label) and _is_no_label(label, features, model):
            raise ColumnError(
                f"{label} stands where the label did, but holds no label of the model; "
                "name it with --label, or leave out an extra column with --ignore"
            )
    elif is_text:
        label, features, _ = _choose(columns, options, need_label)
    else:
        features = others

    features = _texts(columns, options) or features
    if label is None and need_label:
        raise ColumnError(f"name the label column with --label; found {listed(usable, True)}")
    if label in features or not features or (not is_text and len(features) != model.n_features):
        raise ColumnError(
            f"the model needs {model.n_features or 'text'} column(s) beside the label, but found "
            f"{listed(others)}; sort them out with --label and --ignore"
        )
    return label, features, is_text


def _is_no_label(label: Column | None, features: list[Column], model: Trained) -> bool:
    """Tell whether a column that comes after a feature has various numbers, but no class."""
    if not label or not label.numeric or all(label.index < column.index for column in features):
        return False
    names = {str(as_class(value, True)) for value in label.values}
    return len(names) > 1 and model.classes.isdisjoint({*names, *label.values})


def find_column(columns: list[Column], name: str) -> Column:
    """Look up a header name in any letter case, or a number from 1."""
    named = [
        column for column in columns if column.name and name_key(column.name) == name_key(name)
    ]
    if len(named) > 1:
        raise ColumnError(f"{listed(named)} have the same name; give the number of one")
    numbered = [column for column in columns if str(column.index + 1) == name.strip()]
    if not named + numbered:
        raise ColumnError(f"there is no column {shown(name)}; found {listed(columns, True)}")
    return (named + numbered)[0]


def _loose_ends(columns: list[Column]) -> list[Column]:
    """Return the last columns, if they are unnamed and all but empty."""
    end = len(columns)
    while end > 1 and not columns[end - 1].name and columns[end - 1].filled < 0.1:
        end -= 1
    return columns[end:]


def listed(columns: list[Column], examples: bool = False) -> str:
    parts = [
        f"{column} with {shown(next(iter(column.values)))}"
        if examples and column.values
        else str(column)
        for column in columns
    ]
    if len(parts) > 16:
        parts[10:-3] = [f"{len(parts) - 13} more"]
    return ", ".join(parts) or "no column"


def _only(columns: Iterable[Column]) -> Column | None:
    found = list(columns)
    return found[0] if len(found) == 1 else None


def _texts(columns: list[Column], options: Options) -> list[Column]:
    return list(dict.fromkeys(find_column(columns, name) for name in options.text))


def _usable(columns: list[Column], options: Options) -> list[Column]:
    """Leave out what is ignored or empty, and the unnamed index that pandas and R write."""
    skipped = {*_loose_ends(columns), *(find_column(columns, name) for name in options.ignore)}
    first, n_named = columns[0], sum(bool(column.name) for column in columns)
    # The index of joined frames repeats. Beside one named column, such numbers may be the labels.
    is_index = n_named > 1 or (n_named == 1 and len(first.values) == first.count)
    if is_index and not first.name and first.mostly(str.isdigit):
        skipped.add(first)
    return [column for column in columns if column.values and column not in skipped]


def _named_label(columns: list[Column], free: list[Column], options: Options) -> Column | None:
    if options.label is not None:
        return find_column(columns, options.label)
    named = [column for column in free if name_key(column.name) in LABEL_NAMES]
    return _only(column for column in named if name_key(column.name) == "label") or _only(named)


def _evident_label(free: list[Column], texts: list[Column]) -> Column | None:
    """Return the one column of short repeating values beside the text."""
    if texts:
        return _only(column for column in free if column.repeating)
    words = [c for c in free if not c.numeric and (c.wordy or not c.repeating)]
    text = max(words, key=lambda column: column.length, default=None)
    label = _only(column for column in free if column.repeating and column is not text)
    if not text or not label or (label.wordy and text.repeating and 2 * label.length > text.length):
        return None
    return label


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
