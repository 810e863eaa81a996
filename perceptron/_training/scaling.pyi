from collections.abc import Callable

from numpy.typing import DTypeLike

from perceptron._data.labels import Floats
from perceptron._model.rule import Scaling

def choose_scaling(
    tally: Callable[[Floats | None], Floats],
    n_rows: float,
    band: float,
    centre: bool,
    dtype: DTypeLike,
) -> tuple[Scaling | None, float, float]: ...
