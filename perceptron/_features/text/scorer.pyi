from typing import final

import numpy as np
from numpy.typing import NDArray

from perceptron._features.text.ngrams import Reader
from perceptron._model.weights import Engine

@final
class Scorer:
    def __init__(self, reader: Reader, scale: NDArray[np.float32], engine: Engine) -> None: ...
    def scores(self, texts: tuple[str, ...]) -> NDArray[np.float32]: ...
    def best(self, texts: tuple[str, ...]) -> NDArray[np.int32]: ...
    def best_one(self, text: str) -> int: ...
