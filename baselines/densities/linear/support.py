"""Checks of settings, and evaluation in pieces that stay in the cache."""

from collections.abc import Callable
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from baselines.densities.base import Array, as_points
from baselines.densities.whitening import Whitening
from mrf.errors import InputError

_NUMBERS_A_CHUNK = 32768


def require_counts(least: int = 1, /, **settings: int) -> None:
    """Raise InputError unless each setting is a whole number of at least `least`."""
    for name, value in settings.items():
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_positive(**settings: float) -> None:
    """Raise InputError unless each setting is a finite number above zero."""
    for name, value in settings.items():
        if not isinstance(value, Real) or not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}")


def chunks(points: Array, cost: int = 1) -> list[Array]:
    """Split (N, D) points into at least one piece, if each point needs `cost` copies of itself."""
    size = max(_NUMBERS_A_CHUNK // (points.shape[1] * cost), 1)
    return np.split(points, range(size, len(points), size))


def through(
    whitening: Whitening, log_density: Callable[[Array], Array], points: ArrayLike, cost: int = 1
) -> np.ndarray:
    """Return the log-densities of (N, D) points, given that of their images under `whitening`."""
    parts = chunks(as_points(points, whitening.dimension), cost)
    values = [log_density(whitening.apply(part)) for part in parts]
    return np.concatenate(values, dtype=np.float64) + whitening.log_jacobian
