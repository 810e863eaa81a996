from typing import Any, final

from perceptron._features.events import Names
from perceptron._model.weights import Engine

@final
class Turn:
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...
    def open(
        self,
        engine: Engine,
        codes: dict[Any, int],
        names: Names | None = ...,
        most_names: int = ...,
    ) -> None: ...
    def close(self) -> None: ...
    def learn(self, x: Any, label: Any, weight: float) -> bool: ...
