"""CSV and its kin. Arrow parses each block; `csv` takes those that are irregular or at fault."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from perceptron._common.threads import in_order
from perceptron._io import spelling
from perceptron._io.cells import TYPES, arrow_buffer, as_strings, without_gaps
from perceptron._io.dialect import BadQuote, guess_dialect, guess_quote, records
from perceptron._io.edges import count_lines, whole_rows
from perceptron._io.header import (
    NUMBER_LIKE,
    Column,
    Record,
    describe_columns,
    find_header,
    mend_spaced_header,
)
from perceptron._io.options import Dialect
from perceptron._io.reader import Batch, Request
from perceptron._io.source import MAX_LINE, Source, shown
from perceptron._io.table import BadRow, Table

MAX_COLUMNS = 250_000
MIN_SCALE, MAX_SCALE, COLUMNS_A_SCALE = 16, 256, 16  # Wide tables get larger blocks.
ROW_LIKE_SHARE = 0.75  # A quoted cell with more of its lines like rows has swallowed them.
UNIT_SEPARATOR = "\x1f"  # Stands in for a delimiter that is not ASCII, which Arrow needs.
NO_QUOTES = "pass --quote none if quotes are plain text in this file"
BAD_QUOTE = f"a quote is out of place or never closed; mend it, or {NO_QUOTES}"


class Block(NamedTuple):
    first: int
    rows: bytes
    dialect: Dialect
    regular: bool  # Whether Arrow reads its quotes as `csv` does.


class Delimited(Table):
    def __init__(self, source: Source, request: Request, title: str = "") -> None:
        options, model, _ = request
        self.source, self.title = source, title
        dialect = guess_dialect(source.sample().decode(), options.dialect, model)
        self.delimiter = dialect.delimiter or ","
        dialect = (
            dialect if self.delimiter.isascii() else dialect._replace(delimiter=UNIT_SEPARATOR)
        )
        body = self._read_top(dialect, request)
        columns = describe_columns(self.header, body)
        super().__init__(source, request, columns, dialect)
        # Arrow converts a column itself if the sample shows that it can.
        self.types = {column: self._type_of(column) for column in self.kinds}
        knows_gap_words = any(words != self.gaps for words in self.gap_words.values())
        self.reads_gap_words = self.takes == "text" or bool(self.roles.kept) or knows_gap_words

    def _read_top(self, dialect: Dialect, request: Request) -> list[Record]:
        """Move past any title and header, and return a sample of the rows."""
        options, model, _ = request
        sample = self._with_one_delimiter(self.source.sample())
        rows: list[Record] = []
        end = 1 + count_lines(sample)
        try:
            rows.extend(records(sample.decode(), 1, dialect))
        except BadQuote as bad:  # The sample may end inside a row. Later faults show on reading.
            end = bad.args[0]
            if len(rows) < 2 and not self.source.live:
                raise self.source.error(BAD_QUOTE, end) from None
        if not rows:
            raise self.source.error("the file has no rows")
        for line, cells in rows:
            if len(cells) > MAX_COLUMNS:
                fault = f"the row is over the limit of {MAX_COLUMNS:,} columns; use svmlight"
                raise self.source.error(fault, line)

        names = options.names + (model.layout.names if model else [])
        classes = model.classes if model else ()
        if self.delimiter == " ":
            mend_spaced_header(rows)
        n_titles, has_header = find_header(self.source, rows, dialect.header, names, classes)
        self.titles = rows[:n_titles]
        self.header = rows[n_titles].cells if has_header else None
        body = rows[n_titles + has_header :]
        if not body and not model:
            raise self.source.error("the file has a header, but no rows")
        self.source.skip_to(body[0].line if body else end)
        return body

    def _type_of(self, column: Column) -> Any:
        kind, values = self.kinds[column], column.values.keys() - self.gaps
        is_plain = {
            "number": lambda: spelling.are_plain_numbers(values, self.dialect.decimal or "."),
            "date": lambda: all(map(spelling.PLAIN_DATE.fullmatch, values)),
        }
        if kind not in is_plain or not is_plain[kind]():
            return TYPES["string"]
        return pa.int64() if kind == "number" and self.decimal_in_doubt else TYPES[kind]

    def describe(self) -> list[str]:
        quote, decimal = self.dialect.quote, self.dialect.decimal
        delimited = f"table, delimiter {self.delimiter!r}, " + (
            f"quote {quote}" if quote else "no quoting"
        )
        return [
            f"format: {self.title or delimited}" + ", decimal comma" * (decimal == ","),
            *(f"title: line {line}, {shown(cells[0])}" for line, cells in self.titles),
            "header: " + ("yes" if self.header else "no"),
            *super().describe(),
        ]

    def batches(self) -> Iterator[Batch]:
        return in_order(self._parse, self._blocks(), self.n_threads)

    def _with_one_delimiter(self, block: bytes) -> bytes:
        if self.delimiter != " ":
            is_ascii = self.delimiter.isascii()
            return block if is_ascii else block.replace(self.delimiter.encode(), b"\x1f")
        block = block.replace(b"\t", b" ")
        while b"  " in block:
            block = block.replace(b"  ", b" ")
        return block.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")

    def _blocks(self) -> Iterator[Block]:
        """Cut the file between rows, though a quoted cell may hold line breaks."""
        dialect, held, start = self.dialect, b"", 0
        scale = min(max(MIN_SCALE, len(self.columns) // COLUMNS_A_SCALE), MAX_SCALE)
        for first, lines in self._source_blocks(scale):
            start = start if held else first
            block = held + self._with_one_delimiter(lines)
            if self.dialect.quote is None and not held:  # The sample had no quote to judge by.
                dialect = (
                    guess_quote(block.decode(), self.dialect) if b'"' in block else self.dialect
                )
            end, regular = len(block), True
            if dialect.quote:
                marks = (dialect.delimiter or ",", dialect.quote, dialect.escape or "\0")
                end, regular, spans = whole_rows(block, *map(ord, marks))
                self._check_spans(block, start, spans)
            if end:
                yield Block(start, block[:end], dialect, regular)
            if held := block[end:]:
                start += count_lines(block) - count_lines(held)
            if len(held) > MAX_LINE:
                break
        if held:
            raise self.source.error(BAD_QUOTE, start)

    def _check_spans(self, block: bytes, first: int, spans: list[tuple[int, int]]) -> None:
        """Refuse a quoted cell whose lines are rows: two stray quotes have joined them."""
        delimiter, width = self.dialect.delimiter or ",", len(self.columns)
        for start, end in spans if self.options.dialect.quote is None and width > 1 else ():
            text = block[block.rfind(b"\n", 0, start) + 1 : block.find(b"\n", end)].decode()
            lines = [line.split(delimiter) for line in text.split("\n") if line]
            rows = [cells for cells in lines if len(cells) >= width]
            if len(rows) > ROW_LIKE_SHARE * len(lines):
                edges = [c for c in (self.columns[0], self.columns[-1]) if c.repeating or c.numeric]
                fitting = [_count_fitting(column, rows) for column in edges]
                even = sum(len(cells) == width for cells in rows) * (width > 2 or delimiter == "\t")
                if max([*fitting, even]) > ROW_LIKE_SHARE * len(lines):
                    fault = f"quotes join {len(lines)} lines that look like rows; mend them, "
                    advice = f"{NO_QUOTES}, or --quote '\"' if the lines are one cell"
                    raise self.source.error(fault + advice, first + block.count(b"\n", 0, start))

    def _parse(self, block: Block) -> Batch:
        @cache
        def rows() -> list[Record]:
            try:
                found = records(block.rows.decode(), block.first, block.dialect)
                return [self._checked(row) for row in found if any(row.cells) or is_narrow]
            except BadQuote as bad:
                raise self.source.error(BAD_QUOTE, bad.args[0]) from None

        def lines() -> list[int]:
            return [row.line for row in rows()]

        is_narrow = len(self.columns) == 1
        # With types, Arrow takes NA for a gap in every column, also in a label or a text.
        attempts = [False] if self.reads_gap_words else [True, False]
        for typed in attempts if block.regular else ():
            with suppress(pa.ArrowInvalid, BadRow):
                batch = self._batch(self._parse_with_arrow(block, typed), lines, typed)
                if not (self.label and batch.labels and self.label.name in batch.labels.names):
                    every_line = range(block.first, block.first + batch.n_rows)
                    is_dense = batch.n_rows == count_lines(block.rows)
                    return batch._replace(lines=partial(list, every_line) if is_dense else lines)
        cells = {c: pa.array([r.cells[c.index] for r in rows()], pa.string()) for c in self.wanted}
        return self._checked_batch(cells, lines)

    def _parse_with_arrow(self, block: Block, typed: bool) -> dict[Column, Any]:
        dialect = block.dialect
        types = {str(c.index): (typed and self.types.get(c)) or pa.string() for c in self.wanted}
        table = arrow_csv.read_csv(
            arrow_buffer(block.rows),
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=len(block.rows) + 1,
                column_names=[str(column.index) for column in self.columns],
            ),
            arrow_csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                escape_char=dialect.escape or False,
                newlines_in_values=True,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                include_columns=list(types),
                null_values=list(self.gaps) if typed else [""],
                strings_can_be_null=typed,
                decimal_point=self.dialect.decimal or ".",
            ),
        )
        arrays = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
        if (not self.label or self.separator) and _has_empty_row(arrays):
            raise BadRow  # Only `csv` sees the other columns, and so whether it is a row.
        if typed and self.label and arrays[0].null_count:
            raise BadRow
        return dict(zip(self.wanted, arrays, strict=True))

    def _checked(self, record: Record) -> Record:
        line, cells = record
        width = len(self.columns)
        if self.delimiter == "\t" and any(cells[width:]) and sum(map(bool, cells)) == width:
            cells[:] = filter(None, cells)  # Tabs were doubled to line the cells up.
        if len(cells) < self.roles.shortest or any(cells[width:]):
            raise self.source.error(
                f"the row has {len(cells)} cell(s), but the table has {width} column(s); "
                f"quote any cell that holds {self.delimiter!r} or a line break, "
                "or set --delimiter, --quote or --format",
                line,
            )
        if cells == self.header:
            raise self.source.error("the header comes again here; remove this line", line)
        cells += [""] * (width - len(cells))
        return record


def _count_fitting(column: Column, rows: list[list[str]]) -> int:
    """Count the rows whose cell is like those of the table's first or last column."""
    cells = Counter(row[-1 if column.index else 0].strip(' "') for row in rows)
    if column.numeric:
        return sum(n for cell, n in cells.items() if NUMBER_LIKE.fullmatch(cell))
    return sum(n for cell, n in cells.items() if cell and (n > 2 or cell in column.values))


def _has_empty_row(arrays: list[Any]) -> bool:
    gaps = []
    for array in arrays:
        array = without_gaps(as_strings(array), [""]) if array.type == pa.string() else array
        if not array.null_count:
            return False
        gaps.append(array.is_null())
    return bool(reduce(pc.and_, gaps).true_count)
