from collections.abc import Mapping
from typing import Any

from perceptron._matrix import Rows

def event_row(
    event: Mapping[Any, Any],
    columns: dict[str | int, int],
    new: dict[str | int, int] | None = ...,
    room: int = ...,
) -> Rows: ...
