"""What a fitted model shows of itself: its strongest features, and a summary for notebooks."""

import html
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from perceptron._data.labels import label_list
from perceptron._model.explanation import speaking_for, strongest

MAX_LISTED = 20  # labels or columns
MAX_TABLES = 6  # labels whose strongest features are shown
MAX_CHARACTERS = 60  # of a name
TOP = 8

Ranking: TypeAlias = list[tuple[Any, float]]


def strongest_columns(model: Any, label: Any, top: int) -> Ranking:
    """The columns of a `Streaming` model that speak most for a label: number and weight.

    They are ranked by their weights as scaled in training, so a column's unit has little say.
    """
    with model._stream:
        linear = model._linear()
        weights = speaking_for(linear.weights.settled()["w"], linear.codes[label])
        scaling = linear.weights.scaling
        factors = 1 if scaling is None or scaling.factors is None else scaling.factors
        chosen = strongest(weights / np.sqrt(np.where(factors, factors, 1)), top)
        return list(zip(chosen.tolist(), weights[chosen].tolist(), strict=True))


def as_html(model: Any) -> str | None:
    """A summary of a fitted classifier or tagger, or None, for which a notebook shows `repr`."""
    if not hasattr(model, "classes_"):
        return None
    facts = "".join(f"<b>{name}:</b> {text}<br>" for name, text in _facts(model).items())
    tables = "".join(_table(title, rows) for title, rows in _rankings(model).items() if rows)
    return (
        # The classes keep Jupyter from typesetting what lies between two dollar signs.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<code>{_escaped(repr(model), 400)}</code><p>{facts}</p>"
        f'<div style="display:flex;flex-wrap:wrap;gap:1em 2em;align-items:start">{tables}</div>'
        "</div>"
    )


def _facts(model: Any) -> dict[str, str]:
    facts = {"labels": _listed(label_list(model.classes_))}
    if getattr(model, "scheme_", None):
        facts["scheme"] = _escaped(model.scheme_)
    if hasattr(model, "coef_"):
        facts["features"] = f"{model.coef_.shape[1]:,}, with weights in their own units"
    by_type: dict[str, list[str]] = {}
    for name, kind in getattr(model, "column_types_", {}).items():
        by_type.setdefault(_escaped(kind) + " columns", []).append(name)
    facts |= {kind: _listed(names) for kind, names in by_type.items()}
    if getattr(model, "n_iter_", 0):
        facts["epochs"] = str(model.n_iter_)
    if hasattr(model, "best_iter_"):
        best = model.best_iter_
        facts["validation"] = f"{model.validation_scores_[best - 1]:.4f} at epoch {best}"
    return facts


def _rankings(model: Any) -> dict[str, Ranking]:
    if hasattr(model, "importances_"):
        return {"most important": list(model.importances_.items())[:TOP]}
    shown = model.classes_[:MAX_TABLES]
    titles = [f"strongest for {label}" for label in label_list(shown)]
    labels = dict(zip(titles, shown.tolist(), strict=True))
    if hasattr(model, "top_features"):
        return {title: model.top_features(label, TOP) for title, label in labels.items()}
    if not hasattr(model, "coef_"):
        return {}
    found = {title: strongest_columns(model, label, TOP) for title, label in labels.items()}
    names = getattr(model, "feature_names_", getattr(model, "feature_names_in_", None))
    return {
        title: [(f"x{column}" if names is None else names[column], size) for column, size in rows]
        for title, rows in found.items()
    }


def _table(title: str, rows: Ranking) -> str:
    cells = "".join(
        f'<tr><td style="text-align:left">{_escaped(name)}</td>'
        f'<td style="text-align:right">{size:.3g}</td></tr>'
        for name, size in rows
    )
    head = f'<tr><th colspan="2" style="text-align:left">{_escaped(title)}</th></tr>'
    return f'<table style="margin:0">{head}{cells}</table>'


def _listed(names: Sequence[Any]) -> str:
    rest = len(names) - MAX_LISTED
    return ", ".join(map(_escaped, names[:MAX_LISTED])) + f" and {rest:,} more" * (rest > 0)


def _escaped(name: Any, limit: int = MAX_CHARACTERS) -> str:
    """Users' text stays text: markup is quoted, and control characters are spelled out."""
    text = str(name)
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return html.escape("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text))
