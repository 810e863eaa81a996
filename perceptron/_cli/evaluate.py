"""`perceptron evaluate`."""

import json
from argparse import Namespace

from perceptron._cli.files import check_output, file_options
from perceptron._cli.loaded import Loaded, open_model
from perceptron._cli.report import as_lines, report_of
from perceptron._cli.tally import Tally
from perceptron._cli.terminal import say, write
from perceptron._io.formats import open_reader
from perceptron._io.labels import Labels, Lines, gap_error
from perceptron._io.reader import Reader
from perceptron._io.source import shown


def evaluate(args: Namespace) -> None:
    if args.plot:
        check_output(args.plot, args.model, args.file)
        from perceptron._cli.plot import draw_confusion
    loaded = open_model(args.model, args.threads)
    if args.plot and loaded.multilabel:
        raise ValueError("several labels a row have no confusion matrix; leave out --plot")
    with open_reader(args.file, file_options(args), loaded.trained) as reader:
        tally = _tally(loaded, reader, args.errors)
    report = report_of(tally, loaded)
    if args.json:
        write(json.dumps(report, indent=2) + "\n")
    else:
        say(*reader.describe(), *as_lines(report))
    if args.plot:
        draw_confusion(args.plot, loaded.names, tally.joined("true"), tally.joined("predicted"))


def _tally(loaded: Loaded, reader: Reader, n_mistakes: int) -> Tally:
    tally = Tally(loaded.names, n_mistakes)
    for _, X, labels, lines, _ in reader.stream():
        assert labels
        if loaded.takes == "tokens":
            _check_tags(loaded, reader, labels, lines)
        elif loaded.numbered and (error := gap_error(reader.source, labels, lines)):
            raise error
        elif not loaded.multilabel:
            for row in (labels.sizes() != 1).nonzero()[0][:1]:
                fault = f"the row has {labels.sizes()[row] or 'no'} labels"
                raise reader.source.error(f"{fault}, but the model gives one", lines()[row])
        tally.add(loaded, X, labels, lines)
    if not tally.parts:
        raise reader.source.error("the file has no rows")
    return tally


def _check_tags(loaded: Loaded, reader: Reader, labels: Labels, lines: Lines) -> None:
    from perceptron._features.tokens.spans import split

    for code, tag in enumerate(labels.names if loaded.model.scheme_ else ()):
        if not split(tag):
            fault = f"the model finds entities, but {shown(tag)} is no tag such as O or B-PER"
            line = lines()[(labels.codes == code).argmax()]
            raise reader.source.error(f"{fault}; mend it, or check --label", line)
