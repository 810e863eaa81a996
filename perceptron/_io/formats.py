"""Tells a file's format from its first lines, and opens the reader for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron._io.dialect import MOST_TITLE_LINES
from perceptron._io.header import name_key
from perceptron._io.lines import PREFIX, Lines
from perceptron._io.options import Options, Trained
from perceptron._io.reader import Reader
from perceptron._io.source import SAMPLE_LINES, Source, open_source
from perceptron._io.svmlight import Svmlight
from perceptron._io.table import Table

FASTTEXT_LABEL = re.compile(rf"(?<!\S){PREFIX}[^\s,;]+(?!\S)")
SVMLIGHT_PAIR = re.compile(r"(?:-?\d+|qid):[^,;:]*")
CELL_BREAK = re.compile(r"[\t;|]|,(?! )")
LOOKED_AT = 2000  # Characters of a line.


@contextmanager
def open_reader(
    path: str, options: Options, model: Trained | None = None, need_labels: bool = True
) -> Iterator[Reader]:
    """Open a file, or standard input for "-", to train on or for a trained `model`."""
    with open_source(
        None if path == "-" else path, options.encoding, live=not need_labels
    ) as source:
        yield _reader(
            source, _format(source, path, options, model, need_labels), model, options, need_labels
        )


def _reader(
    source: Source, format: str, model: Trained | None, options: Options, need_labels: bool
) -> Reader:
    reader: Reader
    if format == "table":
        reader = Table(source, options, model, need_labels)
    elif options.label or options.text or options.ignore:
        raise source.error(
            f"the format is {format}, which has no columns to name; "
            "leave out --label, --text and --ignore, or pass --format csv"
        )
    elif format == "svmlight":
        reader = Svmlight(source, model.n_features if model else None, need_labels)
    else:
        reader = Lines(source, format == "fasttext", need_labels)
    if model and reader.is_text != (model.n_features is None):
        kind = "numbers" if reader.is_text else "text"
        raise source.error(f"the format is {format}, but the model takes {kind}; check --format")
    return reader


def _format(
    source: Source, path: str, options: Options, model: Trained | None, need_labels: bool
) -> str:
    is_text = model is not None and model.n_features is None
    columns = options.delimiter or options.label or options.text or options.ignore or options.header
    if is_text and path == "-" and not (need_labels or options.format or columns):
        return "lines"
    sample = source.sample()
    if 4 * sample.count("\0", 0, LOOKED_AT) > min(len(sample), LOOKED_AT):
        raise source.error("this is not text; if it is UTF-16, pass --encoding utf-16-le")
    if not sample.strip():
        if need_labels:
            raise source.error("the file has no rows")
        return "lines" if is_text else "svmlight"
    if options.format:
        return options.format

    lines = [line for line in sample.split("\n", SAMPLE_LINES)[:SAMPLE_LINES] if line.strip()]
    if lines and FASTTEXT_LABEL.search(lines[0]) and not columns:
        return "fasttext"
    if re.match(r'\s*\[?\s*{\s*"', sample) and need_labels:
        raise source.error("this looks like JSON; save it as CSV")
    lines = [line[:LOOKED_AT] for line in lines]
    if model and is_text and not need_labels:
        return "table" if columns or _is_table(source, lines, model) else "lines"

    trained_on = model.layout.format if model else ""
    found = "svmlight" if _is_svmlight(lines, trained_on) and not options.delimiter else "table"
    if {trained_on, found} == {"svmlight", "table"} and not is_text:
        raise source.error(
            f"the model was trained on the {trained_on} format, but this looks like {found}, "
            "whose columns may be numbered otherwise; pass --format to read it anyway"
        )
    return found


def _is_svmlight(lines: list[str], trained_on: str) -> bool:
    rows = [words for line in lines if (words := line.partition("#")[0].split())]
    words = [word for row in rows for word in row[":" not in row[0] :]]
    if words:
        return 2 * sum(1 for word in words if SVMLIGHT_PAIR.fullmatch(word)) > len(words)
    # Rows may have a label alone.
    return trained_on != "table" and all(re.fullmatch(r"[-+\d.]+", row[0]) for row in rows)


def _is_table(source: Source, lines: list[str], model: Trained) -> bool:
    """Tell a table of texts from plain lines, in which a comma is only a comma."""
    if re.search(r"\.csv(\.\w+)?$", source.name.lower()):
        return True
    rows = [[cell.strip(" \"'") for cell in CELL_BREAK.split(line)] for line in lines]
    names = {name_key(model.layout.names[i]) for i in model.layout.features} - {""}
    is_wide = 2 * sum(len(cells) > 1 for cells in rows) > len(rows)
    headers = rows[: MOST_TITLE_LINES if is_wide else 1]  # A title may stand above it.
    labelled = sum(len(cells) > 1 and not model.classes.isdisjoint(cells) for cells in rows)
    return (
        any(name_key(cell) in names for cells in headers for cell in cells)
        or 2 * labelled > len(rows)
        or all("\t" in line.strip() for line in lines)
    )
