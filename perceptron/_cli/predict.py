"""`perceptron predict` and `perceptron explain`."""

from argparse import Namespace

from perceptron._cli.files import Loaded, file_options
from perceptron._cli.terminal import aligned, printable, say, write
from perceptron._io.formats import open_reader


def predict(args: Namespace) -> None:
    loaded = Loaded(args.model, args.threads)
    model = loaded.model
    name_of = dict(zip(model.classes_.tolist(), map(printable, loaded.names), strict=True))
    score = model.predict_proba if model.probability else model.decision_function
    with open_reader(args.file, file_options(args), loaded.trained, need_labels=False) as reader:
        for X, _ in reader.stream():
            lines = [name_of[label] for label in model.predict(X).tolist()]
            if args.scores:
                rows = score(X).reshape(len(lines), -1).tolist()
                form = "%s" + "\t%.6g" * len(rows[0])
                lines = [form % (name, *row) for name, row in zip(lines, rows, strict=True)]
            if not write("\n".join(lines) + "\n"):
                return


def explain(args: Namespace) -> None:
    loaded = Loaded(args.model)
    if loaded.trained.n_features is not None:
        raise ValueError(f"{args.model} was trained on numbers, and explain needs a text model")
    features = loaded.model.explain(args.text, top=args.top)
    say(
        str(loaded.model.predict_one(args.text)),
        *aligned((f"  {name}", f"{contribution:+.4f}") for name, contribution in features),
    )
