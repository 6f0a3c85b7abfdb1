"""What all models of noise have in common."""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mrf.arguments import as_path
from mrf.files import atomic_path

FORMAT, FORMAT_VERSION = "mrf-priors/noise", 1


class Noise(ABC):
    """Noise of mean zero, in the image's own units. `str` describes it in words."""

    #: Its name in a file.
    KIND: ClassVar[str]
    #: The standard deviation of errors that the model does not describe. It widens the error bars.
    unresolved: float = 0.0
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @abstractmethod
    def variance(self, brightness: NDArray[Any]) -> NDArray[np.floating]:
        """Return the variance at each value of a clean image."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, atomically. `mrf.noise.load` reads it."""
        document = {"format": FORMAT, "format_version": FORMAT_VERSION} | self._document()
        with atomic_path(as_path("path", path)) as partial:
            partial.write_text(json.dumps(document, default=_as_json) + "\n")

    def _document(self) -> dict[str, Any]:
        return {"kind": self.KIND} | {each.name: getattr(self, each.name) for each in fields(self)}

    def _keep(self, **values: Any) -> None:
        """Replace a frozen model's fields by their checked values."""
        for name, value in values.items():
            object.__setattr__(self, name, value)


def _as_json(value: Noise | NDArray[Any]) -> Any:
    return value._document() if isinstance(value, Noise) else value.tolist()
