"""What the commands share about files: the options for reading, and checking an output path."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from perceptron._common.archive import check_writable
from perceptron._io.options import Dialect, Options


def file_options(args: Namespace) -> Options:
    def given(names: Sequence[str]) -> dict[str, Any]:
        return {name: getattr(args, name) for name in names if hasattr(args, name)}

    dialect, options = given(Dialect._fields), given(Options._fields)
    if args.format == "tsv":
        dialect["delimiter"] = args.delimiter or "\t"
    if args.format in ("csv", "tsv"):
        options["format"] = "table"
    if dialect["delimiter"] and dialect["delimiter"] == args.quote:
        raise ValueError("--delimiter and --quote must differ")
    return Options(**{**options, "threads": args.threads or -1}, dialect=Dialect(**dialect))


def check_output(path: str, *inputs: str | None) -> None:
    """Fail before the work is done, and never write over an input."""
    if not os.path.basename(path):
        raise ValueError(f"{path!r} has no file name; give one to write to")
    if os.path.exists(path):
        status = os.stat(path)
        for name in filter(None, inputs):
            if os.path.samestat(status, os.fstat(0) if name == "-" else os.stat(name)):
                raise ValueError(f"{path} is an input of this command; write to another path")
    check_writable(path)
