"""`Model`: everything that a classifier has learned, swapped in as one object."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count, check_number
from perceptron._data.labels import Labels, distinct, label_array, numbering, sort_labels
from perceptron._model.head import Calibration, Head, MultilabelHead
from perceptron._model.packing import pack, stored_floats, unpack
from perceptron._model.state import with_classes
from perceptron._model.weights import Weights


@dataclass(eq=False)
class Model:
    """Weights with their classes. Both change together, so a reading thread never sees a mix."""

    weights: Weights
    classes: Labels
    feature_names: NDArray[np.object_] | None = None
    calibration: Calibration | None = None
    mistakes: list[int] = field(default_factory=list)
    validation_scores: list[float] = field(default_factory=list)
    slots: NDArray[np.int64] | None = None  # each class's score, if classes came out of order

    def __post_init__(self) -> None:
        self.by_score = self.classes if self.slots is None else self.classes[np.argsort(self.slots)]
        self.labels: list[Any] = self.by_score.tolist()  # in the order of the weights' scores
        self.codes = numbering(self.labels)
        for array in (self.classes, self.feature_names):
            if array is not None:
                array.flags.writeable = False

    @property
    def head(self) -> Head:
        """What turns its scores into labels and probabilities."""
        calibration, rule = self.calibration, self.weights.rule
        if calibration is None and rule.margin is None:  # the scores are logits, but for the shift
            shift = self.in_order(self.weights["shift"])
            calibration = Calibration(1.0, -(shift if len(shift) > 1 else np.append(0, shift)))
        return (MultilabelHead if rule.multilabel else Head)(len(self.classes), calibration)

    def in_order(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Put the last axis in the order of `classes`."""
        return scores if self.slots is None else scores.take(self.slots, axis=-1)

    def frozen(self) -> Self:
        """A model that answers as this one does, and holds nothing that only training needs."""
        return replace(self, weights=self.weights.settled_copy(), calibration=self.head.calibration)

    def with_labels(self, values: Labels) -> Self:
        """This model if it knows all these labels, or else one to take its place."""
        new = [label for label in values.tolist() if label not in self.codes]
        if not new:
            return self
        labels = sort_labels(self.labels + new)
        dtype: Any = np.result_type(self.classes, values) if self.labels else values.dtype
        if self.labels and type(self.labels[0]) is int and dtype.kind in "fO":
            labels = [int(label) if isinstance(label, float) else label for label in labels]
            dtype = None  # 2.0 joins 0 and 1 as 2, and does not make floats of them
        classes, codes = label_array(labels, dtype), numbering(self.labels + sort_labels(new))
        slots = np.array([codes[label] for label in labels], np.int64)
        in_order = len(labels) <= 2 or bool((slots[1:] > slots[:-1]).all())
        weights = with_classes(self.weights, len(labels), swap=slots[0] == 1)
        return replace(self, weights=weights, classes=classes, slots=None if in_order else slots)

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        meta, arrays = pack(self.weights)
        meta["mistakes"], meta["validation_scores"] = self.mistakes[:], self.validation_scores[:]
        if self.classes.dtype.hasobject:
            meta["classes"] = self.classes.tolist()
        else:
            arrays["classes"] = self.classes
        if self.slots is not None:
            meta["slots"] = self.slots.tolist()
        if self.feature_names is not None:
            meta["feature_names"] = self.feature_names.tolist()
        if self.calibration is not None:
            meta["slope"], arrays["offsets"] = self.calibration
        return meta, arrays

    @classmethod
    def unpack(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Undo `pack`, trusting nothing."""
        if "classes" in meta:
            classes = np.fromiter(meta["classes"], object)
        else:
            classes = np.array(arrays["classes"])
        if classes.ndim != 1 or not classes.size or not classes.itemsize:
            raise ValueError("it has no list of classes")
        if classes.dtype.kind == "U" and classes.astype("=U").view(np.uint32).max() > 0x10FFFF:
            raise ValueError("its classes are not valid text")
        if sort_labels(distinct(classes, len(classes))[0].tolist()) != classes.tolist():
            raise ValueError("its classes are not sorted and distinct")
        weights = unpack(meta, arrays, len(classes))
        names = calibration = None
        if "feature_names" in meta:
            names = np.fromiter(meta["feature_names"], object)
            if len(names) != weights.n_features:
                raise ValueError(f"it names {len(names)} of its {weights.n_features} features")
        if "slope" in meta:
            offsets = stored_floats(arrays, "offsets", (max(len(classes), 2),)).copy()
            calibration = Calibration(check_number("slope", meta["slope"]), offsets)
        mistakes = [check_count("mistakes", count, minimum=0) for count in meta["mistakes"]]
        scores = [float(score) for score in meta["validation_scores"]]
        slots = np.array(meta["slots"], np.int64) if "slots" in meta else None
        if slots is not None and np.sort(slots).tolist() != list(range(max(len(classes), 3))):
            raise ValueError("its slots do not give each class a score")
        return cls(weights, classes, names, calibration, mistakes, scores, slots)
