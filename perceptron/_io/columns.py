"""Finds columns by name, and chooses the label and the features of a table to train on."""

from collections.abc import Iterable

from perceptron._io.header import ENOUGH_ROWS, LABEL_NAMES, Column, name_key
from perceptron._io.options import Options, Takes
from perceptron._io.source import shown

SELDOM_FILLED = 0.1  # An unnamed last column with fewer values is where a text runs on.
CATEGORY_REPEATS = 5  # How often a lone column's single words recur, if they are categories.


class ColumnError(Exception):
    """The columns are ambiguous. The table adds the file's name."""


Choice = tuple[Column | None, list[Column], Takes]  # The label, and the features.


def choose(columns: list[Column], options: Options, need_label: bool = True) -> Choice:
    """Take the roles from the options, and from the file where it is not ambiguous."""
    texts, categories = named(columns, options.text), named(columns, options.category)
    free = [column for column in usable_columns(columns, options) if column not in texts]
    label = named_label(columns, free, options) or _evident_label(free, texts)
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
        return label, texts, "text"

    for column in categories:
        column.kind = "string"
    features = [column for column in free if column is not label]
    if len(features) == 1 and _is_text(features[0]) and not (categories or options.linear):
        return label, features, "text"
    others = [column for column in features if column.kind not in ("number", "boolean")]
    several_labels = label is not None and (label.nested or options.label_separator is not None)
    if not (options.linear or several_labels):
        ignored = named(columns, options.ignore)
        late = [c for c in columns if c.name and not c.values and c not in (label, *ignored)]
        return label, sorted(features + late, key=lambda column: column.index), "table"
    if others:
        raise ColumnError(
            ("--linear needs" if options.linear else "several labels a row need text or")
            + f" numbers, but found {listed(others, True)}; leave columns out with --ignore, "
            + ("or leave out --linear" if options.linear else "or name a text with --text")
        )
    return label, [c for c in features if not _counts_rows(c)] or features, "numbers"


def _is_text(column: Column) -> bool:
    is_category = column.repeating and CATEGORY_REPEATS * len(column.values) <= column.count
    return column.kind == "string" and (column.wordy or not is_category)


def _counts_rows(column: Column) -> bool:
    counted = ([str(i + first) for i in range(column.count)] for first in (0, 1))
    return len(column.values) >= ENOUGH_ROWS and list(column.values) in counted


def find_column(columns: list[Column], name: str) -> Column:
    """Look up a header name in any letter case, or a number from 1."""
    matches = [
        column for column in columns if column.name and name_key(column.name) == name_key(name)
    ]
    if len(matches) > 1:
        raise ColumnError(f"{listed(matches)} have the same name; give the number of one")
    numbered = [column for column in columns if str(column.index + 1) == name.strip()]
    if not matches + numbered:
        raise ColumnError(f"there is no column {shown(name)}; found {listed(columns, True)}")
    return (matches + numbered)[0]


def trailing_columns(columns: list[Column]) -> list[Column]:
    """Return the last columns, if they are unnamed, and empty but for text that runs on."""
    end = filled = len(columns)
    while end > 1 and not columns[end - 1].name and columns[end - 1].filled < SELDOM_FILLED:
        end -= 1
        filled -= filled == end + 1 and not columns[end].values
    return columns[end if columns[end - 1].name or columns[end - 1].wordy else filled :]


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


def only(columns: Iterable[Column]) -> Column | None:
    found = list(columns)
    return found[0] if len(found) == 1 else None


def named(columns: list[Column], names: Iterable[str]) -> list[Column]:
    return list(dict.fromkeys(find_column(columns, name) for name in names))


def usable_columns(columns: list[Column], options: Options) -> list[Column]:
    """Leave out what is ignored or empty, and the unnamed index that pandas and R write."""
    skipped = {*trailing_columns(columns), *named(columns, options.ignore)}
    first, n_named = columns[0], sum(bool(column.name) for column in columns)
    # The index of joined frames repeats. Beside one named column, such numbers may be the labels.
    is_index = n_named > 1 or (n_named == 1 and len(first.values) == first.count)
    if is_index and not first.name and first.mostly(str.isdigit):
        skipped.add(first)
    return [column for column in columns if column.values and column not in skipped]


def named_label(columns: list[Column], free: list[Column], options: Options) -> Column | None:
    if options.label is not None:
        return find_column(columns, options.label)
    matches = [column for column in free if name_key(column.name) in LABEL_NAMES]
    return only(column for column in matches if name_key(column.name) == "label") or only(matches)


def _evident_label(free: list[Column], texts: list[Column]) -> Column | None:
    """Return the one column of short repeating values beside the text."""
    if texts:
        return only(column for column in free if column.repeating)
    words = [c for c in free if c.kind == "string" and (c.wordy or not c.repeating)]
    text = max(words, key=lambda column: column.length, default=None)
    label = only(column for column in free if column.repeating and column is not text)
    if (
        len(free) > 2
        or not text
        or not label
        or (label.wordy and text.repeating and 2 * label.length > text.length)
    ):
        return None
    return label
