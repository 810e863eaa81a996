"""Parquet, JSON Lines and workbooks give what the same table gives as CSV."""

import gzip
import io
import json
import zipfile
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest

from perceptron._io.source import FileError

NAMES = ["size", "colour", "sold", "day", "label"]
FEATURES = [
    [1.5, "red", True, datetime(2024, 1, 31)],
    [None, "blue", False, datetime(2024, 2, 1)],
    [3, None, True, None],
] * 40
LABELS = [0, 1, 1] * 40
ROWS = [dict(zip(NAMES, [*x, y], strict=True)) for x, y in zip(FEATURES, LABELS, strict=True)]


def as_parquet(table):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.Table.from_pylist(table) if type(table) is list else table, out)
    return out.getvalue()


def as_jsonl(rows):
    return "".join(json.dumps(row, default=str) + "\n" for row in rows)


def as_workbook(rows):
    def cell(value):
        if isinstance(value, bool):
            return f'<c t="b"><v>{value:d}</v></c>'
        if isinstance(value, int | float):
            return f"<c><v>{value}</v></c>"
        return "<c/>" if value is None else f'<c t="inlineStr"><is><t>{value}</t></is></c>'

    lines = [["Sales"], [], list(rows[0]), *(row.values() for row in rows)]
    body = "".join(f"<row>{''.join(map(cell, line))}</row>" for line in lines)
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{schema}/%s" Target="%s"/></Relationships>'
    parts = {
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets>'
        '<sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{body}</sheetData></worksheet>",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return out.getvalue()


def as_sparse_jsonl(rows):
    lines = as_jsonl({k: v for k, v in row.items() if v is not None} for row in rows)
    return gzip.compress(lines.replace("}\n", "}\n\n", 70).encode())


WAYS = [as_parquet, as_jsonl, as_sparse_jsonl, as_workbook]


@pytest.mark.parametrize("save", WAYS)
def test_every_format_gives_the_same_table(read, small_blocks, save):
    trained = read(as_parquet(ROWS))
    for found in (read(save(ROWS)), read(save(ROWS), after=trained)):
        assert (found.features, found.labels) == (FEATURES, LABELS)
        assert list(found.kinds.values()) == ["number", "string", "boolean", "date"]


@pytest.mark.parametrize(("save", "place"), [*zip(WAYS, [100, 100, 170, 103], strict=True)])
def test_a_missing_label_is_refused_with_its_place(read, small_blocks, save, place):
    with pytest.raises(FileError, match=f"(row|line) {place}: the label .* is missing"):
        read(save([*ROWS[:99], {**ROWS[0], "label": None}]))


@pytest.mark.parametrize("save", [as_parquet, as_jsonl])
@pytest.mark.parametrize("labels", [[["a", "b"], [], ["b"]], [[2, 1], [], [1]]])
def test_lists_are_several_labels_a_row(read, save, labels):
    found = read(save([{"text": "some words", "labels": row} for row in labels]))
    assert (found.takes, found.labels) == ("text", labels)


@pytest.mark.parametrize("save", [as_parquet, as_jsonl])
def test_a_nested_column_is_refused_unless_left_out(read, save):
    content = save([{**row, "extra": {"a": 1}} for row in ROWS])
    with pytest.raises(FileError, match=r"'extra'.*--ignore"):
        read(content)
    assert read(content, ignore=["extra"]).features == FEATURES


def test_parquets_other_types_are_read(read):
    table = {
        "price": [Decimal("1.50"), None],
        "code": pa.array(["007", "8"]).dictionary_encode(),
        "at": pa.array([0, 1500], pa.timestamp("ns", "Asia/Tokyo")),
        "label": [True, False],
        "__index_level_0__": [7, 9],
    }
    found = read(as_parquet(pa.table(table)))
    assert found.features[0] == [1.5, "007", datetime(1970, 1, 1)]
    assert found.labels == ["true", "false"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"size": "big", "label": 1}', "holds 'big', which is not a number"),
        ('{"size": [1], "label": 1}', "holds no plain value"),
        ('{"weight": 2, "label": 1}', "the key 'weight'"),
        ('{"size": 1, "label"', "no whole JSON object"),
        ("[" * 100_000, "no whole JSON object"),
    ],
    ids=["word", "list", "new key", "cut", "deep"],
)
def test_a_bad_json_line_is_refused_with_its_number(read, small_blocks, line, fault):
    with pytest.raises(FileError, match=f"line 121: .*{fault}"):
        read(as_jsonl(ROWS) + line + "\n")
