"""`Perceptron`: the classifier for arrays, in batches or one row at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.fitted import FittedInEpochs
from perceptron._api.protocol import Classifier, with_probability
from perceptron._api.streaming import Streaming
from perceptron._common.archive import Arrays
from perceptron._data.label_sets import from_indicator, is_indicator
from perceptron._data.labels import (
    ClassWeight,
    Floats,
    Labels,
    as_weights,
    distinct,
    encode,
    encode_among,
)
from perceptron._data.matrices import (
    MatrixLike,
    RowLike,
    feature_names,
    matching_rows,
    training_rows,
)
from perceptron._data.rows import Rows, one_row
from perceptron._model.explanation import code_for, contributions, strongest
from perceptron._model.model import Model
from perceptron._model.prediction import best_classes, scores, worth_settling
from perceptron._model.weights import Weights
from perceptron._training import incremental
from perceptron._training.fit import fit, held_out_rows
from perceptron._training.plan import Plan, make_plan


class Perceptron(Streaming, FittedInEpochs, Classifier):
    """A linear classifier for dense or sparse data, with any number of classes.

    Parameters
    ----------
    average : bool
        Predict with the weights averaged over training, and not with the last ones.
    margin : float or None
        None is the logistic rule, which gives probabilities. A number is the margin rule: update
        unless the true class leads by more than this many mean squared row norms. 0 is the
        textbook's.
    max_iter : int or None
        The number of epochs of `fit`. None stops when they no longer help; under a margin, it is
        10, or up to 1000 for fewer than 5000 rows.
    shuffle : bool
        Visit the rows of each epoch, and of each batch of `partial_fit`, in a random order.
    standardize : bool or "auto"
        Learn as if the columns were centred and scaled: to equal spreads, or with "auto" to within
        a factor of two of their median. The data is not copied, and `coef_` stays in its units.
    fit_intercept : bool
        Learn an intercept.
    intercept_scaling : float or "auto"
        The value of the constant feature behind the intercept; "auto" follows the rows' norms.
    class_weight : dict, "balanced" or None
        A weight for each label. It moves `predict`, and leaves the probabilities true. Under a
        margin, it multiplies the steps.
    window : int or None
        Average over roughly this many recent rows. With None, the logistic rule follows drift by
        itself, and a margin rule averages over all time.
    probability : bool
        Calibrate the probabilities on held-out folds in `fit`. A margin rule has none otherwise.
    random_state : int, NumPy generator or None
        Seeds the shuffling, the logistic rule's draws and the calibration folds.
    n_shards : int
        `fit` learns from this many parts of the rows side by side, and mixes the results. It
        changes the model a little. More shards need more passes: use no more than `n_jobs`.
    n_jobs : int or None
        Threads for measuring columns, shards, groups of labels, calibration and prediction;
        -1 is one for each CPU. They change no result.
    verbose : bool
        Show a progress bar in `fit`.

    Examples
    --------
    >>> model = Perceptron().fit([[1], [2], [3], [4]], ["low", "low", "high", "high"])
    >>> model.predict([[0], [9]]).tolist()
    ['low', 'high']
    """

    _kind = "Perceptron"

    def __init__(
        self,
        *,
        average: bool = True,
        margin: float | None = None,
        max_iter: int | None = None,
        shuffle: bool = True,
        standardize: bool | str = "auto",
        fit_intercept: bool = True,
        intercept_scaling: float | str = "auto",
        class_weight: ClassWeight = None,
        window: int | None = None,
        probability: bool = False,
        random_state: Any = 0,
        n_shards: int = 1,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.average = average
        self.margin = margin
        self.max_iter = max_iter
        self.shuffle = shuffle
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.window = window
        self.probability = probability
        self.random_state = random_state
        self.n_shards = n_shards
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: MatrixLike,
        y: Any,
        sample_weight: ArrayLike | None = None,
        validation: tuple[MatrixLike, Any] | None = None,
    ) -> Self:
        """Train from zero. With `validation=(X_val, y_val)`, keep the epoch that scores best.

        `y` has a label for each row or, for several labels a row, is a matrix of 0 and 1.
        """
        rows, names = training_rows(X), feature_names(X)
        plan = make_plan(vars(self), rows.dtype)
        weights = as_weights(sample_weight, len(rows))
        several = is_indicator(y)
        classes, codes = from_indicator(y, len(rows)) if several else encode(y, len(rows))

        def validation_codes(y: Any, n_rows: int) -> Any:
            if several:
                return from_indicator(y, n_rows, len(classes))[1]
            return encode_among(classes, y, n_rows)

        held_out = held_out_rows(
            validation, lambda X: matching_rows(X, rows.n_features, names), validation_codes
        )
        model = fit(plan, rows, classes, codes, weights, held_out)
        self._stream.keep(model if names is None else replace(model, feature_names=names))
        return self

    def partial_fit(
        self,
        X: MatrixLike,
        y: Any,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over the rows, shuffled if `shuffle`. A new label becomes a new class."""
        if isinstance(classes, str):
            raise ValueError(f"classes must be a list of labels, such as [{classes!r}]")
        if classes is not None:
            listed = classes if isinstance(classes, np.ndarray) else list(classes)  # type: ignore[arg-type]
            classes = distinct(listed, len(listed))[0]
        with self._stream:
            if resumed := self._resume():
                model, plan = resumed
                rows = matching_rows(X, model.weights.n_features, model.feature_names)
            else:
                rows = training_rows(X)
                model, plan = self._start(rows, feature_names(X))
            weights, labels = as_weights(sample_weight, len(rows)), distinct(y, len(rows))
            incremental.learn_batch(self._stream, model, plan, rows, labels, weights, classes)
        return self

    def learn_one(self, x: RowLike, y: Any, weight: float = 1.0) -> None:
        """Learn one row: a 1-D array or, once the model has a width, `(indices, values)`."""
        if not self._stream.learn(x, y, weight):
            with self._stream:
                model, plan = self._resume() or self._start(one_row(x, -1), feature_names(x))
                self._learn(model, plan, self._stream.row(x), y, weight)

    def predict(self, X: MatrixLike) -> Labels:
        """Each row's label or, for several labels a row, a matrix of 0 and 1."""
        if self._linear().weights.rule.multilabel:
            return (self.decision_function(X) > 0).astype(np.int64)
        model, best = self._score(X, best_classes)
        return model.by_score.take(best)

    def decision_function(self, X: MatrixLike) -> NDArray[Any]:
        """A score for each row and class. Two classes have one, positive for `classes_[1]`."""
        model, found = self._score(X, scores)
        return model.in_order(found)

    def predict_one(self, x: RowLike) -> Any:
        """One row's label."""
        label = self._stream.label(x)
        return self._refuse_unfitted() if label is None else label

    def decision_one(self, x: RowLike) -> Any:
        """One row's score: a float for two classes, and an array for more."""
        found = self._stream.scores(x)
        return self._refuse_unfitted() if found is None else found

    @with_probability
    def predict_proba(self, X: MatrixLike) -> Floats:
        """A probability for each row and class, in the order of `classes_`."""
        model, found = self._score(X, scores)
        return model.head.probabilities(model.in_order(found))

    @with_probability
    def predict_log_proba(self, X: MatrixLike) -> Floats:
        """The logarithms of `predict_proba`."""
        model, found = self._score(X, scores)
        return model.head.log_probabilities(model.in_order(found))

    @with_probability
    def predict_proba_one(self, x: RowLike) -> Floats:
        """One row's probabilities, in the order of `classes_`."""
        found: Floats | None = self._stream.probabilities(x, False)
        return self._refuse_unfitted() if found is None else found

    def explain(self, x: RowLike, top: int = 10, label: Any = None) -> list[tuple[Any, float]]:
        """The columns that moved one row's score most, by name or number, with their contributions.

        A positive contribution speaks for `label`, by default the best one. A column that is
        centred contributes by its distance from its mean, so all of them add up to the label's
        score less that of a typical row.
        """
        with self._stream:
            model = self._linear()
            code = code_for(model, label, model.weights.best_one(self._stream.row(x)))
            columns, moves = contributions(model, one_row(x, model.weights.n_features), code)
        chosen, names = strongest(np.abs(moves), top), model.feature_names
        found = columns[chosen] if names is None else names[columns[chosen]]
        return list(zip(found.tolist(), moves[chosen].tolist(), strict=True))

    @property
    def n_features_in_(self) -> int:
        """The number of columns."""
        return self._linear().weights.n_features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The column names, if the model was trained on a frame that has them."""
        names = self._linear().feature_names
        if names is None or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs a fit on a frame with named columns")
        return names

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        return tags

    def _score(
        self, X: MatrixLike, score: Callable[[Weights, Rows, int | None], NDArray[Any]]
    ) -> tuple[Model, NDArray[Any]]:
        """Score with one whole state, whatever other threads are doing."""
        with self._stream:
            model = self._linear()
            rows = matching_rows(X, model.weights.n_features, model.feature_names)
            if not worth_settling(model.weights, rows):
                return model, score(model.weights, rows, self.n_jobs)
            weights = model.weights.settled()
        return model, score(weights, rows, self.n_jobs)

    def _start(self, rows: Rows, names: NDArray[np.object_] | None) -> tuple[Model, Plan]:
        plan = self._plan(rows.dtype)
        model = incremental.start(plan, training_rows(rows).n_features, rows.dtype)
        return replace(model, feature_names=names), plan

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        with self._stream:
            return self._linear().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._stream.keep(Model.unpack(state, arrays))
