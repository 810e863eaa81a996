"""The first sheet of a workbook, which is read as the CSV that it would be saved as."""

import csv
import io
import warnings

from perceptron._io.delimited import Delimited
from perceptron._io.reader import Request
from perceptron._io.source import Source, shown, text_source


def open_workbook(source: Source, request: Request) -> Delimited:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with warnings.catch_warnings():  # about merged cells, which are of no use here
            warnings.simplefilter("ignore", DeprecationWarning)
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.stream.read()))
            sheet = workbook.get_sheet_by_index(0)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        fault = f"this is a zip or Office file, but no workbook that can be read ({error})"
        raise source.error(f"{fault}; unpack it, or save it as CSV") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_spelled, row) for row in rows)
    saved = text_source(text.getvalue(), source.name)
    saved.unit = "row"
    dialect = request.options.dialect._replace(delimiter=",", quote='"')
    request = request._replace(options=request.options._replace(dialect=dialect))
    return Delimited(saved, request, f"workbook, sheet {shown(sheet.name)}")


def _spelled(cell: object) -> str:
    """A line break would put the rows and the lines out of step."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).replace("\n", " ")
