"""`perceptron info`."""

from argparse import Namespace
from collections import defaultdict
from typing import Any

import numpy as np

from perceptron._cli.loaded import KINDS, Loaded, open_model
from perceptron._cli.terminal import aligned, escaped, say

MAX_LISTED = 200  # Labels or columns.
MAX_DETAILED = 20  # Labels whose strongest features are shown.


def info(args: Namespace) -> None:
    loaded = open_model(args.model)
    model, layout = loaded.model, loaded.layout
    say(f"kind: {type(model).__name__}" + ", several labels a row" * loaded.multilabel)
    if layout.format:
        say(f"trained on: {layout.format}")
    if layout.label is not None:
        say(f"label: {layout.names[layout.label] or f'column {layout.label + 1}'}")
    if loaded.takes == "table":
        say(*column_lines(model))
    elif layout.features:
        say(f"{loaded.takes}: {_listed(layout.feature_names)}")
    if loaded.takes == "numbers":
        say(f"features: {model.n_features_in_}")
    say(f"labels: {len(loaded.names)}: {_listed(loaded.names)}")
    settings = {name: value for name, value in model.get_params().items() if name != "n_jobs"}
    say("settings: " + ", ".join(f"{name}={value!r}" for name, value in settings.items()))
    for title, features in _strongest(loaded, args.top).items():
        say("", f"{title}:", *aligned((f"  {name}", f"{size:+.4f}") for name, size in features))
    if loaded.takes in ("text", "numbers") and len(loaded.names) > MAX_DETAILED:
        say("", f"and {len(loaded.names) - MAX_DETAILED} more labels")


def column_lines(model: Any) -> list[str]:
    """Say what a TableClassifier took each column for, and what it left out."""
    by_type = defaultdict(list)
    for name, type in model.column_types_.items():
        by_type[type if type in KINDS else f"left out ({type})"].append(str(name))
    in_order = sorted(by_type, key=lambda type: type not in KINDS)
    return [f"{type}: {_listed(by_type[type])}" for type in in_order]


def _listed(names: list[str]) -> str:
    rest = len(names) - MAX_LISTED
    return ", ".join(map(escaped, names[:MAX_LISTED])) + f" and {rest} more" * (rest > 0)


def _strongest(loaded: Loaded, top: int) -> dict[str, Any]:
    model = loaded.model
    if loaded.takes == "table":
        return {"most important": list(dict(model.importances_).items())[:top]}
    titles = [f"strongest for {escaped(name)}" for name in loaded.names[:MAX_DETAILED]]
    if loaded.takes == "numbers":
        weights = model.coef_
        weights = [-weights[0], weights[0]] if len(weights) < len(loaded.names) else weights
        found = [
            [
                (loaded.feature_name(i), row[i])
                for i in np.argsort(-row)[:top].tolist()
                if row[i] > 0
            ]
            for row in weights[:MAX_DETAILED]
        ]
    elif hasattr(model, "top_features"):
        found = [model.top_features(label, top) for label in loaded.classes[:MAX_DETAILED]]
    else:
        return {}
    return dict(zip(titles, found, strict=True))
