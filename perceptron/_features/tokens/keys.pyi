import numpy as np
from numpy.typing import NDArray

from perceptron._features.hashtable import HashTable

def columns_of(
    table: HashTable, keys: NDArray[np.uint64], add: bool = False
) -> NDArray[np.int32]: ...
