"""`perceptron train`."""

import sys
from argparse import Namespace
from dataclasses import asdict, replace
from math import isnan
from typing import Any

import numpy as np

from perceptron._cli.files import check_output, file_options
from perceptron._cli.terminal import aligned, say
from perceptron._io.formats import open_reader
from perceptron._io.header import name_key
from perceptron._io.labels import Labelled, LabelList, Spelled
from perceptron._io.options import Options, Trained
from perceptron._io.reader import Reader
from perceptron._io.scan import scan_number
from perceptron._io.source import FileError, shown
from perceptron.estimator import Perceptron
from perceptron.text import TextClassifier

MOST_LABELS_SHOWN = 200


def train(args: Namespace) -> None:
    check_output(args.output, args.file, args.validate)
    options = file_options(args)
    with open_reader(args.file, options) as reader:
        say(*reader.describe())
        if reader.is_text and not args.average:
            raise ValueError("a text model always averages; leave out --no-average")
        X, labels = _read(reader)
    width = None if reader.is_text else X.n_features
    _check(reader, labels, width)
    _say_counts(labels, width)

    validation = None
    if args.validate:
        trained = Trained(reader.layout, frozenset(map(str, labels.classes)), width)
        validation = _read_validation(args, options, trained, labels.numbered)
    model = (TextClassifier if reader.is_text else Perceptron)(**_settings(args))
    try:
        model.fit(X, labels.array(), validation=validation)
    except ValueError as error:
        name = args.validate if "validation" in str(error) else reader.source.name
        raise FileError(f"{name}: {error}") from None
    if validation:
        measure = "AUC" if len(labels.classes) == 2 else "accuracy"
        say(f"kept: epoch {model.best_iter_}, {measure} {max(model.validation_scores_):.4f}")

    model.set_params(verbose=False, n_jobs=None)
    model.metadata["layout"] = asdict(reader.layout)
    model.save(args.output)
    say(f"saved: {args.output} ({type(model).__name__})")


def _settings(args: Namespace) -> dict[str, Any]:
    """Only what the user set, so that the rest is the library's default."""
    settings = {
        "max_iter": args.epochs,
        "margin": args.margin,
        "average": None if args.average else False,
        "class_weight": "balanced" if args.balanced else None,
        "probability": args.probability,
        "random_state": args.seed,
        "n_jobs": args.threads,
        "verbose": sys.stderr.isatty(),
    }
    return {name: value for name, value in settings.items() if value is not None}


def _read(reader: Reader, numbered: bool | None = None) -> tuple[Any, Labelled]:
    labels = LabelList()
    if not sys.stderr.isatty():
        return reader.read(labels.extend), labels.finish(numbered)

    from tqdm import tqdm

    with tqdm(desc="reading", unit=" rows", unit_scale=True, leave=False, nrows=20) as bar:

        def take(batch: Spelled) -> None:
            labels.extend(batch)
            bar.update(len(batch))

        X = reader.read(take)
    return X, labels.finish(numbered)


def _read_validation(
    args: Namespace, options: Options, trained: Trained, numbered: bool
) -> tuple[Any, Any]:
    options = replace(options, encoding=args.validate_encoding, label=None, text=(), ignore=())
    try:
        with open_reader(args.validate, options, trained) as reader:
            X, labels = _read(reader, numbered)
    except FileError as error:
        raise FileError(str(error).replace("--encoding", "--validate-encoding")) from None
    if not len(labels.codes):
        raise reader.source.error("the file has no rows")
    say(f"validation rows: {len(labels.codes)}")
    return X, labels.array()


def _check(reader: Reader, labels: Labelled, width: int | None) -> None:
    """Refuse what would train, but is surely not what was meant."""
    classes, n_rows = [str(label) for label in labels.classes], len(labels.codes)
    if not n_rows or width == 0:
        raise reader.source.error("the file has no " + ("features" if n_rows else "rows"))
    if len(classes) == 1:
        fault = f"every row has the label {shown(classes[0])}, but training needs two classes"
        raise reader.source.error(fault)
    last = labels.codes[-1]
    if classes[last].lower() in ("total", "totals", "sum") and (labels.codes == last).sum() == 1:
        raise reader.source.error(f"the last row, {shown(classes[last])}, is a total; remove it")

    fractions = not labels.numbered and all(
        not isnan(scan_number(name.replace(",", "."), ".")) for name in classes
    )
    fractions = fractions and not all(map(str.isdigit, classes))
    seldom_repeat = 2 * len(classes) > n_rows
    if (seldom_repeat and len(classes) > 100) or (
        fractions and (seldom_repeat or len(classes) > 20)
    ):
        raise reader.source.error(
            f"{n_rows} rows have {len(classes)} different labels, such as {shown(classes[last])}, "
            "so these are not classes; check --label, or group continuous values into classes"
        )


def _say_counts(labels: Labelled, width: int | None) -> None:
    counts = np.bincount(labels.codes).tolist()
    rows = [(f"  {label}", count) for label, count in zip(labels.classes, counts, strict=True)]
    say(f"rows: {len(labels.codes)}", *([f"features: {width}"] if width else []))
    say(f"labels: {len(rows)}", *aligned(rows[:MOST_LABELS_SHOWN]))
    if len(rows) > MOST_LABELS_SHOWN:
        say(f"  and {len(rows) - MOST_LABELS_SHOWN} more")
    once = [str(label) for label, count in zip(labels.classes, counts, strict=True) if count == 1]
    if len(once) == 1 and len(labels.codes) >= 10:
        say(f"note: only one row has the label {shown(once[0])}; remove it if it is not data")
    first_of: dict[str, str] = {}
    for name in map(str, labels.classes):
        if (first := first_of.setdefault(name_key(name), name)) != name:
            say(f"note: {shown(first)} and {shown(name)} look alike, but are separate classes")
            break
