"""What tables of every format share: from columns of Arrow arrays to features and labels."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perceptron._data.matrices import as_rows
from perceptron._io import notation, spelling
from perceptron._io.cells import TYPES, BadCell, as_strings, convert, respelled, without_gaps
from perceptron._io.columns import ColumnError, find_column, listed
from perceptron._io.header import Column
from perceptron._io.labels import Labels, Lines, spelled_lists
from perceptron._io.options import GAPS, Dialect, Kind, Layout
from perceptron._io.reader import Batch, Reader, Request
from perceptron._io.roles import find_roles
from perceptron._io.source import Source, shown
from perceptron._io.spool import Spool, spool_table

LATE_SAMPLE = 10_000  # The cells that decide the kind of a column that starts with gaps.


class BadRow(Exception):
    """Its arguments are the row's place in its batch, and the fault."""


class Table(Reader):
    """A subclass describes its columns from a sample, and hands each block to `_batch`."""

    has_types = False  # Then a gap is null, and a string such as NA is a category.

    def __init__(
        self, source: Source, request: Request, columns: list[Column], dialect: Dialect
    ) -> None:
        super().__init__(source, request)
        saved = self.model.layout if self.model else Layout()
        self.columns, self.missing = columns, [*self.options.missing, *saved.missing]
        self.gaps = GAPS.union(self.missing)
        self.separator = self.options.label_separator or saved.label_separator
        if not (self.model and (saved.features or self.model.n_features)):
            for column in columns:
                column.kind = column.kind or spelling.guess_kind(column.values, self.gaps)
        try:
            self.roles = roles = find_roles(columns, request)
            self.takes, self.label = roles.takes, roles.label if self.need_labels else None
            self.kinds = dict(zip(roles.features, self._feature_kinds(), strict=True))
            decimal = dialect.decimal or notation.decimal_mark(self.kinds, dialect.delimiter, saved)
        except ColumnError as error:
            raise source.error(str(error)) from None
        dates = dialect.dates or self._find_date_order(saved)
        self.dialect = dialect._replace(decimal=decimal, dates=dates)
        # The sample had only whole numbers, and a later 1.250 may be one too.
        self.decimal_in_doubt = dialect.delimiter == ";" and not self.dialect.decimal
        self.names = list(self.model.kinds) if self.model else self.layout.feature_names
        self.kept_names = [column.name or f"column {column.index + 1}" for column in roles.kept]
        declared = {find_column(columns, name) for name in self.options.category}
        self.categories = [n for n, c in zip(self.names, self.kinds, strict=False) if c in declared]
        wanted = [self.label, *roles.features, *roles.overflow, *roles.empty, *roles.kept]
        self.wanted = list(dict.fromkeys(filter(None, wanted)))
        known = self.model.categories if self.model else {}
        named = list(zip(self.kinds, self.names, strict=False))
        self.known = {column: known[name] for column, name in named if name in known}
        self.spellings = {column: spelling.Spellings(self.known[column]) for column in self.known}
        self.gap_words = {column: self._gap_words(column) for column in self.kinds}
        numbers = (spelling.parse_number(word, self.dialect.decimal or "") for word in self.missing)
        self.gap_numbers = [number for number in numbers if number is not None]

    def _gap_words(self, column: Column) -> frozenset[str]:
        """A word that the model knows as a category is no gap."""
        if self.has_types:
            return frozenset(["", *self.missing])
        return self.gaps.difference(self.known[column]) if column in self.known else self.gaps

    @property
    def layout(self) -> Layout:  # type: ignore[override]
        label, features, *_ = self.roles
        columns = filter(None, [label, *features, *self.roles.unused])
        place = {column: i for i, column in enumerate(sorted(columns, key=lambda c: c.index))}
        return Layout(
            "table",
            [column.name for column in place],
            place[label] if label else None,
            [place[column] for column in features],
            self.dialect.decimal or ".",
            self.options.dialect.delimiter or self.dialect.delimiter or "",
            self.dialect.dates or "",
            self.separator,
            self.missing,
        )

    @property
    def named_kinds(self) -> dict[str, Kind]:  # type: ignore[override]
        pairs = zip(self.names, self.kinds.values(), strict=True) if self.takes == "table" else ()
        return {name: kind or "string" for name, kind in pairs}

    def _feature_kinds(self) -> list[Kind | None]:
        """None leaves a column as strings until all of it has been read."""
        features = self.roles.features
        if self.takes == "table" and not self.model:
            return [column.kind for column in features]
        if self.takes == "text":
            return ["string"] * len(features)
        needed = self.model.kinds.values() if self.model else ()
        pairs = zip_longest(features, needed)
        return [self._kind_for(column, kind or "number") for column, kind in pairs]

    def _kind_for(self, column: Column, needed: Kind) -> Kind:
        """Booleans and numbers stand for each other, and the model reads times of day itself."""
        if needed in ("number", "boolean"):
            values = column.values.keys() - self.gaps
            return "boolean" if spelling.are_booleans(values) else "number" if values else needed
        is_date = needed == "date" and spelling.guess_kind(column.values, self.gaps) != "string"
        return "date" if is_date else "string"

    def _find_date_order(self, saved: Layout) -> str:
        order = spelling.date_order(notation.sample_of(self.kinds, "date"))
        if order is None and not saved.dates:
            for column, kind in self.kinds.items():
                if kind == "date" and self.model:
                    self._date_order(column, column.values)
                elif kind == "date":
                    self.kinds[column] = None  # Later rows may tell.
        return order or saved.dates

    def _date_order(self, column: Column, cells: Iterable[str]) -> str:
        if (order := spelling.date_order(cells)) is None:
            raise self.source.error(notation.ambiguous_dates(column))
        return order

    def describe(self) -> list[str]:
        label, features, takes, overflow, _, unused, *_ = self.roles
        lines = [f"label: {label}"]
        if takes != "table":
            lines.append(f"{takes}: {listed(features)}")
        if any(column.values for column in overflow):
            lines.append(f"text runs on into: {listed(overflow)}")
        return lines + [f"not used: {listed(unused)}"] * bool(unused)

    def _batch(self, cells: Mapping[Column, Any], lines: Lines, has_nulls: bool = False) -> Batch:
        """Convert an array for each of the `wanted` columns. May raise BadRow.

        With `has_nulls`, the gaps are null already, but for those with spaces around them.
        """
        for column in self.roles.empty:
            for row, cell in enumerate(_filled(cells[column])):
                if cell:
                    fault = f"{column} holds {shown(cell)}, but is empty in other rows"
                    raise BadRow(row, f"{fault}; mend the row, or pass --ignore {column.index + 1}")
        labels = self._labels(cells[self.label]) if self.label else None
        n_rows = len(cells[self.roles.features[0]])
        features: Any
        if self.takes == "text":
            parts = [_filled(cells[column]) for column in self.roles.features + self.roles.overflow]
            features, *more = [part for part in parts if part] or [[""] * n_rows]
            if more:
                rows = zip(features, *more, strict=True)
                features = [" ".join(filter(None, row)) for row in rows]
        else:
            arrays = [self._converted(column, cells[column], has_nulls) for column in self.kinds]
            if self.takes == "table":
                features = pa.RecordBatch.from_arrays(arrays, self.names)
            else:
                features = self._matrix(arrays)
        return Batch(
            n_rows, features, labels, lines, [self._kept(cells[c]) for c in self.roles.kept]
        )

    def _kept(self, cells: Any) -> Any:
        return as_strings(cells)

    def _checked_batch(self, cells: Mapping[Column, Any], lines: Lines) -> Batch:
        try:
            return self._batch(cells, lines)
        except BadRow as bad:
            raise self.source.error(bad.args[1], lines()[bad.args[0]]) from None

    def _labels(self, cells: Any) -> Labels:
        if isinstance(cells, list) or pa.types.is_nested(cells.type):
            rows = cells if isinstance(cells, list) else cells.to_pylist()
        elif self.separator:
            rows = [(cell or "").split(self.separator) for cell in as_strings(cells).to_pylist()]
        else:
            encoded = as_strings(cells).dictionary_encode()
            names = encoded.dictionary.to_pylist()
            if encoded.null_count or "" in names:
                row = pc.index(as_strings(cells).fill_null(""), "").as_py()
                raise BadRow(row, f"the label in {self.label} is missing; fill it in")
            return Labels(names, encoded.indices.to_numpy())
        spelled = ((str(x).strip() for x in row or () if x is not None) for row in rows)
        return spelled_lists([list(dict.fromkeys(filter(None, row))) for row in spelled])

    def _converted(self, column: Column, cells: Any, has_nulls: bool = False) -> Any:
        kind = self.kinds[column] or "string"
        is_ready = has_nulls and cells.type == TYPES[kind]
        if not is_ready or (kind == "string" and as_strings(cells) is not cells):
            cells = self._parsed(column, cells, kind)
        if kind == "number" and self.gap_numbers:
            return without_gaps(cells, self.gap_numbers)
        known = self.spellings.get(column)
        return respelled(cells, known) if known else cells

    def _parsed(self, column: Column, cells: Any, kind: Kind) -> Any:
        if kind == "number" and self.decimal_in_doubt and cells.type == TYPES["string"]:
            strings = as_strings(cells)
            mark, ambiguous = spelling.find_decimal(strings.drop_null().unique().to_pylist())
            if ambiguous and not mark:
                raise BadRow(
                    pc.index(strings, ambiguous[0]).as_py(),
                    notation.ambiguous_number(column, ambiguous[0]),
                )
        try:
            return convert(cells, kind, self.dialect, self.gap_words[column])
        except BadCell as bad:
            row, cell = bad.args
        advice = f"mend it, or pass --missing {shown(cell)} if it marks a gap"
        if kind == "date" and (date := spelling.OTHER_DATE.fullmatch(cell)) and date["mark"]:
            advice = f"mend it, or {notation.DATES}"
        elif kind == "number" and spelling.is_number(cell):
            advice = f"write it like -1234{self.dialect.decimal or '.'}5, or pass --decimal"
        if self.takes == "table" and not self.model:
            advice += f", or --category {column.index + 1} if the column holds categories"
        raise BadRow(row, f"{column} holds {shown(cell)}, which is not a {kind}; {advice}")

    def _matrix(self, arrays: list[Any]) -> Any:
        matrix = np.stack([array.to_numpy(zero_copy_only=False) for array in arrays], axis=1)
        matrix = matrix.astype(np.float64, copy=False)
        if not np.isfinite(matrix).all():
            row, place = np.argwhere(~np.isfinite(matrix))[0]
            fault = f"{self.roles.features[place]} has no finite number, as a linear model needs"
            raise BadRow(row, f"{fault}; fill one in, or train without --linear")
        return matrix

    def prepared(self, features: Any) -> Any:
        return pa.Table.from_batches([features]) if self.takes == "table" else features

    def join(self, parts: Iterable[Any]) -> Any:
        if self.takes == "text":
            return super().join(parts)
        if self.takes == "numbers":
            spool = Spool(np.float64, to_disk=True)
            for part in parts:
                spool.append(part)
            return as_rows(spool.array().reshape(-1, len(self.kinds)))
        types = [TYPES[kind or "string"] for kind in self.kinds.values()]
        table = spool_table(parts, pa.schema(zip(self.names, types, strict=True)), self.source.size)
        for place, column in enumerate(self.kinds):
            if self.kinds[column] is None:
                table = table.set_column(place, self.names[place], self._late(column, table[place]))
        return table

    def _late(self, column: Column, strings: Any) -> Any:
        """Convert a column whose kind the sample left open."""
        sample: Counter[str] = Counter()
        for chunk in strings.chunks:
            sample.update(chunk.drop_null()[: LATE_SAMPLE - sample.total()].to_pylist())
        kind = self.kinds[column] = spelling.guess_kind(sample, self.gaps) or "string"
        if kind == "date" and not self.dialect.dates:
            cells = (cell for c in strings.chunks for cell in c.drop_null().unique().to_pylist())
            self.dialect = self.dialect._replace(dates=self._date_order(column, cells))
        chunks: list[Any] = []
        try:
            chunks.extend(self._converted(column, chunk) for chunk in strings.chunks)
        except BadRow as bad:
            row = 1 + sum(map(len, chunks)) + bad.args[0]
            raise self.source.error(f"in row {row} of the data, {bad.args[1]}") from None
        return pa.chunked_array(chunks, TYPES[kind])


def _filled(cells: Any) -> list[str]:
    """A column as strings, or no strings at all if every one is empty."""
    strings = as_strings(cells)
    if not pc.max(pc.binary_length(strings)).as_py():
        return []
    return (strings.fill_null("") if strings.null_count else strings).to_pylist()  # type: ignore[no-any-return]
