"""`TextClassifier`: raw strings in, labels out."""

from collections.abc import Iterable
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.protocol import Classifier, with_probability
from perceptron._common.errors import check_count, not_fitted
from perceptron._data.labels import ClassWeight, Codes, Floats, Labels, as_weights, encode
from perceptron._data.rows import Rows, csr_rows
from perceptron._data.texts import as_texts
from perceptron._features.text.encoder import Counts, Features, Sizes, learn
from perceptron._features.text.model import TextModel
from perceptron._features.text.threads import in_parts
from perceptron._features.text.weighting import class_ratios
from perceptron._model.state import Arrays
from perceptron._training.epochs import Order
from perceptron._training.fit import check_classes
from perceptron.estimator import Perceptron

FEW_TEXTS = 200  # below this, even an n-gram seen once is worth a column
MOST_WEIGHTS = 1 << 26  # features times classes, unless max_features is given
FLOOR = 0.01  # added to the log-ratios, so that no column is silenced altogether
PASSED_ON = ("margin", "class_weight", "probability", "random_state", "n_jobs", "verbose")


def _as_on_perceptron(name: str) -> Any:
    attribute = getattr(Perceptron, name)
    return property(lambda self: attribute.fget(self._fitted().perceptron), doc=attribute.__doc__)


class TextClassifier(Classifier):
    """Classifies raw text in any language, with any number of classes.

    Word and character n-grams are weighted by TF-IDF and by how well they tell the classes
    apart, and an averaged `Perceptron` learns from them.

    Parameters
    ----------
    margin, class_weight, probability, random_state, verbose
        As on `Perceptron`.
    max_iter : int or None
        The most epochs. None is 15 for two classes and 10 for more, or up to 100 for few texts.
    word_ngrams, char_ngrams
        As on `TextVectorizer`.
    min_df : int or None
        Keep only features that occur in this many texts. None keeps every single word, and
        other n-grams if they occur in two texts or there are fewer than 200 texts.
    max_features : int or None
        Keep only this many, those in the most texts. None allows 2**26 weights in all.
    n_jobs : int or None
        Threads for reading texts and for prediction; -1 is one for each CPU.

    Examples
    --------
    >>> texts = ["Send the report", "Call me today", "The report is late", "It rained today"]
    >>> model = TextClassifier().fit(texts, ["action", "action", "other", "other"])
    >>> model.predict_one("Send me the file")
    'action'
    """

    _kind = "TextClassifier"
    _model: TextModel | None = None

    classes_: Labels = _as_on_perceptron("classes_")
    mistakes_: list[int] = _as_on_perceptron("mistakes_")
    n_iter_: int = _as_on_perceptron("n_iter_")
    converged_: bool = _as_on_perceptron("converged_")
    validation_scores_: list[float] = _as_on_perceptron("validation_scores_")
    best_iter_: int = _as_on_perceptron("best_iter_")
    intercept_: NDArray[np.float32] = _as_on_perceptron("intercept_")

    def __init__(
        self,
        *,
        margin: float = 4.0,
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
        """Train from zero. With `validation=(texts, labels)`, keep the epoch that scores best."""
        if isinstance(texts, set | frozenset):
            raise TypeError("a set has no order in which to pair texts with labels; pass a list")
        texts = as_texts(texts)
        if not texts:
            raise ValueError("there are no texts to learn from")
        weights = as_weights(sample_weight, len(texts))
        classes, codes = encode(labels, len(texts), weights)
        check_classes(classes)
        if weights is not None:  # a text of weight 0 must not shape the features either
            used = weights > 0
            texts, codes, weights = tuple(compress(texts, used)), codes[used], weights[used]
        unsupervised, counts = self._learn_features(texts, len(classes))

        def rows_without(held: Order) -> Rows:
            scale = _with_class_ratios(unsupervised, counts, codes, held).scale
            return _as_rows(counts.weighed(scale, overwrite=False), len(scale))

        features = _with_class_ratios(unsupervised, counts, codes, np.empty(0, np.int64))
        width = len(features.scale)
        rows = _as_rows(counts.weighed(features.scale, overwrite=not self.probability), width)
        if isinstance(validation, tuple | list) and len(validation) == 2:
            held_texts = as_texts(validation[0], "validation text")
            validation = _as_rows(features.rows(held_texts, self.n_jobs), width), validation[1]  # type: ignore[assignment]
        perceptron = self._perceptron(len(texts), len(classes))
        perceptron._fit(rows, classes.take(codes), weights, validation, rows_without)
        self._model = TextModel(features, perceptron._fitted())
        return self

    def predict(self, texts: Iterable[str]) -> Labels:
        """Each text's label."""
        model = self._fitted()
        best = in_parts(model.scorer.best, as_texts(texts), self.n_jobs)
        return model.linear.classes.take(np.concatenate(best))

    def predict_one(self, text: str) -> Any:
        """One text's label."""
        model = self._model or self._fitted()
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
        return self._fitted().perceptron._calibration().probabilities(self.decision_function(texts))

    @with_probability
    def predict_proba_one(self, text: str) -> Floats:
        """One text's probabilities, in the order of `classes_`."""
        calibration = self._fitted().perceptron._calibration()
        return calibration.probabilities(self.decision_function((text,))).ravel()

    def explain(self, text: str, top: int = 10) -> list[tuple[str, float]]:
        """The features that moved this text's prediction most, with their contributions.

        A positive contribution speaks for the predicted label, and a negative one against it.
        """
        model = self._fitted()
        code = model.scorer.best_one(text)
        values, columns, _ = model.features.rows((text,), None)
        moves = values * _weights_for(model, code, columns)
        return _ranked(model, columns, moves, np.abs(moves), top)

    def top_features(self, label: Any, top: int = 10) -> list[tuple[str, float]]:
        """The features that speak most for a label, with their weights."""
        model = self._fitted()
        if label not in model.linear.codes:
            raise ValueError(f"{label!r} is not among the labels: {model.linear.labels!r:.200}")
        weights = _weights_for(model, model.linear.codes[label], slice(None))
        return _ranked(model, np.arange(len(weights)), weights, weights, top)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _learn_features(self, texts: tuple[str, ...], n_classes: int) -> tuple[Features, Counts]:
        min_df, most = self.min_df, self.max_features
        return learn(
            texts,
            self.word_ngrams,
            self.char_ngrams,
            (1 if len(texts) < FEW_TEXTS else 2) if min_df is None else min_df,
            max(MOST_WEIGHTS // n_classes, 1) if most is None else most,
            self.n_jobs,
            every_word=min_df is None,
        )

    def _perceptron(self, n_texts: int, n_classes: int) -> Perceptron:
        epochs = self.max_iter
        if epochs is None:  # the extra five find more of a rare class, and are cheap with two
            epochs = max(15 if n_classes == 2 else 10, min(100, 4000 // n_texts))
        settings = {name: getattr(self, name) for name in PASSED_ON}
        return Perceptron(max_iter=epochs, standardize=False, **settings)

    def _fitted(self) -> TextModel:
        if self._model is None:
            raise not_fitted("this TextClassifier is not fitted yet: call fit first")
        return self._model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return self._fitted().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = TextModel.unpack(state, arrays)


def _with_class_ratios(features: Features, counts: Counts, codes: Codes, held: Order) -> Features:
    """Scale each column by the root of its naive Bayes log-ratio, learned without `held`."""
    rows = np.delete(np.arange(len(codes)), held)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    ratios = class_ratios(counts.columns, counts.starts, rows, codes, len(features.scale))
    strength = np.sqrt(np.log(ratios, dtype=np.float64) + FLOOR)
    return features._replace(scale=(features.scale * strength).astype(np.float32))


def _as_rows(counts: Counts, n_features: int) -> Rows:
    return csr_rows(counts.starts, counts.columns, counts.values, n_features)


def _weights_for(model: TextModel, code: int, columns: Any) -> NDArray[np.float32]:
    binary = len(model.linear.labels) == 2
    weights: NDArray[np.float32] = model.linear.engine.w[columns, 0 if binary else code]
    return -weights if binary and code == 0 else weights


def _ranked(
    model: TextModel, columns: NDArray[Any], values: NDArray[Any], sizes: NDArray[Any], top: int
) -> list[tuple[str, float]]:
    """Name the `top` columns of the greatest positive size."""
    rest = max(len(sizes) - check_count("top", top, least=0), 1)
    least = np.partition(sizes, rest - 1)[rest - 1] if len(sizes) > 1000 else 0
    best = np.flatnonzero((sizes >= least) & (sizes > 0))
    best = best[np.argsort(-sizes[best], kind="stable")[:top]]
    names = model.features.reader.vocabulary.names(columns[best])
    return list(zip(names, values[best].tolist(), strict=True))
