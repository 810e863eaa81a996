from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from perceptron._features.text.vocabulary import Vocabulary

_Range: TypeAlias = tuple[int, int]
_Csr: TypeAlias = tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]

@final
class Counter:
    def __init__(
        self,
        vocabulary: Vocabulary,
        words: _Range,
        chars: _Range,
        punctuation: bool = True,
        learn: bool = False,
    ) -> None: ...
    def count(self, texts: tuple[str, ...]) -> _Csr: ...
    def totals(self, texts: tuple[str, ...]) -> NDArray[np.int64]: ...

@final
class CounterPool:
    vocabulary: Vocabulary
    words: _Range
    chars: _Range
    def __init__(
        self, vocabulary: Vocabulary, words: _Range, chars: _Range, punctuation: bool = True
    ) -> None: ...
    def count(self, texts: tuple[str, ...]) -> _Csr: ...
    def columns(self, text: str) -> list[int]: ...
