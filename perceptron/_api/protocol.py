"""What every classifier has: scoring, and scikit-learn's tags and metadata routing."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptron._api.saving import Saveable
from perceptron._common.checks import check_count
from perceptron._data.label_sets import LabelSets, from_indicator, from_lists
from perceptron._data.labels import Labels, as_weights, encode_among
from perceptron._model.head import Head, MultilabelHead

Method = TypeVar("Method", bound=Callable[..., Any])


class Classifier(Saveable):
    """Subclasses give `predict`, `decision_function`, `classes_` and `_head`."""

    _requests: Mapping[str, Mapping[str, bool | str | None]] = {}  # replaced, never changed
    predict: Callable[..., Any]
    decision_function: Callable[..., Any]
    _head: Callable[[], Head]

    if TYPE_CHECKING:

        @property
        def classes_(self) -> Labels: ...

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows wholly right. A label that the model lacks counts as an error."""
        predicted, classes = self.predict(X), self.classes_
        n_rows = len(predicted)
        weights = as_weights(sample_weight, n_rows)
        if not (n_rows if weights is None else weights.any()):
            raise ValueError("there are no rows to score, or their weights are all zero")
        if not isinstance(self._head(), MultilabelHead):
            right = encode_among(classes, y, n_rows) == encode_among(classes, predicted, n_rows)
        elif isinstance(predicted, list):
            listed = (from_lists(each, n_rows, classes)[1] for each in (y, predicted))
            right = LabelSets.equal(*listed)
        else:
            matrices = (from_indicator(each, n_rows, len(classes))[1] for each in (y, predicted))
            right = LabelSets.equal(*matrices)
        return float(np.average(right, weights=weights))

    def predict_top(self, X: Any, k: int = 3) -> tuple[Labels, NDArray[Any]]:
        """Each row's `k` best labels, best first, and their probabilities, or else their scores.

        Both arrays have a row for each row of `X`, and `k` columns or one for each class.
        """
        best, sizes = self._head().top(self.decision_function(X), check_count("k", k))
        return self.classes_[best], sizes

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags

    def __sklearn_clone__(self) -> Self:
        twin = type(self)(**copy.deepcopy(self.get_params()))
        twin._requests = self._requests
        return twin

    def get_metadata_routing(self) -> Any:
        """Which extra arguments scikit-learn's meta-estimators should pass on."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "partial_fit", "score"):
            asked = self._requests.get(method, {})
            for name in self._extra_arguments(method):
                getattr(request, method).add_request(param=name, alias=asked.get(name))
        return request

    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Ask for arguments of `fit` under metadata routing, as in `sample_weight=True`."""
        return self._request("fit", aliases)

    def set_partial_fit_request(self, **aliases: bool | str | None) -> Self:
        """As `set_fit_request`, for `partial_fit`."""
        return self._request("partial_fit", aliases)

    def set_score_request(self, **aliases: bool | str | None) -> Self:
        """As `set_fit_request`, for `score`."""
        return self._request("score", aliases)

    def _extra_arguments(self, method: str) -> list[str]:
        function = getattr(self, method, None)
        return list(inspect.signature(function).parameters)[2:] if function else []

    def _request(self, method: str, aliases: dict[str, bool | str | None]) -> Self:
        for name in aliases.keys() - self._extra_arguments(method):
            raise TypeError(f"{method} takes no argument {name!r}")
        self._requests = {**self._requests, method: {**self._requests.get(method, {}), **aliases}}
        return self


def with_probability(method: Method) -> Method:
    """Marks a method that exists only if the model has probabilities, as `hasattr` should tell."""
    return cast(Method, _WithProbability(method))


class _WithProbability(Generic[Method]):
    def __init__(self, method: Method) -> None:
        self.method = method

    def __get__(self, model: Any, owner: type | None = None) -> Method:
        if model is not None and not (getattr(model, "probability", False) or model.margin is None):
            raise AttributeError(f"{self.method.__name__} needs margin=None or probability=True")
        return self.method.__get__(model, owner)  # type: ignore[no-any-return]
