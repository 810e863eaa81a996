"""Settings as scikit-learn expects them, without importing it."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, Self


@cache
def defaults(constructor: Callable[..., None]) -> dict[str, Any]:
    """Each setting's default."""
    _, *settings = inspect.signature(constructor).parameters.values()
    return {setting.name: setting.default for setting in settings}


class Estimator:
    """Settings are the arguments of `__init__`, which stores them unchecked under their names."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, by name."""
        return {name: getattr(self, name) for name in defaults(type(self).__init__)}

    def set_params(self, **params: Any) -> Self:
        """Change settings."""
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(
                f"Invalid parameter {name!r} for {type(self).__name__}: "
                f"the settings are {', '.join(known)}"
            )
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        usual = defaults(type(self).__init__)
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(usual[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _repr_html_(self) -> str | None:
        from perceptron._api.display import as_html

        return as_html(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))
