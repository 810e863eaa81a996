"""Fuzz the guesses and the readers of every text format. Build and run as for tokens.py.

Besides a memory error, a failure is any exception but FileError, or a table that Arrow and the
standard `csv` read differently.
"""

import io
import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["perceptron._io"]):
    from perceptron._io import edges, source
    from perceptron._io.delimited import Delimited
    from perceptron._io.formats import reader_for
    from perceptron._io.options import Options, Trained
    from perceptron._io.reader import Request
    from perceptron._io.source import FileError, Source

source.BLOCK, source.SAMPLE_LINES = 3, 4  # Small inputs then have several blocks.

# Each byte stands for a piece, so that a short run builds files that are nearly right.
PIECES = [
    *',,,,;\t|  \n\n\n\r""\'\\#-.01a',
    *["\n1,", "\n0,a,", "a b", "NA", "1.5", '"1,200"', "(3)", "5%", "true", "é", "\xa0", "\0"],
    *["2024-01-31", "01/02/2024", "13.1.24 10:00", "label", "__label__a ", "1:2", "\tO\n", "\t_"],
    *['{"label":', ',"x":', "}\n", '"a"', "[1]", "null"],
]
STARTS = [
    "",
    "label,x,y\n1,2,a\n0,3,b\n1,4,a\n",
    "label,text\na,one two\nb,three four\na,five six\n",
    "label\ttext\na\tone two\nb\tthree four\na\tfive six\n",
    '{"label":1,"x":2}\n' * 4,
    "-DOCSTART- O\n\nAnn\tB-PER\n",
    "1\tHi\t_\tX" + "\t_" * 6 + "\n",
]
OPTIONS = [{}, {"label": "1"}, {"label": "1", "linear": True}, {"label_separator": "|"}]


class WithoutArrow(Delimited):
    def _parse(self, block):
        return super()._parse(block._replace(regular=False))


def read(open_reader, data: bytes, request: Request):
    reader = open_reader(Source(io.BufferedReader(io.BytesIO(data)), "input"), request)
    X, labels = reader.read()
    assert len(X) == labels.n_rows or not request.need_labels
    return reader, X, labels


def outcome(open_reader, data: bytes, request: Request):
    try:
        reader, X, labels = read(open_reader, data, request)
    except FileError:
        return None
    if reader.takes != "text":
        X = X.to_pylist() if reader.takes == "table" else X.values.tolist()
    return repr(X), labels.lists()


def check(data: bytes) -> None:
    edges.without_returns(data)
    for escape in (0, ord("\\")):
        assert 0 <= edges.whole_rows(data, ord(","), ord('"'), escape)[0] <= len(data)
    if len(data) < 2:
        return
    text = STARTS[data[0] % len(STARTS)] + "".join(PIECES[b % len(PIECES)] for b in data[2:])
    request = Request(Options(**OPTIONS[data[1] % len(OPTIONS)]))
    for content in (data, text.encode()):
        with suppress(FileError):
            reader, X, labels = read(reader_for, content, request)
            width = X.n_features if reader.takes == "numbers" else None
            classes = frozenset(map(str, labels.names))
            model = Trained(reader.takes, reader.layout, classes, width, reader.named_kinds)
            later = Request(model=model, need_labels=bool(data[1] & 128))
            read(reader_for, content[data[1] % 16 :], later)
            if isinstance(reader, Delimited):
                for asked in (request, later):
                    assert outcome(Delimited, content, asked) == outcome(
                        WithoutArrow, content, asked
                    )


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
