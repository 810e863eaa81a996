"""`perceptron train`."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import asdict, replace
from typing import Any

import numpy as np

import perceptron
from perceptron._cli.classes import check_classes, say_counts
from perceptron._cli.files import check_output, file_options
from perceptron._cli.info import column_lines
from perceptron._cli.loaded import TAKES, Loaded
from perceptron._cli.terminal import say
from perceptron._io.formats import open_reader
from perceptron._io.labels import Labels, indicator
from perceptron._io.options import Options, Trained
from perceptron._io.reader import Reader
from perceptron._io.source import FileError


def train(args: Namespace) -> None:
    output = args.output or (None if args.cv else _default_output(args.file))
    if output is not None:
        check_output(output, args.file, args.validate)
    options = file_options(args)
    with open_reader(args.file, options) as reader:
        say(*reader.describe())
        fitter = Fitter(reader, args)
        X, labels = _read(reader)
    if reader.takes == "numbers" and labels.n_rows:
        if not X.n_features:
            raise reader.source.error("the file has no features")
        say(f"features: {X.n_features}")
    has_lists = labels.counts is not None and reader.takes != "tokens"
    if has_lists and not reader.layout.label_separator and (labels.sizes() == 1).all():
        labels = labels._replace(counts=None)  # Lists of one label each are plain labels.
    check_classes(reader, X, labels)
    say_counts(labels, reader.takes == "tokens")

    validation = None
    if args.validate:
        validation = _read_validation(args, options, _trained(reader, X, labels), labels.numbered)
    if args.cv:
        _cross_validate(fitter, X, labels, args)
    if output is None:
        return
    loaded = fitter.fit(X, labels, validation, n_jobs=options.threads, verbose=sys.stderr.isatty())
    model = loaded.model.set_params(verbose=False, n_jobs=None)
    if reader.takes == "table":
        say(*column_lines(model))
    if validation and hasattr(model, "best_iter_"):
        score = model.validation_scores_[model.best_iter_ - 1]
        say(f"kept: epoch {model.best_iter_}, with a validation score of {score:.4f}")
    model.metadata["layout"] = asdict(loaded.layout)
    model.save(output)
    say(f"saved: {output} ({type(model).__name__})")


def _default_output(path: str) -> str:
    stem = re.sub(r"(?:\.\w+)?(?:\.(?:gz|bz2|xz))?$", "", os.path.basename(path), count=1)
    output = f"{stem if stem.strip('-') else 'perceptron'}.model"
    if os.path.lexists(output):
        raise ValueError(f"{output} exists; pass -o with that name to replace it, or with another")
    return output


class Fitter:
    """Fits the model that suits a file, with the settings that the options ask for."""

    def __init__(self, reader: Reader, args: Namespace) -> None:
        self.reader, self.validation_name = reader, args.validate
        name = next(name for name, takes in TAKES.items() if takes == reader.takes)
        self.kind = getattr(perceptron, name)
        self.settings: dict[str, Any] = {}
        # A TableClassifier has probabilities without being asked.
        calibrate = args.probability and reader.takes != "table"
        for option, setting, value in (
            ("--epochs", "max_iter", args.epochs),
            ("--margin", "margin", args.margin),
            ("--no-average", "average", None if args.average else False),
            ("--balanced", "class_weight", "balanced" if args.balanced else None),
            ("--probability", "probability", calibrate or None),
            ("--max-features", "max_features", args.max_features),
            ("--seed", "random_state", args.seed),
        ):
            if value is None:
                continue
            if setting not in self.kind().get_params():
                is_linear = reader.takes == "table" and setting != "max_features"
                way_out = "leave it out" + ", or pass --linear for a table of numbers" * is_linear
                raise ValueError(f"{option} does not apply to a {name}; {way_out}")
            self.settings[setting] = value
        if reader.categories:
            self.settings["column_types"] = dict.fromkeys(reader.categories, "category")

    def fit(
        self, X: Any, labels: Labels, validation: tuple[Any, Labels] | None = None, **settings: Any
    ) -> Loaded:
        model, layout = self.kind(**self.settings, **settings), self.reader.layout
        held = validation and (validation[0], self._target(validation[1], labels))
        try:
            model.fit(X, self._target(labels, labels), validation=held)
        except ValueError as error:
            name = self.validation_name if "validation" in str(error) else self.reader.source.name
            raise FileError(f"{name}: {error}") from None
        if self.reader.takes == "numbers":
            names = [] if labels.counts is None else list(map(str, labels.names))
            layout = replace(layout, width=model.n_features_in_, labels=names)
            if any(layout.names):
                columns = np.array(layout.feature_names, object)
                model._stream.keep(replace(model._linear(), feature_names=columns))
        return Loaded(model, layout)

    def _target(self, labels: Labels, training: Labels) -> Any:
        if self.reader.takes == "tokens":
            return labels._replace(names=list(map(str, labels.names))).lists()
        if training.counts is None:
            if labels.counts is not None and (labels.counts != 1).any():
                raise FileError(f"{self.validation_name}: each row needs one label, as in training")
            return labels.array()
        if self.reader.takes == "text":
            return labels.lists()
        # Labels that training lacks go to one more column, which is cut off.
        column_of, width = {name: i for i, name in enumerate(training.names)}, len(training.names)
        columns = np.array([column_of.get(name, width) for name in labels.names], np.int32)
        return indicator(labels, columns, width + 1)[:, :width]


def _read(reader: Reader, numbered: bool | None = None) -> tuple[Any, Labels]:
    numbered = False if reader.takes == "tokens" else numbered
    if not sys.stderr.isatty():
        return reader.read(numbered)

    from tqdm import tqdm

    with tqdm(desc="reading", unit=" rows", unit_scale=True, leave=False, nrows=20) as bar:
        return reader.read(numbered, bar.update)


def _trained(reader: Reader, X: Any, labels: Labels) -> Trained:
    """What the model that is about to be fitted needs from a file."""
    width = X.n_features if reader.takes == "numbers" else None
    classes, multilabel = frozenset(map(str, labels.names)), labels.counts is not None
    return Trained(reader.takes, reader.layout, classes, width, reader.named_kinds, multilabel)


def _read_validation(
    args: Namespace, options: Options, trained: Trained, numbered: bool
) -> tuple[Any, Labels]:
    options = options._replace(label=None, text=(), category=(), ignore=())
    options = options._replace(encoding=args.validate_encoding)
    try:
        with open_reader(args.validate, options, trained) as reader:
            X, labels = _read(reader, numbered)
    except FileError as error:
        raise FileError(str(error).replace("--encoding", "--validate-encoding")) from None
    if not labels.n_rows:
        raise reader.source.error("the file has no rows")
    say(f"validation rows: {labels.n_rows}")
    return X, labels


def _cross_validate(fitter: Fitter, X: Any, labels: Labels, args: Namespace) -> None:
    from perceptron._cli.folds import cross_validate, split
    from perceptron._cli.report import as_lines

    folds = split(labels, args.cv, args.seed or 0)
    report = cross_validate(fitter.fit, X, labels, folds, args.threads or -1)
    say("", f"cross-validation: {args.cv} folds", *as_lines(report), "")
