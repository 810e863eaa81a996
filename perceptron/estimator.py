"""`Perceptron`: the classifier for arrays, in batches or one row at a time."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.fitted import FittedInEpochs
from perceptron._api.protocol import Classifier, with_probability
from perceptron._api.streaming import Streaming
from perceptron._common.archive import Arrays
from perceptron._data.labels import (
    ClassWeight,
    Floats,
    Labels,
    as_weights,
    distinct,
    encode,
    in_use,
    recode,
    row_weights,
    weight_of,
)
from perceptron._data.matrices import (
    MatrixLike,
    RowLike,
    feature_names,
    matching_rows,
    training_rows,
)
from perceptron._data.rows import Rows, one_row
from perceptron._model.model import Model
from perceptron._model.prediction import best_classes, scores
from perceptron._training.epochs import Examples, one_pass
from perceptron._training.fit import fit, held_out_rows
from perceptron._training.plan import make_plan


class Perceptron(Streaming, FittedInEpochs, Classifier):
    """A linear classifier for dense or sparse data, with any number of classes.

    Parameters
    ----------
    average : bool
        Predict with the mean of the weights after each row, and not with the last ones.
    margin : float
        Update unless the true class leads by more than this many mean squared row norms.
    max_iter : int or None
        The most epochs. None is 10, or up to 1000 for fewer than 5000 rows.
    shuffle : bool
        Visit the rows in a new random order in each epoch of `fit`.
    standardize : bool or "auto"
        Learn as if the columns were centred and scaled; "auto" does so if they are unequal.
    fit_intercept : bool
        Learn an intercept.
    intercept_scaling : float or "auto"
        The value of the constant feature behind the intercept; "auto" follows the rows' norms.
    class_weight : dict, "balanced" or None
        A weight for each label.
    window : int or None
        Average over roughly this many recent rows, so as to follow drift.
    probability : bool
        Calibrate in `fit`, which gives `predict_proba` and `predict_proba_one`.
    random_state : int, NumPy generator or None
        Seeds the shuffling and the calibration folds.
    n_jobs : int or None
        Threads for prediction; -1 is one for each CPU.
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
        margin: float = 2.0,
        max_iter: int | None = None,
        shuffle: bool = True,
        standardize: bool | str = "auto",
        fit_intercept: bool = True,
        intercept_scaling: float | str = "auto",
        class_weight: ClassWeight = None,
        window: int | None = None,
        probability: bool = False,
        random_state: Any = 0,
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
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: MatrixLike,
        y: Any,
        sample_weight: ArrayLike | None = None,
        validation: tuple[MatrixLike, Any] | None = None,
    ) -> Self:
        """Train from zero. With `validation=(X_val, y_val)`, keep the epoch that scores best."""
        rows, names = training_rows(X), feature_names(X)
        plan = make_plan(vars(self), rows.dtype)
        weights = as_weights(sample_weight, len(rows))
        classes, codes = encode(y, len(rows), weights)
        held_out = held_out_rows(
            validation, classes, lambda X: matching_rows(X, rows.n_features, names)
        )
        model = fit(plan, rows, classes, codes, weights, held_out)
        self._stream.keep(replace(model, feature_names=names))
        return self

    def partial_fit(
        self,
        X: MatrixLike,
        y: Any,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over the rows, in order. A new label becomes a new class."""
        with self._stream:
            model = self._current()
            if model is None:
                rows = training_rows(X)
                model = self._start(rows, feature_names(X))
            else:
                rows = matching_rows(X, model.weights.n_features, model.feature_names)
            weights = as_weights(sample_weight, len(rows))
            values, codes = distinct(y, len(rows))
            norms = model.weights.measure(rows)
            if isinstance(classes, str):
                raise ValueError(f"classes must be a list of labels, such as [{classes!r}]")
            if classes is not None:
                named = classes if isinstance(classes, np.ndarray) else list(classes)  # type: ignore[arg-type]
                model = model.with_labels(distinct(named, len(named))[0])
            model = model.with_labels(in_use(values, codes, weights))
            if self.class_weight is not None:
                by_class = np.array(
                    [weight_of(label, self.class_weight) for label in values.tolist()]
                )
                weights = row_weights(by_class, codes, weights)
            if model.labels:
                examples = Examples(rows, recode(values, codes, model.codes, 0), weights, norms)
                self._keep(model)
                model.mistakes, model.validation_scores = [one_pass(model.weights, examples)], []
        return self

    def learn_one(self, x: RowLike, y: Any, weight: float = 1.0) -> None:
        """Learn one row: a 1-D array or, once the model has a width, `(indices, values)`."""
        if not self._stream.learn(x, y, weight):
            with self._stream:
                model = self._current() or self._start(one_row(x, -1), feature_names(x))
                self._learn(model, self._stream.row(x), y, weight)

    def predict(self, X: MatrixLike) -> Labels:
        """Each row's label."""
        model = self._linear()
        rows = matching_rows(X, model.weights.n_features, model.feature_names)
        return model.classes.take(best_classes(model.weights, rows, self.n_jobs))

    def decision_function(self, X: MatrixLike) -> NDArray[Any]:
        """A score for each row and class. Two classes have one, positive for `classes_[1]`."""
        model = self._linear()
        rows = matching_rows(X, model.weights.n_features, model.feature_names)
        return scores(model.weights, rows, self.n_jobs)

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
        return self._head().probabilities(self.decision_function(X))

    @with_probability
    def predict_proba_one(self, x: RowLike) -> Floats:
        """One row's probabilities, in the order of `classes_`."""
        return self._head().probabilities(np.array([self.decision_one(x)]))[0]  # type: ignore[no-any-return]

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
        tags.input_tags.sparse = True
        return tags

    def _current(self) -> Model | None:
        model = self._stream.model
        if self.probability or (model is not None and model.calibration is not None):
            raise ValueError(
                "a model with probability=True cannot be trained further, because its "
                "probabilities would go stale: call fit again on all the data (with "
                "probability=False, if it is to learn on from there)"
            )
        return super()._current()

    def _start(self, rows: Rows, names: NDArray[np.object_] | None) -> Model:
        if make_plan(vars(self), rows.dtype).standardize:
            raise ValueError(
                "standardize=True measures the columns in fit, which a stream has not had: "
                "call fit on a first batch, and carry on from there"
            )
        blank = self._blank(training_rows(rows).n_features, rows.dtype)
        return replace(blank, feature_names=names)

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        with self._stream:
            return self._linear().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._stream.keep(Model.unpack(state, arrays))
