"""What the small binary variants share: one engine, which pickles and survives Ctrl-C."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from perceptron._model.state import Rule, copied, new_engine, pack, unpack
from perceptron._model.weights import Engine


class Variant:
    """A binary float64 model under a fixed rule."""

    def __init__(self, n_features: int, rule: Rule) -> None:
        self._engine = new_engine(n_features, rule)
        self._turn = threading.Lock()

    @contextmanager
    def _draft(self, from_zero: bool = False) -> Iterator[Engine]:
        """An engine to train, which replaces the model's own only if training ends well."""
        with self._turn:
            old = self._engine
            from_zero = from_zero or not old.counters[0]
            engine = new_engine(old.n_features, old.rule) if from_zero else copied(old)
            yield engine
            self._engine = engine

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_engine": pack(self._engine), "_turn": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        meta, arrays = state["_engine"]
        vars(self).update(state, _engine=unpack(meta, arrays, 2), _turn=threading.Lock())
