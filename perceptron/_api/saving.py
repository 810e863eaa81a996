"""Saving and pickling, which hold the same things."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Self

from perceptron._api.settings import Estimator, defaults
from perceptron._common import archive
from perceptron._common.archive import Arrays
from perceptron._common.errors import NotFittedError
from perceptron._model.migrations import from_version_1, pickle_from_version_1


class Saveable(Estimator):
    """An estimator that `perceptron.load` can open. Subclasses give `_pack` and `_unpack`."""

    _kind: ClassVar[str]
    _learned: ClassVar[tuple[str, ...]] = ("_model",)  # the attributes that `_pack` stands for
    _metadata: dict[str, Any]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        self._metadata = {}
        return self

    @property
    def metadata(self) -> dict[str, Any]:
        """Anything that JSON can hold. It is saved with the model, and is otherwise yours."""
        return self._metadata

    @metadata.setter
    def metadata(self, metadata: dict[str, Any]) -> None:
        if not isinstance(metadata, dict):
            raise ValueError(f"metadata must be a dict, not a {type(metadata).__name__}")
        self._metadata = metadata

    def save(self, path: archive.PathLike) -> None:
        """Write the model to exactly this path, atomically. `perceptron.load` opens it."""
        state, arrays = self._pack()
        settings = {name: _to_json(value) for name, value in self.get_params().items()}
        meta = {"kind": self._kind, "settings": settings, "metadata": self.metadata, "state": state}
        archive.write(path, meta, arrays)

    @classmethod
    def _from_archive(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        model = cls(**{name: _from_json(value) for name, value in meta["settings"].items()})
        model.metadata = meta["metadata"]
        model._restore(meta["state"], arrays, meta["version"])
        return model

    def _restore(self, state: dict[str, Any], arrays: Arrays, version: int) -> None:
        self._unpack(*(from_version_1(state, arrays) if version == 1 else (state, arrays)))

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        """What has been learned, as JSON and arrays."""
        raise NotImplementedError

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        """Undo `_pack`. The file may come from a stranger."""
        raise NotImplementedError

    def __getstate__(self) -> tuple[Any, ...]:
        packed = None
        with suppress(NotFittedError):
            packed = self._pack()
        kept = {name: value for name, value in vars(self).items() if name not in self._learned}
        return kept, packed, archive.VERSION

    def __setstate__(self, state: Any) -> None:
        if not isinstance(state, tuple) or len(state) == 2:
            state = pickle_from_version_1(state)
        kept, packed, version = state
        # Protocols 0 and 1 do not call __new__, and an older pickle may lack a setting.
        vars(self).update(vars(self.__new__(type(self))) | defaults(type(self).__init__) | kept)
        if packed is not None:
            self._restore(packed[0], packed[1], version)


def _to_json(setting: Any) -> Any:
    if isinstance(setting, Mapping):  # JSON would turn its keys into strings
        return {"pairs": list(setting.items())}
    if type(setting).__module__.startswith(
        "numpy.random"
    ):  # JSON cannot hold one, and only fit needs it
        return None
    return setting


def _from_json(setting: Any) -> Any:
    if isinstance(setting, dict):
        return dict(setting["pairs"])
    return tuple(setting) if isinstance(setting, list) else setting
