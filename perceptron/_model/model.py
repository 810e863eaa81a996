"""`Model`: everything that a classifier has learned, swapped in as one object."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from perceptron._common.archive import Arrays
from perceptron._common.checks import check_count, check_number
from perceptron._data.labels import Labels, distinct, label_array, numbering, sort_labels
from perceptron._model.head import Calibration, Head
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

    def __post_init__(self) -> None:
        self.labels: list[Any] = self.classes.tolist()
        self.codes = numbering(self.labels)
        for array in (self.classes, self.feature_names):
            if array is not None:
                array.flags.writeable = False

    @property
    def head(self) -> Head:
        """What turns its scores into labels and probabilities."""
        return Head(len(self.classes), self.calibration)

    def with_labels(self, values: Labels) -> Self:
        """This model if it knows all these labels, or else one with classes for them too."""
        new = [label for label in values.tolist() if label not in self.codes]
        if not new:
            return self
        labels = sort_labels(self.labels + new)
        dtype: Any = np.result_type(self.classes, values) if self.labels else values.dtype
        if self.labels and type(self.labels[0]) is int and dtype.kind in "fO":
            labels = [int(label) if isinstance(label, float) else label for label in labels]
            dtype = None  # 2.0 joins 0 and 1 as 2, and does not make floats of them
        codes = numbering(labels)
        weights = with_classes(self.weights, [codes[label] for label in self.labels], len(labels))
        return replace(self, weights=weights, classes=label_array(labels, dtype))

    def pack(self) -> tuple[dict[str, Any], Arrays]:
        """As JSON and arrays."""
        meta, arrays = pack(self.weights)
        meta["mistakes"], meta["validation_scores"] = self.mistakes[:], self.validation_scores[:]
        if self.classes.dtype.hasobject:
            meta["classes"] = self.labels
        else:
            arrays["classes"] = self.classes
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
        return cls(weights, classes, names, calibration, mistakes, scores)
