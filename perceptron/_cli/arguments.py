"""The commands and their options. Each command is the function of its name in its module."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from math import inf
from typing import NoReturn

from perceptron import __version__
from perceptron._cli.terminal import printable
from perceptron._common.checks import check_count, check_number

FILE_HELP = "a table, texts, svmlight or tagged sentences; - for standard input"
FORMATS = ["csv", "tsv", "jsonl", "svmlight", "fasttext", "lines", "conll", "conllu"]


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def parse(argv: Sequence[str]) -> Namespace:
    parser = Parser(prog="perceptron", description="Fast, explainable classifiers, from files.")
    parser.add_argument("--version", action="version", version=f"perceptron {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    # Only a command's own parser lets options come before an optional FILE.
    chosen = argv[0] if argv and argv[0] in COMMANDS else None
    for name, (summary, add_arguments) in COMMANDS.items():
        if chosen in (name, None):
            command = commands.add_parser(name, help=summary, description=summary)
            command.set_defaults(command=name)
            if name != "train":
                command.add_argument("model", metavar="MODEL", help="a saved model")
            add_arguments(command)
    return command.parse_intermixed_args(argv[1:]) if chosen else parser.parse_args(argv)


def _train(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument(
        "-o", "--output", metavar="MODEL", help="default: FILE's name with .model, if that is free"
    )
    add = parser.add_argument_group("training").add_argument
    add("--linear", action="store_true", help="fit a plain Perceptron to a table of numbers")
    add("--epochs", type=_whole(1), metavar="N", help="default: chosen from the data")
    add(
        "--margin", type=_number(inf), metavar="X", help="use the margin rule; 0 is the classic one"
    )
    add("--average", action=BooleanOptionalAction, default=True, help="average the weights")
    add("--balanced", action="store_true", help="give every class the same total weight")
    add("--probability", "--probabilities", action="store_true", help="calibrate probabilities")
    add("--max-features", type=_whole(1), metavar="N", help="keep a text model this small")
    add("--seed", type=_whole(0), metavar="N", help="default: 0")
    add("--cv", type=_whole(2), metavar="K", help="report figures from K-fold cross-validation")
    add("--validate", metavar="FILE", help="keep the epoch that does best on this file")
    add("--validate-encoding", type=_encoding, default="utf-8", metavar="NAME")
    _add_file_options(parser, training=True)


def _evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help=FILE_HELP)
    add("--errors", type=_whole(1), default=0, metavar="N", help="list the surest mistakes")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--plot", metavar="PNG", help="draw the confusion matrix")
    _add_file_options(parser)


def _predict(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", default="-", help=FILE_HELP)
    add("--top", type=_whole(1), metavar="K", help="give the best labels and their probabilities")
    add("--scores", action="store_true", help="add every probability, or else every score")
    add("--threshold", type=_number(1), metavar="P", help="the probability that a label needs")
    add("--keep", metavar="COL", action="append", default=[], help="copy a column; repeatable")
    add("-o", "--output", metavar="FILE", help="write a .csv, .tsv or .parquet file")
    _add_file_options(parser)


def _explain(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="TEXT|FILE", help="a text or sentence; for other models, a file of rows")
    add("--top", type=_whole(1), default=10, metavar="N", help="default: 10")
    add("--for", dest="target", metavar="LABEL", help="default: the predicted label")
    _add_file_options(parser)


def _info(parser: ArgumentParser) -> None:
    parser.add_argument("--top", type=_whole(1), default=10, metavar="N", help="default: 10")


COMMANDS = {
    "train": ("learn from a labelled file, and save the model", _train),
    "evaluate": ("measure a model on a labelled file", _evaluate),
    "predict": ("give each row a label", _predict),
    "explain": ("show what moved a prediction", _explain),
    "info": ("describe a model", _info),
}


def _add_file_options(parser: ArgumentParser, training: bool = False) -> None:
    parser.add_argument("--threads", type=_whole(1), metavar="N", help="default: every core")
    about = "COL is a header name in any letter case, or a number from 1."
    add = parser.add_argument_group("columns", about).add_argument

    def add_repeatable(name: str, metavar: str, help: str) -> None:
        add(name, metavar=metavar, action="append", default=[], help=f"{help}; repeatable")

    add("--label", metavar="COL", help="the column of labels")
    add("--label-separator", type=_character, metavar="CHAR", help="it parts a row's labels")
    add_repeatable("--text", "COL", "a text to learn from alone")
    add_repeatable("--ignore", "COL", "leave out")
    add_repeatable("--missing", "WORD", "a word that marks a gap")
    if training:
        add_repeatable("--category", "COL", "read as categories")

    add = parser.add_argument_group("format", "All but the encoding are guessed.").add_argument
    add("--format", type=str.lower, choices=FORMATS)
    add("--delimiter", type=_character, metavar="CHAR", help="one character, tab or space")
    add("--quote", type=_quote, metavar="CHAR", help="one character, or none")
    add("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark: . or ,")
    add("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", type=_encoding, default="utf-8", metavar="NAME", help="default: UTF-8")
    if not training:
        add("--first-id", type=int, choices=[0, 1], help="the svmlight id of the first column")


def _whole(minimum: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        try:
            return check_count("it", int(text) if text.isdecimal() else text, minimum)
        except ValueError as error:
            raise ArgumentTypeError(error) from None

    return convert


def _number(maximum: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            return check_number("it", float(text), zero=True, maximum=maximum)
        except ValueError as error:
            raise ArgumentTypeError(error) from None

    return convert


def _character(text: str) -> str:
    character = {"tab": "\t", r"\t": "\t", "space": " "}.get(text.lower(), text)
    if len(character) != 1 or character in "\r\n\0":
        raise ArgumentTypeError(f"it must be one character, got {text!r}")
    return character


def _quote(text: str) -> str:
    quote = "" if text.lower() in ("none", "") else _character(text)
    if quote and not (quote.isascii() and quote.strip()):
        raise ArgumentTypeError(f"it must be an ASCII mark or none, got {text!r}")
    return quote


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is unknown; try cp1252, latin-1 or utf-16") from None
    return name
