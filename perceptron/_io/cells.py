"""Turns a column's Arrow arrays into the kind that it holds."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perceptron._io import spelling
from perceptron._io.edges import is_trimmed
from perceptron._io.options import NUMBER_GAPS, Dialect, Kind
from perceptron._io.spelling import BOOLEANS, Spellings, parse_number

TYPES = {
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.timestamp("us"),
    "string": pa.string(),
}


class BadCell(Exception):
    """Its arguments are the cell's row, and what it holds."""


def kind_of_type(type: Any) -> Kind | None:
    """The kind of a column that a file stores with its type. None if no model can use it."""
    types = pa.types
    if types.is_dictionary(type):
        return kind_of_type(type.value_type)
    if types.is_integer(type) or types.is_floating(type) or types.is_decimal(type):
        return "number"
    if types.is_timestamp(type) or types.is_date(type):
        return "date"
    if types.is_boolean(type):
        return "boolean"
    if types.is_duration(type) or types.is_null(type):
        return "number"
    is_string = types.is_string(type) or types.is_large_string(type) or types.is_string_view(type)
    return "string" if is_string or types.is_time(type) else None


def as_strings(cells: Any) -> Any:
    """Any column as strings without spaces around them."""
    cells = cells if cells.type == TYPES["string"] else cells.cast(pa.string())
    _, offsets, data = cells.buffers()
    if data is None or not data.size:
        return cells
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    is_clean = is_trimmed(ends, np.frombuffer(data, np.uint8))
    return cells if is_clean else pc.utf8_trim_whitespace(cells)


def without_gaps(cells: Any, gaps: Collection[str] | Collection[float]) -> Any:
    is_gap = pc.is_in(cells, pa.array(list(gaps), cells.type))
    return pc.if_else(is_gap, None, cells) if is_gap.true_count else cells


def respelled(strings: Any, known: Spellings) -> Any:
    """Spell categories as a model does."""
    encoded = strings.dictionary_encode()
    names = pa.array(map(known.find, encoded.dictionary.to_pylist()), pa.string())
    return names.take(encoded.indices)


def convert(cells: Any, kind: Kind, dialect: Dialect, gaps: Collection[str]) -> Any:
    """Return a column in the type of `kind`, with nulls for its gaps. May raise BadCell."""
    if kind != "string" and kind_of_type(cells.type) == kind:
        if pa.types.is_duration(cells.type):
            return pc.divide(cells, pa.scalar(1, pa.duration("s")))
        return cells if cells.type == TYPES[kind] else cells.cast(TYPES[kind], safe=False)
    if kind == "string":
        return without_gaps(as_strings(cells), gaps)

    strings = without_gaps(as_strings(cells), {*gaps, *NUMBER_GAPS})
    if kind == "date":
        values = _dates(strings, dialect.dates or "")
    elif kind == "number":
        values = _numbers(strings, dialect.decimal or "")
    else:
        places = pc.index_in(pc.utf8_lower(strings), pa.array(list(BOOLEANS)))
        values = pa.array(list(BOOLEANS.values())).take(places)
    if values.null_count > strings.null_count:
        row = pc.index(pc.and_(values.is_null(), strings.is_valid()), True).as_py()
        raise BadCell(row, strings[row].as_py())
    return values


def _numbers(strings: Any, decimal: str) -> Any:
    if decimal != ",":
        with suppress(pa.ArrowInvalid):
            return strings.cast(pa.float64())
    encoded = strings.dictionary_encode()
    numbers = [parse_number(cell, decimal) for cell in encoded.dictionary.to_pylist()]
    return pa.array(numbers, pa.float64()).take(encoded.indices)


def _dates(strings: Any, order: str) -> Any:
    """Read dates, in UTC if they have a time zone. What is no date becomes null."""
    for type in (TYPES["date"], pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            return strings.cast(type).cast(TYPES["date"], safe=False)

    encoded = strings.dictionary_encode()
    distinct = pc.replace_substring_regex(
        encoded.dictionary, r"(:\d\d)(?:\.\d+)?(?:Z| UTC)?$", r"\1"
    )
    distinct = pc.replace_substring_regex(distinct, r"(\d)T(\d)", r"\1 \2")
    distinct = pc.replace_substring_regex(distinct, r"[-.]", "/")
    dates = pa.nulls(len(distinct), TYPES["date"])
    for time in spelling.TIMES:
        for pattern in spelling.date_patterns(order):
            if dates.null_count:
                read = pc.strptime(distinct, pattern + time, "us", error_is_null=True)
                dates = pc.coalesce(dates, read)
    return dates.take(encoded.indices)


def arrow_buffer(block: bytes) -> Any:
    """Copy bytes for Arrow, whose threads can abort Python's exit if they release its objects."""
    buffer = pa.allocate_buffer(len(block))
    memoryview(buffer).cast("B")[:] = block
    return buffer
