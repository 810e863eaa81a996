"""What the small binary variants share: weights that pickle, and survive Ctrl-C."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from perceptron._common.archive import VERSION
from perceptron._model.migrations import from_version_1, pickle_from_version_1
from perceptron._model.packing import pack, unpack
from perceptron._model.rule import Rule
from perceptron._model.state import copied, new_weights
from perceptron._model.weights import Weights


class Variant:
    """A binary float64 model under a fixed rule."""

    def __init__(self, n_features: int, rule: Rule) -> None:
        self._weights = new_weights(n_features, rule)
        self._lock = threading.Lock()

    @contextmanager
    def _draft(self, from_zero: bool = False) -> Iterator[Weights]:
        """Weights to train, which replace the model's own only if training ends well."""
        with self._lock:
            old = self._weights
            from_zero = from_zero or not old.counters.clock
            state = new_weights(old.n_features, old.rule) if from_zero else copied(old)
            yield state
            self._weights = state

    def __getstate__(self) -> tuple[Any, ...]:
        kept = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return kept, pack(self._weights), VERSION

    def __setstate__(self, state: Any) -> None:
        kept, packed, version = pickle_from_version_1(state) if isinstance(state, dict) else state
        meta, arrays = from_version_1(*packed) if version == 1 else packed
        vars(self).update(kept, _weights=unpack(meta, arrays, 2), _lock=threading.Lock())
