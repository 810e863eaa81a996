"""`TextModel`: everything that a `TextClassifier` has learned, swapped in as one object."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from perceptron._common.archive import Arrays
from perceptron._features.text.encoder import TextEncoder
from perceptron._features.text.scorer import Scorer
from perceptron._model.head import MultilabelHead
from perceptron._model.model import Model

SCORES_AT_ONCE = 1 << 18


class TextModel:
    """An encoder, and a linear model over its rows that holds only the weights that predict."""

    def __init__(self, encoder: TextEncoder, linear: Model, never_empty: bool = False) -> None:
        self.encoder, self.linear = encoder, linear
        self.multilabel = linear.weights.rule.multilabel
        self.never_empty = never_empty  # with several labels a row: every training text had one
        self.head = linear.head
        if isinstance(self.head, MultilabelHead):
            self.head = replace(self.head, never_empty=never_empty)
        self.scorer = Scorer(*encoder, linear.weights)

    def label_lists(self, texts: tuple[str, ...]) -> list[list[Any]]:
        """With several labels a row: each text's, best first."""
        found: list[list[Any]] = [[] for _ in texts]
        step = SCORES_AT_ONCE // len(self.linear.labels) + 1
        for start in range(0, len(texts), step):
            scores = self.scorer.scores(texts[start : start + step])
            rows, codes = np.nonzero(self.head.best(scores))
            order = np.lexsort((-scores[rows, codes], rows))
            for row, code in zip(rows[order].tolist(), codes[order].tolist(), strict=True):
                found[start + row].append(self.linear.labels[code])
        return found

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        (meta, arrays), (more_meta, more_arrays) = self.linear.pack(), self.encoder.pack()
        return meta | more_meta | {"never_empty": self.never_empty}, arrays | more_arrays

    @classmethod
    def unpack(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Undo `pack`, trusting nothing."""
        linear = Model.unpack(meta, arrays)
        if (
            len(linear.classes) < 2
            or linear.weights.dtype != np.float32
            or linear.slots is not None
        ):
            raise ValueError("a text model needs two classes or more, and the dtype float32")
        return cls(TextEncoder.unpack(meta, arrays), linear, bool(meta.get("never_empty")))
