from typing import final

import numpy as np
from numpy.typing import NDArray

from perceptron._engine import Engine
from perceptron._ngrams import Reader

@final
class Scorer:
    def __init__(self, reader: Reader, scale: NDArray[np.float32], engine: Engine) -> None: ...
    def scores(self, texts: tuple[str, ...]) -> NDArray[np.float32]: ...
    def best(self, texts: tuple[str, ...]) -> NDArray[np.int32]: ...
    def best_one(self, text: str) -> int: ...
