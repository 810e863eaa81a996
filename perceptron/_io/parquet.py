"""Parquet files, whose columns come with their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from perceptron._io.cells import arrow_buffer, as_strings, kind_of_type
from perceptron._io.header import Column
from perceptron._io.options import Dialect
from perceptron._io.reader import Batch, Request
from perceptron._io.source import Source
from perceptron._io.table import Table

SAMPLE_ROWS, BATCH_ROWS = 1000, 1 << 15
FRAME_INDEX = "__index_level_"  # How pandas names the index that it saves.


class Parquet(Table):
    has_types = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source, source.unit = source, "row"
        with self._arrow_errors():
            is_file = source.size and source.name != "standard input"
            data = pa.OSFile(source.name) if is_file else arrow_buffer(source.stream.read())
            self.file = ParquetFile(data, buffer_size=1 << 20, pre_buffer=False)
            self.fields = [f for f in self.file.schema_arrow if not f.name.startswith(FRAME_INDEX)]
            names = [field.name for field in self.fields]
            if len(set(names)) < len(names):
                raise source.error("two columns have the same name; rename one")
            sample = next(self.file.iter_batches(SAMPLE_ROWS, columns=names), None)
            if not names or (not sample and request.need_labels):
                raise source.error("the file has no rows")
            sample = sample or pa.RecordBatch.from_pylist([], pa.schema(self.fields))
            columns = []
            for index, name in enumerate(names):
                kind = kind_of_type(sample[name].type)
                cells = as_strings(sample[name]).to_pylist() if kind else ["..."] * len(sample)
                columns.append(Column(index, name.strip(), cells))
                columns[-1].kind, columns[-1].nested = kind, kind is None
        super().__init__(source, request, columns, Dialect(decimal="."))
        type = self.fields[self.label.index].type if self.label and self.label.nested else None
        if type and not (hasattr(type, "value_type") and kind_of_type(type.value_type)):
            raise source.error(f"{self.label} holds neither labels nor lists of them")

    def describe(self) -> list[str]:
        return ["format: Parquet", *super().describe()]

    def batches(self) -> Iterator[Batch]:
        names = {column: self.fields[column.index].name for column in self.wanted}
        first, threads = 1, self.n_threads > 1
        with self._arrow_errors():
            for rows in self.file.iter_batches(BATCH_ROWS, None, list(names.values()), threads):
                cells = {column: rows[name] for column, name in names.items()}
                yield self._checked_batch(cells, partial(range, first, first + len(rows)))
                first += len(rows)

    def _kept(self, cells: Any) -> Any:
        return cells

    @contextmanager
    def _arrow_errors(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise self.source.error(f"this Parquet file cannot be read ({error})") from None
