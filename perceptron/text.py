"""Raw text in: labels out of `TextClassifier`, and features out of `TextVectorizer`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.fitted import FittedInEpochs
from perceptron._api.protocol import Classifier, with_probability
from perceptron._api.saving import Saveable
from perceptron._common.archive import Arrays
from perceptron._common.errors import not_fitted
from perceptron._data.labels import ClassWeight, Floats, Labels
from perceptron._data.texts import as_texts
from perceptron._features.text.encoder import Counts, Sizes, TextEncoder, learn
from perceptron._features.text.fit import fit_texts
from perceptron._features.text.model import TextModel
from perceptron._features.text.threads import in_parts
from perceptron._model.explanation import code_for, speaking_for, strongest
from perceptron._model.head import Head
from perceptron._model.model import Model
from perceptron._model.weights import Weights

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class TextClassifier(FittedInEpochs, Classifier):
    """Classifies raw text in any language, with any number of classes.

    Word and character n-grams are weighted by TF-IDF and by how well they tell the classes
    apart, and an averaged perceptron learns from them. A text may have several labels. Its
    default is a margin rule, so `predict_proba` needs `probability=True`.

    Parameters
    ----------
    margin, class_weight, probability, random_state, verbose
        As on `Perceptron`.
    max_iter : int or None
        The most epochs. None is 15 for two classes, 10 for more and 5 for several labels a text,
        or up to 100 for few texts.
    word_ngrams, char_ngrams
        As on `TextVectorizer`.
    min_df : int or None
        Keep only features that occur in this many texts. None keeps every single word, and
        other n-grams if they occur in two texts or there are fewer than 200 texts.
    max_features : int or None
        Keep only this many, those in the most texts. None allows 2**26 weights in all, and
        beyond that keeps the features that say most about a class.
    n_jobs : int or None
        Threads for reading texts, groups of labels, calibration and prediction; -1 is one for
        each CPU. They change no result.

    Examples
    --------
    >>> texts = ["Send the report", "Call me today", "The report is late", "It rained today"]
    >>> model = TextClassifier().fit(texts, ["action", "action", "other", "other"])
    >>> model.predict_one("Send me the file")
    'action'
    """

    _kind = "TextClassifier"
    _model: TextModel | None = None

    def __init__(
        self,
        *,
        margin: float | None = 4.0,
        max_iter: int | None = None,
        class_weight: ClassWeight = None,
        probability: bool = False,
        word_ngrams: Sizes | None = (1, 2),
        char_ngrams: Sizes | str | None = "auto",
        min_df: int | None = None,
        max_features: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.margin = margin
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.probability = probability
        self.word_ngrams = word_ngrams
        self.char_ngrams = char_ngrams
        self.min_df = min_df
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        texts: Iterable[str],
        labels: Any,
        sample_weight: ArrayLike | None = None,
        validation: tuple[Iterable[str], Any] | None = None,
    ) -> Self:
        """Train from zero. With `validation=(texts, labels)`, keep the epoch that scores best.

        `labels` has one label for each text, or a list or a set of them for each.
        """
        if isinstance(texts, set | frozenset):
            raise TypeError("a set has no order in which to pair texts with labels; pass a list")
        self._model = fit_texts(vars(self), as_texts(texts), labels, sample_weight, validation)
        return self

    def predict(self, texts: Iterable[str]) -> Any:
        """An array of each text's label or, with several labels a text, a list of lists."""
        model = self._fitted()
        if model.multilabel:
            return list(chain(*in_parts(model.label_lists, as_texts(texts), self.n_jobs)))
        best = in_parts(model.scorer.best, as_texts(texts), self.n_jobs)
        return model.linear.classes.take(np.concatenate(best))

    def predict_one(self, text: str) -> Any:
        """One text's label, or the list of its labels, best first."""
        model = self._model or self._fitted()
        if model.multilabel:
            return model.label_lists((text,))[0]
        return model.linear.labels[model.scorer.best_one(text)]

    def decision_function(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """A score for each text and class. Two classes have one, positive for `classes_[1]`."""
        scores = np.concatenate(
            in_parts(self._fitted().scorer.scores, as_texts(texts), self.n_jobs)
        )
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @with_probability
    def predict_proba(self, texts: Iterable[str]) -> Floats:
        """A probability for each text and class, in the order of `classes_`."""
        return self._head().probabilities(self.decision_function(texts))

    @with_probability
    def predict_log_proba(self, texts: Iterable[str]) -> Floats:
        """The logarithms of `predict_proba`."""
        return self._head().log_probabilities(self.decision_function(texts))

    def predict_top(self, texts: Iterable[str], k: int = 3) -> tuple[Labels, NDArray[Any]]:
        """Each text's `k` best labels, best first, and their probabilities or else their scores."""
        return super().predict_top(texts, k)

    def score(
        self, texts: Iterable[str], labels: Any, sample_weight: ArrayLike | None = None
    ) -> float:
        """The share of texts wholly right. A label that the model lacks counts as an error."""
        return super().score(texts, labels, sample_weight)

    @with_probability
    def predict_proba_one(self, text: str) -> Floats:
        """One text's probabilities, in the order of `classes_`."""
        return self._head().probabilities(self.decision_function((text,))).ravel()

    def explain(self, text: str, top: int = 10, label: Any = None) -> list[tuple[str, float]]:
        """The features that moved this text's score most, with their contributions.

        A positive contribution speaks for `label`, by default the best one.
        """
        model = self._fitted()
        code = code_for(model.linear, label, model.scorer.best_one(text))
        values, columns, _ = model.encoder.rows((text,), None)
        moves = values * speaking_for(model.linear.weights["w"][columns], code)
        chosen = strongest(np.abs(moves), top)
        return _named(model, columns[chosen], moves[chosen])

    def top_features(self, label: Any, top: int = 10) -> list[tuple[str, float]]:
        """The features that speak most for a label, with their weights."""
        model = self._fitted()
        weights = speaking_for(model.linear.weights["w"], code_for(model.linear, label))
        chosen = strongest(weights, top)
        return _named(model, chosen, weights[chosen])

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _linear(self) -> Model:
        return self._fitted().linear

    def _head(self) -> Head:
        return self._fitted().head

    def _settled(self) -> Weights:
        return self._linear().weights

    def _fitted(self) -> TextModel:
        if self._model is None:
            raise not_fitted("this TextClassifier is not fitted yet: call fit first")
        return self._model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return self._fitted().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = TextModel.unpack(state, arrays)


class TextVectorizer(Saveable):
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

    _kind = "TextVectorizer"
    _model: TextEncoder | None = None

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
        self._model, _ = learn(as_texts(texts), **self.get_params())
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> csr_array[np.float32]:
        """`fit` and `transform`, reading the texts once."""
        encoder, counts = learn(as_texts(texts), **self.get_params())
        self._model = encoder
        return _matrix(counts.weighed(encoder.scale, self.n_jobs), encoder)

    def transform(self, texts: Iterable[str]) -> csr_array[np.float32]:
        """A row for each text. Unknown n-grams are skipped."""
        encoder = self._fitted()
        return _matrix(encoder.rows(as_texts(texts), self.n_jobs), encoder)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's name. `input_features` is ignored."""
        vocabulary = self._fitted().counters.vocabulary
        return np.array(vocabulary.names(np.arange(len(vocabulary))), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fitted(self) -> TextEncoder:
        if self._model is None:
            raise not_fitted("this TextVectorizer is not fitted yet: call fit first")
        return self._model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return self._fitted().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = TextEncoder.unpack(state, arrays)


def _matrix(rows: Counts, encoder: TextEncoder) -> csr_array[np.float32]:
    from scipy.sparse import csr_array

    # liblinear and libsvm take only 32-bit indices, and an array does not narrow its own.
    starts: Any = rows.starts.astype(np.int32 if rows.starts[-1] < 2**31 else np.int64)
    shape = len(starts) - 1, len(encoder.scale)
    return csr_array((rows.values, rows.columns, starts), shape=shape)


def _named(model: TextModel, columns: Any, values: NDArray[Any]) -> list[tuple[str, float]]:
    names = model.encoder.counters.vocabulary.names(columns)
    return list(zip(names, values.tolist(), strict=True))
