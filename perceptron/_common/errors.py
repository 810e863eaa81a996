"""The package's errors and warnings."""

import sys
from functools import cache
from typing import Any


class ConvergenceWarning(UserWarning):
    """The last epoch still had mistakes."""


class NotFittedError(ValueError, AttributeError):
    """The model has not learned anything yet."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


class TooLargeError(MemoryError, ValueError):
    """The job needs more memory than the machine has."""


def sklearn_class(name: str) -> Any:
    """One of scikit-learn's exception classes, or None if the program does not use it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def not_fitted(message: str) -> NotFittedError:
    """A `NotFittedError` that is also scikit-learn's, where that is imported."""
    theirs = sklearn_class("NotFittedError")
    return (_joined(theirs) if theirs else NotFittedError)(message)


@cache
def _joined(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {})
