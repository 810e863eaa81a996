"""`Classifier`: `DictPerceptron` for river's pipelines, ensembles and evaluation."""

from typing import Any

try:
    from river import base
except ImportError as error:
    raise ImportError(f"perceptron.river needs the [river] extra: {error}") from error

from perceptron.online import DictPerceptron


class Classifier(base.Classifier):
    """A river classifier for any number of classes, on raw events.

    Parameters
    ----------
    average, standardize, window, fit_intercept, class_weight, max_features
        As on `DictPerceptron`.

    Attributes
    ----------
    model : DictPerceptron
        What has been learned. It has the `weights`, and can be saved.

    Examples
    --------
    >>> from river import datasets, evaluate, metrics
    >>> events, accuracy = datasets.Phishing(), metrics.Accuracy()
    >>> evaluate.progressive_val_score(events, Classifier(), accuracy).get() > 0.85
    True
    """

    def __init__(
        self,
        average: bool = True,
        standardize: bool | str = "auto",
        window: int | None = None,
        fit_intercept: bool = True,
        class_weight: dict[Any, float] | None = None,
        max_features: int = 2**22,
    ) -> None:
        self.average = average
        self.standardize = standardize
        self.window = window
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.max_features = max_features
        self.model = DictPerceptron(**vars(self))

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one event, with the weight `w`."""
        self.model.learn_one(x, y, w)

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """A probability for each label seen so far."""
        return self.model.predict_proba_one(x)

    def predict_one(self, x: dict[Any, Any], **kwargs: Any) -> Any:
        """The best label, or None before any learning."""
        return self.model.predict_one(x)
