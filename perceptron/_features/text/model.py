"""`TextModel`: everything that a `TextClassifier` has learned, swapped in as one object."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from perceptron._common.archive import Arrays
from perceptron._features.text.encoder import TextEncoder
from perceptron._features.text.scorer import Scorer
from perceptron._model.model import Model


class TextModel:
    """An encoder, and a linear model over its rows that holds only the weights that predict."""

    def __init__(self, encoder: TextEncoder, linear: Model) -> None:
        if linear.weights.rule.average:  # it never trains on, so the average's state can go
            linear = replace(linear, weights=linear.weights.settled_copy())
        self.encoder, self.linear = encoder, linear
        self.scorer = Scorer(*encoder, linear.weights)

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        (meta, arrays), (more_meta, more_arrays) = self.linear.pack(), self.encoder.pack()
        return meta | more_meta, arrays | more_arrays

    @classmethod
    def unpack(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Undo `pack`, trusting nothing."""
        linear = Model.unpack(meta, arrays)
        if len(linear.classes) < 2 or linear.weights.dtype != np.float32:
            raise ValueError("a text model needs two classes or more, and the dtype float32")
        return cls(TextEncoder.unpack(meta, arrays), linear)
