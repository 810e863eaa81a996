"""What the commands share: opening a model and its input, and checking an output path."""

import os
import tempfile
from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from perceptron._io.labels import as_class
from perceptron._io.options import Layout, Options, Trained
from perceptron._loading import load
from perceptron.estimator import Perceptron
from perceptron.text import TextClassifier


def file_options(args: Namespace) -> Options:
    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    if options.format == "tsv":
        options = replace(options, delimiter=options.delimiter or "\t")
    if options.delimiter and options.delimiter == options.quote:
        raise ValueError("--delimiter and --quote must differ")
    return replace(options, format="table") if options.format in ("csv", "tsv") else options


class Loaded:
    """A saved model, with its classes as files spell them and what it needs from a file."""

    def __init__(self, path: str, threads: int | None = None) -> None:
        self.model: Any = load(path)
        if not isinstance(self.model, Perceptron | TextClassifier):
            raise ValueError(f"{path} holds a {type(self.model).__name__}; use it from Python")
        self.model.set_params(n_jobs=threads)
        labels = self.model.classes_.tolist()
        self.numbered = not any(isinstance(label, str) for label in labels)
        self.names = [str(as_class(str(label), self.numbered)) for label in labels]
        width = self.model.n_features_in_ if isinstance(self.model, Perceptron) else None
        self.trained = Trained(self._layout(path), frozenset(self.names), width)

    def _layout(self, path: str) -> Layout:
        if "layout" not in self.model.metadata:
            names = list(getattr(self.model, "feature_names_in_", ()))
            return Layout(names=names, features=list(range(len(names))))
        try:
            return Layout(**self.model.metadata["layout"])
        except (TypeError, ValueError):
            raise ValueError(f"{path} is inconsistent: its columns are damaged") from None


def check_output(path: str, *inputs: str | None) -> None:
    """Fail before the work is done, and never write over an input."""
    if os.path.exists(path):
        if not os.path.isfile(path):
            raise ValueError(f"{path} is not a regular file; give a file name to write to")
        if any(name and os.path.samestat(os.stat(path), _stat(name)) for name in inputs):
            raise ValueError(f"{path} is an input of this command; write to another path")
        if not os.access(path, os.W_OK):
            raise ValueError(f"{path} is read-only; write to another path")
    elif not os.path.basename(path):
        raise ValueError(f"{path!r} has no file name; give one to write to")
    try:
        tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path))).close()
    except OSError as error:
        advice = "make its folder, or write to another path"
        raise ValueError(f"{path} cannot be written ({error.strerror}); {advice}") from None


def _stat(name: str) -> os.stat_result:
    return os.stat(0 if name == "-" else name)
