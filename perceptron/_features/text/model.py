"""`TextModel`: everything that a `TextClassifier` has learned, swapped in as one object."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from perceptron._features.text.encoder import Features, check_sizes
from perceptron._features.text.ngrams import Reader
from perceptron._features.text.scorer import Scorer
from perceptron._features.text.vocabulary import Vocabulary
from perceptron._model.model import Model
from perceptron._model.state import Arrays, Rule, new_engine, stored_floats
from perceptron.estimator import Perceptron


class TextModel:
    """Features, and a linear model over them that holds only the weights that predict."""

    def __init__(self, features: Features, linear: Model) -> None:
        engine = linear.engine
        if engine.rule.average:  # it never trains on, so the state behind the average can go
            settled = engine.settle()
            engine = new_engine(engine.n_features, Rule(), engine.n_classes, np.float32)
            engine.w[:], engine.biases[0] = settled[:-1], settled[-1]
        self.features, self.linear = features, replace(linear, engine=engine)
        self.scorer = Scorer(*features, engine)
        self.perceptron = Perceptron()._adopt(self.linear, None)

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        meta, arrays = self.linear.pack()
        reader, arrays["scale"] = self.features
        arrays["keys"], arrays["spelling"] = reader.vocabulary.arrays()
        meta["word_ngrams"] = reader.words if any(reader.words) else None
        meta["char_ngrams"] = reader.chars if any(reader.chars) else None
        return meta, arrays

    @classmethod
    def unpack(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Undo `pack`, trusting nothing."""
        for name, dtype in (("keys", "uint64"), ("spelling", "uint8")):
            if arrays[name].dtype.name != dtype or arrays[name].ndim != 1:
                raise ValueError(f"{name} is not a list of {dtype}")
        linear = Model.unpack(meta, arrays)
        if len(linear.classes) < 2:
            raise ValueError("a text model needs at least two classes")
        vocabulary = Vocabulary(arrays["keys"], arrays["spelling"])
        reader = Reader(vocabulary, *check_sizes(meta["word_ngrams"], meta["char_ngrams"]))
        scale = stored_floats(arrays, "scale", (len(vocabulary),), np.float32, least=0)
        return cls(Features(reader, scale), linear)
