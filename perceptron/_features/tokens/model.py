"""What a `Tagger` has learned, and what can be asked of it."""

from typing import Any, NamedTuple

import numpy as np

from perceptron._common.archive import Arrays
from perceptron._common.memory import check_memory
from perceptron._common.threads import in_turns
from perceptron._data.labels import Codes, numbering
from perceptron._features.hashtable import HashTable
from perceptron._features.tokens.encoder import (
    GIVEN,
    PART,
    TokenEncoder,
    named_features,
)
from perceptron._features.tokens.inputs import Tokens
from perceptron._features.tokens.schemes import SpanTags, Tags
from perceptron._features.tokens.spans import SpanReader, Starts, total
from perceptron._model.packing import pack, unpack
from perceptron._training.sequences import Trained, tokens_per_call, weights_shape


class TaggerModel(NamedTuple):
    """It never changes, so any number of threads may use it."""

    encoder: TokenEncoder
    tags: Tags
    trained: Trained

    def predict(self, tokens: Tokens, threads: int = 1) -> Codes:
        """Each token's place among `tags.labels`."""
        parts = tokens.parts(min(PART, tokens_per_call(self.tags.decoder)))
        if len(parts) == 1:
            return self._predict_part(tokens)
        return np.concatenate(list(in_turns(self._predict_part, parts, threads)))

    def _predict_part(self, tokens: Tokens) -> Codes:
        rows, decoder = self.encoder.rows(tokens), self.tags.decoder
        check_memory(4 * len(rows.fixed) * len(decoder), "decoding a sentence this long")
        return self.tags.decode(decoder.best_paths(self.trained.weights, rows), rows.starts)

    def explain(self, tokens: Tokens, position: int) -> list[tuple[str, float]]:
        """What each feature and each neighbouring tag adds to the score of one token's tag."""
        rows, weights, decoder = self.encoder.rows(tokens), self.trained.weights, self.tags.decoder
        path = decoder.best_paths(weights, rows)
        labels = self.tags.decode(path, rows.starts)
        w = weights["w"][:, path[position]]
        found = [
            (name, value * float(w[column]))
            for name, column, value in named_features(tokens, rows, position)
        ]
        for offset, at in ((-1, position), (1, position + 1)):
            if 0 < at < len(path):
                name = f"tag[{offset:+}]={self.tags.labels[labels[position + offset]]}"
                found.append((name, decoder.move(weights, path[at - 1], path[at])))
        return found

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        weights, arrays = pack(self.trained.weights)
        state = {
            "tokens": self.encoder.kind,
            "classes": list(self.tags.classes),
            "scheme": self.tags.scheme,
            "long_types": list(self.tags.long_types),
            "mistakes": self.trained.mistakes,
            "validation_scores": self.trained.validation_scores,
            "weights": weights,
        }
        return state, {**arrays, "keys": self.encoder.table.keys()}

    @classmethod
    def unpack(cls, state: dict[str, Any], arrays: Arrays) -> "TaggerModel":
        """Undo `pack`, trusting nothing."""
        classes, scheme, keys = state["classes"], state["scheme"], arrays["keys"]
        if not all(isinstance(tag, str | int) for tag in classes) or classes != sorted({*classes}):
            raise ValueError("its tags are not distinct strings or whole numbers in order")
        if state["tokens"] not in GIVEN or keys.ndim != 1 or keys.dtype.str[1:] != "u8":
            raise ValueError("its features are of an unknown kind")
        tags = Tags(classes) if scheme is None else SpanTags(classes, scheme, state["long_types"])
        encoder = TokenEncoder(state["tokens"], HashTable(keys))
        n_features, n_classes = weights_shape(encoder.n_columns, tags.decoder)
        if state["weights"]["n_features"] != n_features or arrays["w"].dtype.char != "f":
            raise ValueError("its weights do not fit its features and tags")
        weights = unpack(state["weights"], arrays, n_classes)
        mistakes, scores = map(int, state["mistakes"]), map(float, state["validation_scores"])
        return cls(encoder, tags, Trained(weights, list(mistakes), list(scores)))


class Scorer:
    """Compares predictions with true tags, which the model need not know."""

    def __init__(self, tags: Tags, classes: list[Any], codes: Codes, starts: Starts) -> None:
        if not len(codes):
            raise ValueError("there are no tokens to score")
        if isinstance(classes[0], str) != isinstance(tags.classes[0], str):
            raise ValueError(
                f"the model's tags are like {tags.classes[0]!r}, but these are like {classes[0]!r}"
            )
        numbers = numbering(list(dict.fromkeys([*tags.labels, *classes])))
        self.true = np.array([numbers[tag] for tag in classes], np.int32).take(codes)
        self.starts, self.reader = starts, SpanReader(list(numbers)) if tags.scheme else None

    def __call__(self, predicted: Codes) -> float:
        """Entity F1, or token accuracy."""
        if self.reader is None:
            return float(np.mean(predicted == self.true))
        return total(self.reader.counts(self.true, predicted, self.starts)).f1
