"""`Perceptron`: the classifier for arrays, in batches or one row at a time."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.protocol import Classifier, with_probability
from perceptron._api.streaming import LinearModel
from perceptron._common.errors import check_count, check_flag, not_fitted
from perceptron._common.threads import thread_count
from perceptron._data.labels import (
    ClassWeight,
    Floats,
    Labels,
    as_weights,
    distinct,
    encode,
    encode_among,
    in_use,
    recode,
    row_weights,
    weight_of,
)
from perceptron._data.matrices import MatrixLike, RowLike, as_rows, feature_names
from perceptron._data.rows import Rows, one_row
from perceptron._model.model import Model
from perceptron._model.state import Arrays
from perceptron._model.weights import squared_norms
from perceptron._training import fit as _fitting
from perceptron._training.calibration import Calibration
from perceptron._training.epochs import Examples, best_classes, one_pass, scores


class Perceptron(LinearModel, Classifier):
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
        return self._fit(X, y, sample_weight, validation)

    def _fit(
        self,
        X: MatrixLike,
        y: Any,
        sample_weight: ArrayLike | None,
        validation: tuple[MatrixLike, Any] | None,
        rows_without: _fitting.RowsWithout | None = None,
    ) -> Self:
        rows, names = training_rows(X), feature_names(X)
        plan = self._plan(rows.dtype)
        weights = as_weights(sample_weight, len(rows))
        classes, codes = encode(y, len(rows), weights)
        held_out = None
        if validation is not None:
            if not isinstance(validation, tuple | list) or len(validation) != 2:
                raise ValueError("validation must be a pair, (X_val, y_val)")
            try:
                others = _matching_rows(validation[0], rows.n_features, names)
                squared_norms(others)
                held_out = others, encode_among(classes, validation[1], len(others))
            except ValueError as error:
                raise ValueError(f"in the validation data, {error}") from None
        model = _fitting.fit(plan, rows, classes, codes, weights, held_out, rows_without)
        return self._adopt(model, names)

    def partial_fit(
        self,
        X: MatrixLike,
        y: Any,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over the rows, in order. A new label becomes a new class."""
        with self._turn:
            model = self._ready or self._stream()
            if model is None:
                rows = training_rows(X)
                model = self._start(rows, feature_names(X))
            else:
                rows = _matching_rows(X, model.engine.n_features, model.feature_names)
            weights = as_weights(sample_weight, len(rows))
            values, codes = distinct(y, len(rows))
            norms = model.engine.measure(rows)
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
                examples = Examples(rows, norms, recode(values, codes, model.codes, 0), weights)
                self._keep(model)
                model.mistakes, model.validation_scores = [one_pass(model.engine, examples)], []
        return self

    def learn_one(self, x: RowLike, y: Any, weight: float = 1.0) -> None:
        """Learn one row: a 1-D array or, once the model has a width, `(indices, values)`."""
        if self._turn.learn(x, y, weight):
            return
        with self._turn:
            model = self._ready or self._stream() or self._start(one_row(x, -1), feature_names(x))
            if model.feature_names is not None:
                _check_names(x, model.feature_names)
            self._learn(model, x, y, weight)
            if self._ready and self.class_weight is None and model.feature_names is None:
                self._turn.open(self._ready.engine, self._ready.codes)

    def predict(self, X: MatrixLike) -> Labels:
        """Each row's label."""
        model = self._fitted()
        rows = _matching_rows(X, model.engine.n_features, model.feature_names)
        return model.classes.take(best_classes(model.engine, rows, self.n_jobs))

    def decision_function(self, X: MatrixLike) -> NDArray[Any]:
        """A score for each row and class. Two classes have one, positive for `classes_[1]`."""
        model = self._fitted()
        rows = _matching_rows(X, model.engine.n_features, model.feature_names)
        return scores(model.engine, rows, self.n_jobs)

    def predict_one(self, x: RowLike) -> Any:
        """One row's label."""
        model = self._model or self._refuse_unfitted()
        if model.feature_names is not None:
            _check_names(x, model.feature_names)
        return model.labels[model.engine.best_one(x)]

    def decision_one(self, x: RowLike) -> Any:
        """One row's score: a float for two classes, and an array for more."""
        model = self._model or self._refuse_unfitted()
        if model.feature_names is not None:
            _check_names(x, model.feature_names)
        return model.engine.score_one(x)

    @with_probability
    def predict_proba(self, X: MatrixLike) -> Floats:
        """A probability for each row and class, in the order of `classes_`."""
        return self._calibration().probabilities(self.decision_function(X))

    @with_probability
    def predict_proba_one(self, x: RowLike) -> Floats:
        """One row's probabilities, in the order of `classes_`."""
        return self._calibration().probabilities(np.array([self.decision_one(x)]))[0]  # type: ignore[no-any-return]

    @property
    def n_features_in_(self) -> int:
        """The number of columns."""
        return self._fitted().engine.n_features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The column names, if the model was trained on a frame that has them."""
        names = self._fitted().feature_names
        if names is None or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs a fit on a frame with named columns")
        return names

    @property
    def mistakes_(self) -> list[int]:
        """The number of updates in each epoch of the last `fit` or `partial_fit`."""
        return self._fitted().mistakes[:]

    @property
    def n_iter_(self) -> int:
        """The number of those epochs."""
        return len(self.mistakes_)

    @property
    def converged_(self) -> bool:
        """Whether the last of them made no update."""
        return self.mistakes_[-1:] == [0]

    @property
    def validation_scores_(self) -> list[float]:
        """Each epoch's score on the validation data: AUC for two classes, or else accuracy."""
        found = self._fitted().validation_scores
        if not found:
            raise AttributeError("this needs fit(X, y, validation=(X_val, y_val))")
        return found[:]

    @property
    def best_iter_(self) -> int:
        """The epoch that was kept, counting from 1."""
        return 1 + int(np.argmax(self.validation_scores_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _plan(self, dtype: np.dtype[Any]) -> _fitting.Plan:
        automatic = isinstance(self.standardize, str) and self.standardize == "auto"
        return _fitting.Plan(
            rule=self._rule(dtype),
            max_iter=None if self.max_iter is None else check_count("max_iter", self.max_iter),
            shuffle=check_flag("shuffle", self.shuffle),
            standardize=None
            if automatic
            else check_flag("standardize, unless 'auto',", self.standardize),
            class_weight=self.class_weight,
            probability=check_flag("probability", self.probability),
            seed=_fitting.as_seed(self.random_state),
            n_jobs=thread_count(self.n_jobs),
            verbose=bool(self.verbose),
        )

    def _adopt(self, model: Model, names: NDArray[np.object_] | None) -> Self:
        with self._turn:
            self._model = replace(model, feature_names=names)
        return self

    def _stream(self) -> Model | None:
        if self.probability or (self._model is not None and self._model.calibration is not None):
            raise ValueError(
                "a model with probability=True cannot be trained further, because its "
                "probabilities would go stale: call fit again on all the data (with "
                "probability=False, if it is to learn on from there)"
            )
        return self._current()

    def _start(self, rows: Rows, names: NDArray[np.object_] | None) -> Model:
        if self._plan(rows.dtype).standardize:
            raise ValueError(
                "standardize=True measures the columns in fit, which a stream has not had: "
                "call fit on a first batch, and carry on from there"
            )
        blank = self._blank(training_rows(rows).n_features, rows.dtype)
        return replace(blank, feature_names=names)

    def _calibration(self) -> Calibration:
        calibration = self._fitted().calibration
        if calibration is None:
            raise not_fitted("this model was fitted without probability=True: fit it again")
        return calibration

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return self._fitted().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = Model.unpack(state, arrays)


def training_rows(X: MatrixLike) -> Rows:
    """Rows to start a model from, which cannot be empty."""
    rows = as_rows(X)
    shape = len(rows), rows.n_features
    if not all(shape):
        what = "feature" if len(rows) else "sample"
        raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
    return rows


def _matching_rows(X: MatrixLike, n_features: int, names: NDArray[np.object_] | None) -> Rows:
    if names is not None:
        _check_names(X, names)
    rows = as_rows(X)
    if rows.n_features != n_features:
        raise ValueError(
            f"X has {rows.n_features} features, "
            f"but Perceptron is expecting {n_features} features as input"
        )
    return rows


def _check_names(X: Any, names: NDArray[np.object_]) -> None:
    found_names = feature_names(X)
    if found_names is None:
        return
    given, known = found_names.tolist(), names.tolist()
    unnamed = list(range(len(known))) in (given, known)  # as pandas numbers them by default
    if given == known or (unnamed and set(given) != set(known)):
        return
    for at, (found, expected) in enumerate(zip([*given, None], [*names, None], strict=False)):
        if found != expected:
            raise ValueError(
                "The feature names should match those that were passed during fit, in the same "
                f"order: column {at} is {found!r}, where fit had {expected!r}"
            )
