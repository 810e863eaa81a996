"""`TextVectorizer`: texts to a TF-IDF matrix."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from perceptron._api.protocol import Estimator
from perceptron._common.errors import not_fitted
from perceptron._data.texts import as_texts
from perceptron._features.text.encoder import Counts, Features, Sizes, learn

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class TextVectorizer(Estimator):
    """Turns texts into float32 CSR rows of unit length, weighted by sublinear TF-IDF.

    Parameters
    ----------
    word_ngrams : (int, int) or None
        The fewest and most tokens in a feature. Punctuation marks and emoji are tokens.
    char_ngrams : (int, int), None or "auto"
        The same for characters; "auto" is (2, 4) for short texts or without words, else None.
    min_df : int
        Keep only features that occur in at least this many texts.
    max_features : int or None
        Keep only this many: those in the most texts, ties by first appearance.
    n_jobs : int or None
        Threads; -1 is one for each CPU. They do not change the result.

    Examples
    --------
    >>> vectorizer = TextVectorizer(char_ngrams=None)
    >>> vectorizer.fit_transform(["Stop!"]).shape
    (1, 5)
    >>> vectorizer.get_feature_names_out().tolist()
    ['<START> stop', 'stop', 'stop!', '!', '! <END>']
    """

    _features: Features | None = None

    def __init__(
        self,
        *,
        word_ngrams: Sizes | None = (1, 2),
        char_ngrams: Sizes | str | None = "auto",
        min_df: int = 1,
        max_features: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.word_ngrams = word_ngrams
        self.char_ngrams = char_ngrams
        self.min_df = min_df
        self.max_features = max_features
        self.n_jobs = n_jobs

    def fit(self, texts: Iterable[str], y: Any = None) -> Self:
        """Learn the features and their weights. `y` is ignored."""
        self._features, _ = learn(as_texts(texts), **self.get_params())
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> "csr_matrix[np.float32]":
        """`fit` and `transform`, reading the texts once."""
        features, counts = learn(as_texts(texts), **self.get_params())
        self._features = features
        return _matrix(counts.weighed(features.scale), features)

    def transform(self, texts: Iterable[str]) -> "csr_matrix[np.float32]":
        """A row for each text. Unknown n-grams are skipped."""
        features = self._fitted()
        return _matrix(features.rows(as_texts(texts), self.n_jobs), features)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's name. `input_features` is ignored."""
        vocabulary = self._fitted().reader.vocabulary
        return np.array(vocabulary.names(np.arange(len(vocabulary))), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._features is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fitted(self) -> Features:
        if self._features is None:
            raise not_fitted("this TextVectorizer is not fitted yet: call fit first")
        return self._features


def _matrix(rows: Counts, features: Features) -> "csr_matrix[np.float32]":
    from scipy.sparse import csr_matrix

    return csr_matrix(tuple(rows), shape=(len(rows.starts) - 1, len(features.scale)))
