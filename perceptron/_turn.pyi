from typing import Any, final

from perceptron._engine import Engine
from perceptron._events import Names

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
