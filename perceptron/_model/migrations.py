"""Brings what an earlier release saved up to today's format."""

from collections import namedtuple
from typing import Any

from perceptron._common.archive import Arrays
from perceptron._model.packing import stored_floats


def from_version_1(state: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Version 1 stacked three arrays as `biases`, and kept the counters in an array."""
    if "biases" not in arrays:
        return state, arrays
    counters = stored_floats(arrays, "counters", (4,)).tolist()
    bias, bias_u, born = arrays["biases"]
    names = ("clock", "rows", "norms", "sample_weights")
    return (
        {**state, "counters": dict(zip(names, counters, strict=True))},
        {
            **arrays,
            "bias": bias,
            "bias_u": bias_u,
            "born": born,
            "offset": 0 * born,
            "shift": 0 * born,
        },
    )


def pickle_from_version_1(state: Any) -> tuple[dict[str, Any], Any, int]:
    """The attributes, the packed state and the version of a pickle that 0.1.0 wrote."""
    if isinstance(state, tuple):
        return state[0], state[1], 1
    kept = {name: value for name, value in state.items() if not name.startswith("_")}
    reader, scale = state.get("_features") or (state.get("_reader"), None)
    if reader is None:
        return kept, state.get("_engine"), 1
    sizes = {"word_ngrams": reader.words, "char_ngrams": reader.chars}
    sizes = {name: size if any(size) else None for name, size in sizes.items()}
    return kept, (sizes, {**reader.vocabulary._asdict(), "scale": scale}), 1


PICKLED_IN_VERSION_1 = {  # stand-ins for the private classes that those pickles name
    "Vocabulary": namedtuple("Vocabulary", "keys spelling"),
    "Reader": namedtuple("Reader", "vocabulary words chars punctuation"),
    "Features": namedtuple("Features", "reader scale"),
}
MODULES_OF_VERSION_1 = ["_vocabulary", "_ngrams", "_preprocessor"]
MODULES_OF_VERSION_1 += ["text._features", "text._classifier", "text._vectorizer"]
