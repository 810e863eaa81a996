"""`TableClassifier`: a raw data frame in, a scorecard out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.fitted import FittedInEpochs
from perceptron._api.protocol import Classifier
from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count
from perceptron._common.errors import not_fitted
from perceptron._data.labels import ClassWeight, Floats, Labels
from perceptron._features.table import packing, plots, reasons
from perceptron._features.table.fit import fit_table
from perceptron._features.table.scorecard import Scorecard
from perceptron._features.table.summary import groups
from perceptron._model.model import Model


class TableClassifier(FittedInEpochs, Classifier):
    """Classifies the rows of a pandas, polars or pyarrow frame, or of a 2-D array, as they come.

    Numbers, categories, dates, free text and gaps need no preparation. The model is a scorecard:
    each term looks up points by one column or by a cross of a few, and a row's score is their sum.

    Parameters
    ----------
    interactions : int or None
        The most crosses of columns; 0 for none. None allows 30 for two classes, and up to 120
        for many. Only crosses that the data supports are kept.
    column_types : dict or None
        Types by column name, to overrule the guesses: "number", "category", "code" (a whole
        number that may also serve as a category), "boolean", "date", "text", or "ignore".
    class_weight : dict, "balanced" or None
        How much an error on each class costs. It moves `predict` and `decision_function` towards
        the heavier classes, and leaves the probabilities true.
    max_iter : int or None
        The most epochs; None is 30. Training ends sooner when the loss on held-out rows stalls.
    random_state : int, NumPy generator or None
        Seeds the order of the rows. None takes a new seed each time.
    n_jobs : int or None
        Threads for reading columns, the search for crosses, making rows and scoring; -1 is one
        for each CPU. The results do not depend on it.
    verbose : bool
        Show a progress bar.

    Examples
    --------
    >>> import pyarrow as pa
    >>> X = pa.table({"plan": ["free", "pro"] * 50, "visits": [3, 40, 25, None] * 25})
    >>> model = TableClassifier().fit(X, ["left", "stayed"] * 50)
    >>> model.column_types_
    {'plan': 'category', 'visits': 'number'}
    >>> model.predict_one({"plan": "pro", "visits": 38})
    'stayed'
    """

    _kind = "TableClassifier"
    _model: Scorecard | None = None

    def __init__(
        self,
        *,
        interactions: int | None = None,
        column_types: Mapping[Any, str] | None = None,
        class_weight: ClassWeight = None,
        max_iter: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.interactions = interactions
        self.column_types = column_types
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        validation: tuple[Any, Any] | None = None,
    ) -> Self:
        """Train from zero.

        With `validation=(X_val, y_val)`, those rows say when to stop in place of a tenth of `X`,
        and the epoch that scores best on them is kept.
        """
        self._model = fit_table(self.get_params(), X, y, sample_weight, validation)
        return self

    def decision_function(self, X: Any) -> NDArray[np.float32]:
        """A score for each row and class. Two classes have one, positive for `classes_[1]`.

        Columns are matched by name, in any order and among others; an array's, by position.
        """
        return self._fitted().scores(X, self.n_jobs)

    def predict(self, X: Any) -> Labels:
        """Each row's label."""
        card = self._fitted()
        return card.linear.classes.take(card.linear.head.best(card.scores(X, self.n_jobs)))

    def predict_proba(self, X: Any) -> Floats:
        """A probability for each row and class, in the order of `classes_`."""
        card = self._fitted()
        return card.linear.head.probabilities(card.scores(X, self.n_jobs))

    def predict_one(self, row: Any) -> Any:
        """The label of one row, given as a dict by column name. None is a gap."""
        card = self._fitted()
        return card.linear.labels[card.linear.weights.best_one(card.entries(*card.read_one(row)))]

    def predict_proba_one(self, row: Any) -> Floats:
        """One row's probabilities, in the order of `classes_`."""
        card = self._fitted()
        return card.linear.head.probabilities(np.array([card.score_one(row)], np.float32)).ravel()

    def explain(self, row: Any, top: int | None = 10, label: Any = None) -> list[tuple[str, float]]:
        """Why a row has its score for `label`, which by default is the predicted one.

        Returns up to `top` pairs such as `("age 37-41 & hours >= 46", 0.62)`, strongest first; a
        positive contribution speaks for the label. Unless `top` is 1, the last pair holds the
        baseline and any terms that did not fit, so that the list adds up to the score.
        """
        card = self._fitted()
        terms, rest = reasons.explain(card, row, None if label is None else self._code(label))
        n_shown = len(terms) if top is None else check_count("top", top) - 1
        if top == 1 and terms:
            return terms[:1]
        name = "baseline and other terms" if terms[n_shown:] else "baseline"
        return [*terms[:n_shown], (name, rest + sum(added for _, added in terms[n_shown:]))]

    def plot(self, term: Any = None, label: Any = None, ax: Any = None) -> Any:
        """Draw the importances, or one of their terms: a column's curve, or a pair's heat map.

        A pair is `"age & hours"` or `("age", "hours")`. Contributions are to the score of `label`,
        by default the last class. Draws on matplotlib axes, new ones or `ax`, and returns them.
        """
        card = self._fitted()
        name = None if term is None else plots.find_term(card, term)
        code = len(card.linear.labels) - 1 if label is None else self._code(label)
        ax = plots.new_axes() if ax is None else ax
        if name is None:
            plots.draw_importances(ax, self.importances_)
        else:
            plots.draw_term(ax, card, name, *reasons.score_of(card, code), card.linear.labels[code])
        return ax

    @property
    def column_types_(self) -> dict[str, str]:
        """Each column's type. Those of type "id", "constant" and "ignore" were left out."""
        return {column.name: column.type for column in self._fitted().layout.columns}

    @property
    def importances_(self) -> dict[str, float]:
        """The standard deviation of each column's and cross's contribution, largest first."""
        card = self._fitted()
        found = zip(groups(card.layout), card.spreads.tolist(), strict=True)
        return dict(sorted(found, key=lambda item: -item[1]))

    @property
    def intercept_(self) -> NDArray[Any]:
        """The mean score in training: one for each class, or one for two."""
        card = self._fitted()
        return np.asarray(card.linear.weights["bias"] + card.means.sum(axis=0))

    @property
    def n_features_in_(self) -> int:
        """The number of columns that `fit` was given."""
        return len(self._fitted().layout.columns)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """Their names, if it was given a frame."""
        if not self._fitted().named:
            raise AttributeError("feature_names_in_ needs a frame, but fit was given an array")
        return np.array(list(self.column_types_), object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _code(self, label: Any) -> int:
        linear = self._linear()
        if label not in linear.codes:
            raise ValueError(f"{label!r} is not among the labels: {linear.labels!r:.200}")
        return linear.codes[label]

    def _fitted(self) -> Scorecard:
        if self._model is None:
            raise not_fitted("this TableClassifier is not fitted yet: call fit first")
        return self._model

    def _linear(self) -> Model:
        return self._fitted().linear

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return packing.pack(self._fitted())

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = packing.unpack(state, arrays)
