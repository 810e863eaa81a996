"""CSV and TSV files of numbers or of text."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from perceptron._data.matrices import as_rows
from perceptron._io import scan
from perceptron._io.columns import ColumnError, Roles, find_roles, listed
from perceptron._io.dialect import find_decimal, find_dialect
from perceptron._io.header import NUMBER_LIKE, Record, describe_columns, find_header, name_key
from perceptron._io.options import Options, Trained
from perceptron._io.reader import Batch, Reader
from perceptron._io.source import Source, shown
from perceptron._io.spool import Spool

MAX_COLUMNS = 250_000
ID_NAMES = ("id", "index", "unnamed: 0")
NO_QUOTES = "pass --quote none if quotes are plain text in this file"


class Table(Reader):
    def __init__(
        self, source: Source, options: Options, model: Trained | None, need_labels: bool
    ) -> None:
        super().__init__(source, need_labels)
        self.dialect = find_dialect(source.sample(), options.delimiter, options.quote)
        self._may_be_unquoted = self.dialect.delimiter == "\t" and options.quote is None
        body = self._read_top(options, model)
        self.columns = describe_columns(self.header, body)
        try:
            self.roles: Roles = find_roles(self.columns, options, model, need_labels)
        except ColumnError as doubt:
            raise source.error(str(doubt)) from None
        self.is_text = self.roles.is_text
        self.decimal = options.decimal or self._find_decimal(model)
        self.layout = self.roles.layout(self.decimal)

    def _read_top(self, options: Options, model: Trained | None) -> list[Record]:
        """Move past any title and header, and return a sample of the rows."""
        records: list[Record] = []
        after = [1]  # The line that follows no record, one record, and so on.
        reader, line = self.dialect.reader(_lines(self.source.sample())), 1
        with suppress(csv.Error):  # The sample may end inside a row. Faults show on reading.
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells[: MAX_COLUMNS + 1]]):
                    records.append(Record(line, cells))
                    after.append(reader.line_num + 1)
                line = reader.line_num + 1
        if len(records) < 2 and line <= reader.line_num:
            raise self.source.error(f"a quote is out of place; mend it, or {NO_QUOTES}", line)
        if not records:
            raise self.source.error("the file has no rows")
        for start, cells in records:
            if len(cells) > MAX_COLUMNS:
                fault = f"the row is over the limit of {MAX_COLUMNS:,} columns; use svmlight"
                raise self.source.error(fault, start)

        names = [*options.text, *options.ignore, options.label or ""]
        names += model.layout.names if model else []
        classes = model.classes if model else ()
        n_titles, has_header = find_header(self.source, records, options.header, names, classes)
        self.titles = records[:n_titles]
        self.header = records[n_titles].cells if has_header else None
        body = records[n_titles + has_header :]
        if not body and not model:
            raise self.source.error("the file has a header, but no rows")
        while self.source.line < after[n_titles + has_header]:
            self.source.readline()
        return body

    def _find_decimal(self, model: Trained | None) -> str:
        columns = [] if self.is_text else self.roles.features
        numbers = (
            cell for cells in zip_longest(*(c.values for c in columns)) for cell in cells if cell
        )
        mark = find_decimal(numbers, self.dialect.delimiter)
        if mark is None:
            column, cell = next((c, v) for c in columns for v in c.values if set(v) & {".", ","})
            if model and model.layout.format == "table" and model.layout.decimal in cell:
                return model.layout.decimal
            raise self.source.error(
                f"{shown(cell)} in {column} may have decimals or thousands; pass --decimal with "
                "the decimal mark, and write numbers without thousands separators"
            )
        if not mark and model and self.dialect.delimiter != ",":
            return model.layout.decimal
        return mark or "."

    def describe(self) -> list[str]:
        delimiter, quote, _ = self.dialect
        label, features, spill = self.roles.label, self.roles.features, self.roles.spill
        lines = [
            f"format: table, delimiter {delimiter!r}, "
            + (f"quote {quote}" if quote else "no quoting")
            + (", decimal comma" if self.decimal == "," else ""),
            *(f"title: line {line}, {shown(cells[0])}" for line, cells in self.titles),
            "header: " + ("yes" if self.header else "no"),
            f"label: {label}",
            ("text: " if self.is_text else "numbers: ") + listed(features),
        ]
        if any(column.values for column in spill):
            lines.append(f"text runs on into: {listed(spill)}")
        if self.roles.unused:
            lines.append(f"not used: {listed(self.roles.unused)}")
        ids = [column for column in features if name_key(column.name) in ID_NAMES]
        if ids and not self.is_text:
            lines.append(f"note: if {listed(ids)} only names the rows, leave it out with --ignore")
        return lines

    def batches(self) -> Iterator[Batch]:
        label, features = self.roles.label if self.need_labels else None, self.roles.features
        as_strings = [c for c in self.columns if c is label or (self.is_text and c in features)]
        roles = np.full(len(self.columns), scan.UNUSED, np.int32)
        roles[[column.index for column in self.roles.empty + self.roles.spill]] = scan.EMPTY
        roles[[column.index for column in features]] = range(len(features))
        roles[[column.index for column in as_strings]] = scan.STRING
        delimiter, quote, escape = self.dialect
        marks = (delimiter + self.decimal + quote).encode()
        scannable = marks.isascii() and not escape and delimiter not in (" ", self.decimal)

        for first, block in self.source.blocks():
            scanned = scan.scan_table(block, roles, marks) if scannable else None
            if scanned is None or not self._are_plain(scanned[1]):
                yield self._convert(list(self._records(first, block)))
                continue
            numbers, strings = scanned
            cells = {column: strings[i :: len(as_strings)] for i, column in enumerate(as_strings)}
            texts = (
                zip(*(cells[column] for column in features), strict=True) if self.is_text else ()
            )
            yield Batch(
                list(map(" ".join, texts)) if self.is_text else numbers,
                cells[label] if label else [],
            )

    def _are_plain(self, strings: list[str]) -> bool:
        """Tell whether a scanned block is surely free of gaps and of a second header."""
        label = self.roles.label
        return "" not in strings and not (label and label.name in strings)

    def _records(self, first: int, block: str) -> Iterator[Record]:
        """Yield the rows that start in a block. The last may run on past it."""
        lines = _lines(block)
        reader = self.dialect.reader(chain(lines, iter(self.source.readline, "")))
        while (done := reader.line_num) < len(lines):
            try:
                cells = next(reader)
            except csv.Error as error:
                fault = (
                    f"a quote is out of place or never closed ({error}); mend it, or {NO_QUOTES}"
                )
                raise self.source.error(fault, first + done) from None
            if self._may_be_unquoted and reader.line_num > done + 1:
                tabs = {line.count("\t") for line in "\t".join(cells).split("\n")}
                if tabs == {len(self.columns) - 1} != {0}:
                    fault = (
                        f"quotes join lines that look like rows; {NO_QUOTES}, or else --quote '\"'"
                    )
                    raise self.source.error(fault, first + done)
            # In a table of one column, CSV writers mark an empty cell with a pair of quotes.
            is_empty_cell = len(cells) == len(self.columns) == 1 and lines[done].strip()
            if any(cells := [cell.strip() for cell in cells]) or is_empty_cell:
                yield self._checked(Record(first + done, cells))

    def _checked(self, record: Record) -> Record:
        line, cells = record
        width, label = len(self.columns), self.roles.label
        if len(cells) < self.roles.shortest or any(cells[width:]):
            raise self.source.error(
                f"the row has {len(cells)} cell(s), but the table has {width} column(s); "
                f"quote any cell that holds {self.dialect.delimiter!r} or a line break, "
                "or set --delimiter, --quote or --format",
                line,
            )
        if cells == self.header:
            raise self.source.error("the header comes again here; remove this line", line)
        cells += [""] * (width - len(cells))
        if self.need_labels and label and not cells[label.index]:
            raise self.source.error(f"the label in {label} is missing; fill it in", line)
        for column in self.roles.empty:
            if cells[column.index]:
                raise self.source.error(
                    f"{column} holds {shown(cells[column.index])}, but is empty in other rows; "
                    f"mend the row, or pass --ignore {column.index + 1}",
                    line,
                )
        return record

    def _convert(self, records: list[Record]) -> Batch:
        label, features = self.roles.label, self.roles.features
        labels = [cells[label.index] for _, cells in records] if label else []
        if self.is_text:
            places = [column.index for column in features + self.roles.spill]
            texts = [" ".join(filter(None, map(cells.__getitem__, places))) for _, cells in records]
            return Batch(texts, labels)

        numbers = np.array(
            [
                scan.scan_number(cells[c.index], self.decimal)
                for _, cells in records
                for c in features
            ]
        ).reshape(len(records), len(features))
        for row, place in np.argwhere(np.isnan(numbers))[:1]:
            (line, cells), column = records[row], features[place]
            cell = cells[column.index]
            advice = (
                f"write it like -1234{self.decimal}5, or name the decimal mark with --decimal"
                if NUMBER_LIKE.fullmatch(cell)
                else f"fill one in, remove the row, or train with --ignore {column.index + 1}"
            )
            fault = f"holds {shown(cell)}, which is not a number" if cell else "is missing a number"
            raise self.source.error(f"{column} {fault}; {advice}", line)
        return Batch(numbers, labels)

    def join(self, parts: Iterable[Any], n_parts: float) -> Any:
        if self.is_text:
            return super().join(parts, n_parts)
        spool = Spool(np.float64, n_parts, to_disk=True)
        for part in parts:
            spool.append(part)
        return as_rows(spool.array().reshape(-1, len(self.roles.features)))


def _lines(block: str) -> list[str]:
    return [line + "\n" for line in block.split("\n")[:-1]]
