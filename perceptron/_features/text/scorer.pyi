from typing import final

import numpy as np
from numpy.typing import NDArray

from perceptron._features.text.ngrams import CounterPool
from perceptron._model.weights import Weights

@final
class Scorer:
    def __init__(
        self, counters: CounterPool, scale: NDArray[np.float32], weights: Weights
    ) -> None: ...
    def scores(self, texts: tuple[str, ...]) -> NDArray[np.float32]: ...
    def best(self, texts: tuple[str, ...]) -> NDArray[np.int32]: ...
    def best_one(self, text: str) -> int: ...
