"""Tells a file's format from its first lines, and opens the reader for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron._io.conll import Conll, Sample, Sentences, is_conllu
from perceptron._io.header import LABEL_NAMES, MAX_TITLE_LINES, name_key
from perceptron._io.lines import PREFIX, TextLines
from perceptron._io.options import Options, Trained
from perceptron._io.reader import Reader, Request
from perceptron._io.source import SAMPLE_LINES, Source, open_source
from perceptron._io.svmlight import COUNT_HEADER, Svmlight

LOOKED_AT = 2000  # Characters of a line, and lines of tagged sentences.
WORDS = 20  # Of a line, that tell whether it is svmlight.
SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook"}
NOT_READ = {b"\x28\xb5\x2f\xfd": "zstd", b"\x04\x22\x4d\x18": "LZ4", b"7z\xbc\xaf": "7-Zip"}
TABLES = ("table", "parquet", "workbook", "jsonl")
SERVES: dict[str, tuple[str, ...]] = dict.fromkeys(TABLES, ("text", "numbers", "table")) | {
    "svmlight": ("numbers",),
    "fasttext": ("text",),
    "lines": ("text", "tokens"),
    "conll": ("tokens",),
    "conllu": ("tokens",),
}
TAKES = {"text": "text", "numbers": "numbers", "table": "a table", "tokens": "sentences"}

FASTTEXT_LABEL = re.compile(rf"(?<!\S){PREFIX}[^\s,;]+(?![^\s,])")
SVMLIGHT_PAIR = re.compile(r"(?:-?\d+|qid):[^,;:]*")
VOWPAL_ROW = re.compile(r"(?:[-+\d.:,eE]+ +){1,3}(?:'\S* *|\w+)?\|[^\s|]* +[^\s|]")
ARFF = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)


@contextmanager
def open_reader(
    path: str, options: Options, model: Trained | None = None, need_labels: bool = True
) -> Iterator[Reader]:
    """Open a file, or standard input for "-", to train on or for a trained `model`."""
    with open_source(None if path == "-" else path, options.encoding, not need_labels) as source:
        yield reader_for(source, Request(options, model, need_labels))


def reader_for(source: Source, request: Request) -> Reader:
    options, model, _ = request
    format = _format(source, request)
    if format == "empty":  # It has no rows for any model, whatever the options.
        return Svmlight(source, request, 0)
    if model and model.takes not in SERVES[format]:
        fault = f"the format is {format}, but the model takes {TAKES[model.takes]}"
        raise source.error(f"{fault}; check --format")
    if format in TABLES:
        return _table(source, request, format)
    unnamed = options._replace(label=None) if format in ("conll", "conllu") else options
    if unnamed.names or options.label_separator:
        raise source.error(
            f"the format is {format}, which has no columns to name; "
            "leave out the column options, or pass --format csv"
        )
    return _reader_of_lines(source, request, format)


def _reader_of_lines(source: Source, request: Request, format: str) -> Reader:
    model = request.model
    if format == "svmlight":
        return Svmlight(source, request, model.n_features if model else None)
    if format in ("conll", "conllu"):
        return Conll(source, request, format == "conllu")
    if format == "lines" and model and model.takes == "tokens":
        return Sentences(source, request)
    return TextLines(source, request, format == "fasttext")


def _table(source: Source, request: Request, format: str) -> Reader:
    """Importing pyarrow takes longer than a small job does, so only tables pay for it."""
    if format == "parquet":
        from perceptron._io.parquet import Parquet

        return Parquet(source, request)
    if format == "workbook":
        from perceptron._io.workbook import open_workbook

        return open_workbook(source, request)
    if format == "jsonl":
        from perceptron._io.jsonl import JsonLines

        return JsonLines(source, request)
    from perceptron._io.delimited import Delimited

    return Delimited(source, request)


def _format(source: Source, request: Request) -> str:
    options, model, need_labels = request
    for signature, name in (SIGNATURES | NOT_READ).items():
        if source.start.startswith(signature):
            if name in TABLES:
                return name
            raise source.error(f"this is a {name} file; unpack it, or use gzip, bzip2 or xz")
    sample = source.sample().decode()
    if 4 * sample.count("\0", 0, LOOKED_AT) > min(len(sample), LOOKED_AT):
        raise source.error("this is not text; if it is UTF-16, pass --encoding utf-16-le")
    if not sample.strip():
        if need_labels:
            raise source.error("the file has no rows")
        return "lines" if model and model.takes in ("text", "tokens") else "empty"
    if options.format:
        return options.format

    all_lines = [line[:LOOKED_AT] for line in sample.split("\n", LOOKED_AT)[:-1]]
    lines = [line for line in all_lines[:SAMPLE_LINES] if line.strip()] or [sample.strip()]
    has_dialect = options.dialect.delimiter or options.dialect.header
    has_columns = has_dialect or options.names
    if model and model.takes == "tokens":
        is_columns = need_labels or Sample(all_lines).is_columns(model)
        return "conllu" if is_conllu(all_lines) else "conll" if is_columns else "lines"
    if model and model.takes == "text" and not need_labels and not has_columns:
        return _format_of_texts(source, lines, model)
    if re.match(r'\s*{\s*"', sample):
        return "jsonl"
    if FASTTEXT_LABEL.search(lines[0]) and not has_columns:
        return "fasttext"
    if not has_dialect:
        _refuse_by_name(source, sample, lines)
    if not (model or has_dialect or options.text or options.linear):
        if is_conllu(all_lines):
            return "conllu"
        if _is_conll(source, all_lines, options):
            return "conll"

    if model and model.takes != "numbers":
        return "table"
    trained_on = model.layout.format if model else ""
    is_svmlight = not options.dialect.delimiter and _is_svmlight(sample, lines, trained_on)
    found = "svmlight" if is_svmlight else "table"
    if {trained_on, found} == {"svmlight", "table"}:
        raise source.error(
            f"the model was trained on the {trained_on} format, but this looks like {found}, "
            "whose columns may be numbered otherwise; pass --format to read it anyway"
        )
    return found


def _is_conll(source: Source, lines: list[str], options: Options) -> bool:
    if re.search(r"\.conll\w*(\.(gz|bz2|xz))?$", source.name.lower()):
        return True
    if all(map(str.strip, lines)):
        return False
    names = {name_key(name) for name in (*LABEL_NAMES, options.label or "")}
    first = next(filter(str.strip, lines), "").split()
    return Sample(lines).is_tagged(any(name_key(x) in names for x in first[1:] if x.isalpha()))


def _refuse_by_name(source: Source, sample: str, lines: list[str]) -> None:
    if ARFF.match(sample):
        raise source.error("this is ARFF, which is not read; save it as CSV")
    if re.match(r'\s*(?:\[\s*)?{\s*"', sample):
        raise source.error("this is one JSON array; save it as JSON Lines, one object a line")
    has_pairs = re.search(r"[a-z]:[-\d]", lines[0])
    is_spaced_table = not has_pairs and all(line.count(" | ") > 1 for line in lines)
    if all(map(VOWPAL_ROW.match, lines)) and not is_spaced_table:
        raise source.error(
            "this looks like Vowpal Wabbit's format, which is not read; save it as svmlight "
            "or CSV, or pass --delimiter '|' if it is a table"
        )


def _is_svmlight(sample: str, lines: list[str], trained_on: str) -> bool:
    rows = [words for line in lines if (words := line.partition("#")[0].split()[:WORDS])]
    rows = rows[len(rows) > 1 and bool(COUNT_HEADER.match(sample[:LOOKED_AT].encode())) :]
    words = [word for row in rows for word in row[":" not in row[0] :]]
    if words:
        return 2 * sum(1 for word in words if SVMLIGHT_PAIR.fullmatch(word)) > len(words)
    # Rows may have a label alone.
    return trained_on != "table" and all(re.fullmatch(r"[-+\d.]+", row[0]) for row in rows)


def _format_of_texts(source: Source, lines: list[str], model: Trained) -> str:
    """Tell a table of texts to predict from plain lines, in which a comma is only a comma."""
    layout = model.layout
    names = {name_key(layout.names[i]) for i in layout.features} - {""}
    keys = {name_key(key) for key in re.findall(r'"([^"]*)"\s*:', lines[0])}
    if lines[0].lstrip().startswith("{") and (names & keys or source.name.endswith(".jsonl")):
        return "jsonl"
    cell_break = rf"[\t;|{re.escape(layout.delimiter.strip(', '))}]|,(?! )"
    rows = [[cell.strip(" \"'") for cell in re.split(cell_break, line)] for line in lines]
    if source.name == "standard input":  # A text must not be lost for looking like a header.
        header = {name_key(cell) for cell in rows[0]}
        return "table" if names and names < header else "lines"
    if FASTTEXT_LABEL.search(lines[0]):
        return "fasttext"
    is_wide = 2 * sum(len(cells) > 1 for cells in rows) > len(rows)
    headers = rows[: MAX_TITLE_LINES if is_wide else 1]  # A title may stand above it.
    labelled = sum(len(cells) > 1 and not model.classes.isdisjoint(cells) for cells in rows)
    is_table = (
        re.search(r"\.csv(\.\w+)?$", source.name.lower())
        or any(name_key(cell) in names for cells in headers for cell in cells)
        or 2 * labelled > len(rows)
        or all("\t" in line.strip() for line in lines)
    )
    return "table" if is_table else "lines"
