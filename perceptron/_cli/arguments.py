"""The commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence

from perceptron import __version__
from perceptron._cli.evaluate import evaluate
from perceptron._cli.predict import explain, predict
from perceptron._cli.train import train
from perceptron._common.errors import check_count, check_number

FILE_HELP = "svmlight, CSV, TSV or fastText lines; plain, gzip, bzip2 or xz; - for standard input"


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(prog="perceptron", description="Fast linear classifiers, from files.")
    parser.add_argument("--version", action="version", version=f"perceptron {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(command: Callable[[Namespace], None], summary: str) -> ArgumentParser:
        added = commands.add_parser(command.__name__, help=summary, description=summary)
        added.set_defaults(command=command)
        if command is not train:
            added.add_argument("model", metavar="MODEL", help="a model that train saved")
        return added

    training = add(train, "learn from a labelled file, and save the model")
    training.add_argument("file", metavar="FILE", help=FILE_HELP)
    training.add_argument("-o", "--output", metavar="MODEL", required=True, help="where to save")
    _add_training_options(training)

    evaluating = add(evaluate, "measure a model on a labelled file")
    evaluating.add_argument("file", metavar="FILE", help=FILE_HELP)
    evaluating.add_argument("--json", action="store_true", help="print the figures as JSON")
    evaluating.add_argument("--plot", metavar="PNG", help="draw the confusion matrix")

    predicting = add(predict, "print a label for each row")
    predicting.add_argument("file", metavar="FILE", nargs="?", default="-", help=FILE_HELP)
    predicting.add_argument(
        "--scores", action="store_true", help="add the probabilities, or else the scores"
    )

    explaining = add(explain, "show what moved a text model's prediction")
    explaining.add_argument("text", metavar="TEXT")
    explaining.add_argument("--top", type=_whole(1), default=10, metavar="N", help="default: 10")

    for reading in (training, evaluating, predicting):
        reading.add_argument("--threads", type=_whole(1), metavar="N", help="default: 1")
        _add_file_options(reading)
    # Only a command's own parser lets options come before an optional FILE.
    if argv and argv[0] in commands.choices:
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


def _add_training_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--epochs", type=_whole(1), metavar="N", help="default: chosen from the data")
    add("--margin", type=_margin, metavar="X", help="0 gives the classic rule")
    add("--average", action=BooleanOptionalAction, default=True, help="average the weights")
    add("--balanced", action="store_true", help="give every class the same total weight")
    add("--probability", "--probabilities", action="store_true", help="calibrate probabilities")
    add("--seed", type=_whole(0), metavar="N", help="default: 0")
    add("--validate", metavar="FILE", help="keep the epoch that does best on this file")
    add("--validate-encoding", type=_encoding, default="utf-8-sig", metavar="NAME")


def _add_file_options(parser: ArgumentParser) -> None:
    about = "COL is a header name in any letter case, or a number from 1."
    add = parser.add_argument_group("columns", about).add_argument
    add("--label", metavar="COL", help="the column of labels")
    add("--text", metavar="COL", action="append", default=[], help="a text column; repeatable")
    add("--ignore", metavar="COL", action="append", default=[], help="leave out; repeatable")

    add = parser.add_argument_group("format", "All but the encoding are guessed.").add_argument
    add("--format", type=str.lower, choices=["svmlight", "csv", "tsv", "fasttext", "lines"])
    add("--delimiter", type=_character, metavar="CHAR", help="one character, or tab")
    add("--quote", type=_quote, metavar="CHAR", help="one character, or none")
    add("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark: . or ,")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", type=_encoding, default="utf-8-sig", metavar="NAME", help="default: UTF-8")


def _whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        try:
            return check_count("it", int(text) if text.isdecimal() else text, least)
        except ValueError as error:
            raise ArgumentTypeError(error) from None

    return convert


def _margin(text: str) -> float:
    try:
        return check_number("it", float(text), zero=True)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _character(text: str) -> str:
    character = "\t" if text.lower() in ("tab", r"\t") else text
    if len(character) != 1 or character in "\r\n":
        raise ArgumentTypeError(f"it must be one character, got {text!r}")
    return character


def _quote(text: str) -> str:
    return "" if text.lower() in ("none", "") else _character(text)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is unknown; try cp1252, latin-1 or utf-16") from None
    return name
