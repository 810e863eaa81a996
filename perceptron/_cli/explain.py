"""`perceptron explain`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from perceptron._cli.files import file_options
from perceptron._cli.loaded import Loaded, open_model
from perceptron._cli.terminal import aligned, escaped, write
from perceptron._io.formats import open_reader


def explain(args: Namespace) -> None:
    loaded = open_model(args.model, args.threads)
    parts = _tokens(loaded, args) if loaded.takes == "tokens" else _rows(loaded, args)
    for title, terms in parts:
        lines = aligned((f"  {name}", f"{contribution:+.4f}") for name, contribution in terms)
        if not write("\n".join([escaped(title), *lines, ""])):
            return


def _tokens(loaded: Loaded, args: Namespace) -> Iterator[tuple[str, Any]]:
    if args.target is not None:
        raise ValueError("a Tagger explains only the tags that it predicts; leave out --for")
    tokens = args.input.split()
    for place, (token, tag) in enumerate(loaded.model.tag(tokens)):
        yield f"{token}: {tag}", loaded.model.explain(tokens, place, args.top)


def _rows(loaded: Loaded, args: Namespace) -> Iterator[tuple[str, Any]]:
    """Yield a title and the terms for each label of each row."""
    target = None if args.target is None else loaded.classes.index(loaded.class_of(args.target))
    for place, row, chosen in _scored_rows(loaded, args):
        codes = chosen.nonzero()[0] if loaded.multilabel else [chosen]
        for code in codes if target is None else [target]:
            terms = loaded.model.explain(row, top=args.top, label=loaded.classes[code])
            title = place + "for " * (target is not None) + loaded.names[code]
            yield title, [(loaded.feature_name(name), part) for name, part in terms]
        if not len(codes) and target is None:
            yield place + "no label", []


def _scored_rows(loaded: Loaded, args: Namespace) -> Iterator[tuple[str, Any, Any]]:
    """Yield where each row is, the row as `explain` takes it, and its prediction."""
    score = loaded.model.decision_function
    if loaded.takes == "text":
        yield "", args.input, loaded.chosen(score([args.input]))[0]
        return
    with open_reader(args.input, file_options(args), loaded.trained, need_labels=False) as reader:
        for _, X, _, lines, _ in reader.stream():
            if loaded.takes == "table":
                rows = X.to_pylist()
            elif hasattr(X, "indptr"):
                ends = zip(X.indptr[:-1], X.indptr[1:], strict=True)
                rows = ((X.indices[start:end], X.values[start:end]) for start, end in ends)
            else:
                rows = X
            for line, row, chosen in zip(lines(), rows, loaded.chosen(score(X)), strict=True):
                yield f"{reader.source.unit} {line}: ", row, chosen
