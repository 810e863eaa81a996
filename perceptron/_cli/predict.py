"""`perceptron predict`."""

from argparse import Namespace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.files import check_output, file_options
from perceptron._cli.loaded import Loaded, open_model, ranked
from perceptron._cli.output import Column, Named, Writer, open_output, output_format
from perceptron._cli.terminal import escaped, write
from perceptron._io.formats import open_reader
from perceptron._io.reader import Reader


def predict(args: Namespace) -> None:
    if args.output:
        output_format(args.output)
        check_output(args.output, args.model, args.file)
    loaded = open_model(args.model, args.threads)
    if loaded.takes == "tokens" and (args.top or args.scores or args.threshold is not None):
        raise ValueError("a Tagger gives no scores; leave out --top, --scores and --threshold")
    if args.threshold is not None and not loaded.has_probabilities:
        raise ValueError("--threshold needs probabilities; train the model with --probability")
    separator = args.label_separator or loaded.layout.label_separator or ","
    with (
        open_reader(args.file, file_options(args), loaded.trained, need_labels=False) as reader,
        open_output(args.output, separator) as write_rows,
    ):
        if loaded.takes == "tokens":
            _tag(loaded, reader, write_rows if args.output else None)
        else:
            _classify(loaded, reader, write_rows, args)


def _classify(loaded: Loaded, reader: Reader, write_rows: Writer, args: Namespace) -> None:
    is_empty = True
    for batch in reader.stream():
        is_empty = False
        answers = _answers(loaded, loaded.model.decision_function(batch.features), args)
        if not write_rows([*zip(reader.kept_names, batch.kept, strict=True), *answers]):
            return
    if is_empty and args.output:  # The file still names its columns.
        import pyarrow as pa

        is_flat = len(loaded.names) <= 2 and not loaded.multilabel
        answers = _answers(loaded, np.empty(0 if is_flat else (0, len(loaded.names))), args)
        write_rows([*((name, pa.array([], pa.string())) for name in reader.kept_names), *answers])


def _answers(loaded: Loaded, scores: NDArray[Any], args: Namespace) -> list[Column]:
    """The columns that the options ask for."""

    def named(codes: Any) -> Named:
        return Named(loaded.names, loaded.numbered, codes)

    if not (args.top or args.scores or args.output or loaded.multilabel) and args.threshold is None:
        return [("prediction", named(loaded.chosen(scores)))]
    strengths = loaded.strengths(scores)
    measure = "probability" if loaded.has_probabilities else "score"
    columns: list[Column] = []
    if loaded.multilabel and not args.top:
        chosen = loaded.chosen(scores) if args.threshold is None else strengths >= args.threshold
        columns.append(("prediction", named(_best_first(chosen, strengths))))
    else:
        for place, codes in enumerate(_top(loaded, scores, strengths, args).T):
            suffix = f"_{place + 1}" if place else ""
            columns.append((f"prediction{suffix}", named(codes)))
            if args.top or args.output:
                own = np.where(codes < 0, np.nan, strengths[np.arange(len(codes)), codes])
                columns.append((measure + suffix, own))
    if args.scores and scores.ndim == 1 and not loaded.has_probabilities:
        columns.append((f"score_{loaded.names[-1]}", scores))
    elif args.scores:
        columns += zip((f"{measure}_{name}" for name in loaded.names), strengths.T, strict=True)
    return columns


def _top(
    loaded: Loaded, scores: NDArray[Any], strengths: NDArray[Any], args: Namespace
) -> NDArray[Any]:
    """Each row's best class numbers. One that is below the threshold is -1."""
    k = args.top or 1
    if scores.ndim == 1 and len(loaded.names) == 2:
        cut = args.threshold
        best = loaded.chosen(scores) if cut is None else (strengths[:, 1] >= cut).astype(np.int32)
        return np.stack([best, 1 - best], axis=1)[:, :k]
    codes = ranked(scores, k) if k > 1 or loaded.multilabel else loaded.chosen(scores)[:, None]
    if args.threshold is None:
        return codes
    return np.where(np.take_along_axis(strengths, codes, 1) >= args.threshold, codes, -1)


def _best_first(chosen: NDArray[Any], strengths: NDArray[Any]) -> list[list[int]]:
    rows, codes = np.nonzero(chosen)
    lists: list[list[int]] = [[] for _ in chosen]
    order = np.argsort(-strengths[rows, codes], kind="stable")
    for row, code in zip(rows[order].tolist(), codes[order].tolist(), strict=True):
        lists[row].append(code)
    return lists


def _tag(loaded: Loaded, reader: Reader, write_rows: Writer | None) -> None:
    """Print CoNLL columns, or write a table with a row for each token."""
    n_sentences = 0
    name_of = dict(zip(loaded.classes, map(escaped, loaded.names), strict=True))
    for batch in reader.stream():
        sentences, tags = batch.features, loaded.model.predict(batch.features)
        if write_rows:
            write_rows(_token_columns(sentences, tags, n_sentences))
            n_sentences += len(sentences)
            continue
        lines = (
            [
                *(f"{escaped(token)}\t{name_of[tag]}\n" for token, tag in zip(*pair, strict=True)),
                "\n",
            ]
            for pair in zip(sentences, tags, strict=True)
        )
        if not write("".join(chain.from_iterable(lines))):
            return
    if write_rows and not n_sentences:
        write_rows(_token_columns([], [], 0))


def _token_columns(
    sentences: list[list[str]], tags: list[list[Any]], n_before: int
) -> list[Column]:
    import pyarrow as pa

    numbers = np.repeat(np.arange(len(sentences)), list(map(len, sentences)) or 0) + n_before + 1
    return [
        ("sentence", pa.array(numbers, pa.int64())),
        ("token", pa.array(chain.from_iterable(sentences), pa.string())),
        ("prediction", pa.array(map(str, chain.from_iterable(tags)), pa.string())),
    ]
