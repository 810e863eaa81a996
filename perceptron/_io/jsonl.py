"""JSON Lines: one flat object a line. Arrow parses each block; `json` takes irregular ones."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from perceptron._common.threads import in_order
from perceptron._io.cells import arrow_buffer
from perceptron._io.edges import count_lines
from perceptron._io.header import MAX_SAMPLE_CELLS, Column
from perceptron._io.options import Dialect
from perceptron._io.reader import Batch, Request
from perceptron._io.source import Source, shown
from perceptron._io.table import BadRow, Table

SCALE = 16  # Of the blocks.
ARROW_TYPES = {
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
}


class JsonLines(Table):
    has_types = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        rows = list(self._objects(1, source.sample()).values())
        # A model's columns may be gaps in all the first rows, and so have no key there.
        expected = request.model.kinds if request.model and source.live else ()
        self.keys = list(dict.fromkeys([*(key for row in rows for key in row), *expected]))
        if not self.keys:
            raise source.error("the file has no rows")
        rows = rows[: max(1, MAX_SAMPLE_CELLS // len(self.keys))]
        columns, self.types = [], {}
        for index, key in enumerate(self.keys):
            values = [row.get(key) for row in rows]
            types = frozenset(type(value) for value in values if value is not None)
            columns.append(column := Column(index, _spelled(key), list(map(_spelled, values))))
            column.nested = not types.isdisjoint([list, dict])
            self.types[column] = ARROW_TYPES.get(types, pa.string())
        dialect = request.options.dialect
        super().__init__(source, request, columns, Dialect(",", dates=dialect.dates))
        self.has_lists = self.label is not None and self.label.nested
        if self.label and self.has_lists:
            self.types[self.label] = pa.list_(pa.string())
        # A key that the sample lacks would be lost, unless the columns are chosen anyway.
        self.needs_all_keys = not (self.model or self.options.text)

    def describe(self) -> list[str]:
        return ["format: JSON Lines", *super().describe()]

    def batches(self) -> Iterator[Batch]:
        return in_order(self._parse, self._source_blocks(SCALE), self.n_threads)

    def _objects(self, first: int, block: bytes) -> dict[int, dict[str, Any]]:
        """Each line's object, by the line's number."""
        objects = {}
        for number, line in enumerate(block.decode().split("\n"), first):
            if line.strip():
                try:
                    objects[number] = json.loads(line)
                except (ValueError, RecursionError):
                    objects[number] = None
                if not isinstance(objects[number], dict):
                    fault = "this is no whole JSON object; JSON Lines has one object a line"
                    raise self.source.error(fault, number)
        return objects

    def _parse(self, numbered_block: tuple[int, bytes]) -> Batch:
        first, block = numbered_block
        with suppress(pa.ArrowException, BadRow, UnicodeError):
            cells = self._parse_with_arrow(block)
            if len(cells[self.wanted[0]]) == (n_rows := count_lines(block)):
                return self._batch(cells, partial(range, first, first + n_rows))

        objects = self._objects(first, block)
        known = set(self.keys)
        for line, row in objects.items():
            for key in row.keys() - known if self.needs_all_keys else ():
                fault = f"the key {shown(key)} is in none of the first rows"
                raise self.source.error(f"{fault}; add it to the first row, as null", line)
        cells = {column: self._cells(column, objects) for column in self.wanted}
        return self._checked_batch(cells, lambda: list(objects))

    def _parse_with_arrow(self, block: bytes) -> dict[Column, Any]:
        columns = self.columns if self.needs_all_keys else self.wanted
        table = arrow_json.read_json(
            pa.BufferReader(arrow_buffer(block)),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(
                explicit_schema=pa.schema(
                    (self.keys[column.index], self.types[column]) for column in columns
                ),
                unexpected_field_behavior="error" if self.needs_all_keys else "ignore",
            ),
        )
        return {column: table[self.keys[column.index]].combine_chunks() for column in self.wanted}

    def _cells(self, column: Column, objects: dict[int, dict[str, Any]]) -> Any:
        values = [row.get(self.keys[column.index]) for row in objects.values()]
        if column is self.label and self.has_lists:
            rows = [value if isinstance(value, list) else [value] for value in values]
        else:
            rows = [[value] for value in values]
        for line, row in zip(objects, rows, strict=True):
            if any(isinstance(value, list | dict) for value in row):
                raise self.source.error(f"{column} holds no plain value; flatten it", line)
        if column is self.label and self.has_lists:
            return [list(map(_spelled, row)) for row in rows]
        return pa.array(map(_spelled, values), pa.string())


def _spelled(value: object) -> str:
    """A value as a cell of a CSV file would have it."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().strip()  # JSON can hold half a character.
    if isinstance(value, list | dict):
        return "..."
    return "" if value is None else json.dumps(value)
