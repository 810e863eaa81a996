"""A model as the commands use it: what it needs from a file, and its answers for a batch."""

import operator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._io.labels import as_class
from perceptron._io.options import Kind, Layout, Takes, Trained
from perceptron._loading import load
from perceptron._model.head import MultilabelHead

TAKES: dict[str, Takes] = {
    "Perceptron": "numbers",
    "TextClassifier": "text",
    "TableClassifier": "table",
    "Tagger": "tokens",
}
# What a file must hold for each type of column that a TableClassifier uses.
KINDS: dict[str, Kind] = {
    "number": "number",
    "code": "number",
    "boolean": "boolean",
    "date": "date",
    "category": "string",
    "text": "string",
}


def open_model(path: str, threads: int | None = None) -> "Loaded":
    model = load(path)
    if type(model).__name__ not in TAKES:
        raise ValueError(f"{path} holds a {type(model).__name__}; use it from Python")
    try:
        layout = Layout(**model.metadata.get("layout", {}))
    except (TypeError, ValueError):
        raise ValueError(f"{path} is inconsistent: its columns are damaged") from None
    return Loaded(model.set_params(n_jobs=threads or -1), layout)


class Loaded:
    """`names` are the model's classes as files spell them."""

    def __init__(self, model: Any, layout: Layout) -> None:
        self.model, self.takes = model, TAKES[type(model).__name__]
        self.head = None if self.takes == "tokens" else model._head()
        self.multilabel = isinstance(self.head, MultilabelHead)
        self.layout = layout if self._fits(layout) else self._own_layout(layout)
        self.classes = labels = model.classes_.tolist()
        self.numbered = not any(isinstance(label, str | bool) for label in labels)
        if self.multilabel and len(self.layout.labels) == len(labels):
            labels = self.layout.labels
            self.numbered = all(isinstance(as_class(name, True), int) for name in labels)
        self.names = [str(as_class(str(label), self.numbered)) for label in labels]

    @cached_property
    def columns(self) -> list[str]:
        """The model's own names for its columns, if it has any."""
        return list(getattr(self.model, "feature_names_in_", ()))

    def _fits(self, layout: Layout) -> bool:
        """Whether the layout still holds. A later `fit` in Python leaves it behind."""
        if self.takes == "numbers" and layout.width not in (None, self.model.n_features_in_):
            return False
        if self.columns:
            return layout.feature_names == self.columns
        if self.takes == "table":
            return False
        # The first release gave its models no names of their own, and saved no width.
        return self.takes != "numbers" or layout.width is None or not any(layout.names)

    def _own_layout(self, stale: Layout) -> Layout:
        """The model's columns in the model's order, and the old label's name after them."""
        columns = self.columns or list(getattr(self.model, "column_types_", ()))
        names = self.columns or [""] * len(columns)
        label = stale.names[stale.label] if stale.label is not None and any(names) else ""
        if not label or label in names:
            return Layout(names=names, features=list(range(len(names))))
        return Layout(names=[*names, label], label=len(names), features=list(range(len(names))))

    @cached_property
    def trained(self) -> Trained:
        trained = Trained(
            self.takes, self.layout, frozenset(self.names), multilabel=self.multilabel
        )
        if self.takes == "numbers":
            # Only svmlight files for a model from Python need this, and it costs a pass.
            has_weight = not self.layout.format and bool(np.any(self.model.coef_[:, 0]))
            return trained._replace(
                n_features=self.model.n_features_in_, uses_column_zero=has_weight
            )
        if self.takes != "table":
            return trained
        from perceptron._features.table.fields import Names

        types = self.model.column_types_
        places = dict(zip(types, self.layout.features, strict=True))
        # Columns that were left out must be there only if the others go by position.
        needed = [name for name in types if types[name] in KINDS or not self.columns]
        kinds = {name: KINDS.get(types[name], "string") for name in needed}
        layout = replace(self.layout, features=[places[name] for name in kinds])
        categories = {
            column.name: field.known
            for column in self.model._fitted().used
            for field in column.fields
            if isinstance(field, Names)
        }
        return trained._replace(layout=layout, kinds=kinds, categories=categories)

    @cached_property
    def _file_names(self) -> list[str]:
        return self.layout.feature_names

    def feature_name(self, feature: object) -> str:
        """Name a Perceptron's column as a table does, or else by its svmlight id."""
        if isinstance(feature, str):
            return feature
        column = operator.index(feature)  # type: ignore[arg-type]
        return self._file_names[column] if column < len(self._file_names) else f"id {column}"

    @property
    def has_probabilities(self) -> bool:
        return bool(self.head and self.head.has_probabilities)

    def strengths(self, scores: NDArray[Any]) -> NDArray[Any]:
        """For each row and label, its probability or else its score."""
        if self.head and self.has_probabilities:
            return np.asarray(self.head.probabilities(scores))
        return np.stack([-scores, scores], axis=1) if scores.ndim == 1 else scores

    def chosen(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Each row's class number or, with several labels a row, a matrix of booleans."""
        assert self.head
        chosen = np.asarray(self.head.best(scores))
        if self.multilabel and self.takes == "text" and self.model._fitted().never_empty:
            chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen

    def class_of(self, name: str) -> Any:
        """The model's own label for a name."""
        name = str(as_class(name, self.numbered))
        if name not in self.names:
            raise ValueError(f"the model has no label {name!r}; it has {self.names!r:.200}")
        return self.classes[self.names.index(name)]


def ranked(strengths: NDArray[Any], k: int) -> NDArray[np.intp]:
    """Each row's `k` strongest labels, best first."""
    return np.argsort(-strengths, axis=1, kind="stable")[:, :k]
