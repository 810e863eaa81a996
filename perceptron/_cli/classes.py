"""What `train` checks and says about the labels that it has read."""

from typing import Any

import numpy as np

from perceptron._cli.terminal import aligned, say
from perceptron._io.header import name_key
from perceptron._io.labels import Labels
from perceptron._io.reader import Reader
from perceptron._io.source import shown
from perceptron._io.spelling import is_number

TOTALS = ("total", "totals", "grand total", "sum")
MAX_SHOWN = 200
MAX_RARE_CLASSES = 100  # More labels that seldom repeat are ids or texts.
MAX_FRACTIONS = 20  # More labels with decimals are measurements.
FEW_ROWS = 8  # In fewer, a label that occurs once is nothing odd.


def check_classes(reader: Reader, X: Any, labels: Labels) -> None:
    """Refuse what would train, but is surely not what was meant."""
    error, names, codes = reader.source.error, list(map(str, labels.names)), labels.codes
    if not labels.n_rows:
        raise error("the file has no rows")
    if len(names) < 2:
        found = f"every row has the label {shown(names[0])}" if names else "no row has a label"
        raise error(f"{found}, but training needs two classes")
    if labels.counts is not None:
        return
    is_single = np.bincount(codes) == 1
    last = names[codes[-1]]
    row = X.slice(len(X) - 1).to_pylist()[0].values() if reader.takes == "table" else ()
    for cell in map(str, [last, *row, *(X[-1:] if reader.takes == "text" else ())]):
        if cell.lower() in TOTALS and is_single[codes[-1]]:
            raise error(f"the last row, {shown(cell)}, is a total; remove it")
    has_header = any(reader.layout.names) and len(codes) >= FEW_ROWS
    if has_header and is_single[codes[:2]].all() and is_single.sum() == 2:
        raise error(
            f"only the first two rows have the labels {shown(names[codes[0]])} and "
            f"{shown(names[codes[1]])}, so they look like more lines of the header; remove them, "
            "or move them down if they are data"
        )

    fractions = not labels.numbered and all(map(is_number, names))
    fractions = fractions and not all(map(str.isdigit, names))
    seldom_repeat = 2 * len(names) > len(codes)
    if (seldom_repeat and len(names) > MAX_RARE_CLASSES) or (
        fractions and (seldom_repeat or len(names) > MAX_FRACTIONS)
    ):
        raise error(
            f"{len(codes)} rows have {len(names)} different labels, such as {shown(last)}, "
            "so these are not classes; check --label, or group continuous values into classes"
        )


def say_counts(labels: Labels, are_tags: bool) -> None:
    names, counts = list(map(str, labels.names)), np.bincount(labels.codes).tolist()
    if are_tags:
        say(f"sentences: {labels.n_rows}", f"tokens: {len(labels.codes)}", f"labels: {len(names)}")
    else:
        uses = f", used {len(labels.codes)} times" * (labels.counts is not None)
        say(f"rows: {labels.n_rows}", f"labels: {len(names)}{uses}")
    rows = list(zip(names, counts, strict=True))
    if len(rows) > MAX_SHOWN:
        rows.sort(key=lambda row: -row[1])
    say(*aligned((f"  {name}", count) for name, count in rows[:MAX_SHOWN]))
    if len(rows) > MAX_SHOWN:
        say(f"  and {len(rows) - MAX_SHOWN} more")
    once = [name for name, count in rows if count == 1]
    if len(once) == 1 and labels.counts is None and labels.n_rows >= FEW_ROWS:
        say(f"note: only one row has the label {shown(once[0])}; remove it if it is not data")
    first_of: dict[str, str] = {}
    for name in names:
        if (first := first_of.setdefault(name_key(name), name)) != name:
            say(f"note: {shown(first)} and {shown(name)} look alike, but are separate classes")
            break
