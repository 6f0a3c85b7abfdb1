"""What every density model offers."""

import os
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baselines.densities import storage
from mrf.errors import InputError

Array = NDArray[np.floating]


class Density(ABC):
    """A probability density on R^D. Points are the rows of an (N, D) array.

    A model is a dataclass. Its fields are arrays, numbers, text, other dataclasses, or lists or
    tuples of one of those, and they are all that its file holds.
    """

    #: The model's lower-case abbreviation, as in `baselines.densities.MODELS`.
    kind: ClassVar[str]
    #: How `log_density` relates to the true value under the model.
    exactness: ClassVar[Literal["exact", "estimate", "lower bound"]] = "exact"

    @classmethod
    @abstractmethod
    def fit(cls, points: ArrayLike, rng: np.random.Generator) -> Self:
        """Fit the model to (N, D) points. A model's settings are further keywords, with defaults.

        Any whitening is part of the model, and its Jacobian is part of the density.
        """

    @abstractmethod
    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        """Return the (N,) log-densities of (N, D) points, in nats."""

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw (count, D) points."""

    def error(self) -> float:
        """Return the standard error, in nats, that all values of `log_density` have in common."""
        return 0.0

    def summary(self) -> dict[str, float]:
        """Return the few fitted numbers that are results themselves, such as an exponent."""
        return {}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as an .npz file, atomically."""
        storage.save(self, self.kind, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model of this class from a file that `save` wrote."""
        return storage.load(cls, cls.kind, path)


def as_points(points: ArrayLike, dimension: int | None = None) -> NDArray[Any]:
    """Return finite (N, D) points as floats, or raise InputError. Floats are not copied."""
    array = np.asarray(points)
    if array.ndim != 2 or array.shape[1] == 0 or dimension not in (None, array.shape[1]):
        raise InputError(f"expected points of shape (N, {dimension or 'D'}), not {array.shape}")
    # The extremes tell, and need no array of flags as long as the points.
    if array.dtype.kind not in "uif" or not all(
        np.isfinite(extreme(initial=0)) for extreme in (array.min, array.max)
    ):
        raise InputError("the points must be finite, real numbers")
    return array if array.dtype.kind == "f" else array.astype(np.float64)
