"""Where learning starts (section 3.4)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.learning.data import TrainingSet
from mrf.learning.settings import Settings
from mrf.model.base import Field
from mrf.model.experts.field import STANDARD_VARIANCES, FieldOfExperts

_DIFFERENCES = [[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]]
_VARIANCES = {
    "coarse": STANDARD_VARIANCES,
    "fine": 500.0 * np.exp(-np.array([-9, -7, *range(-5, 9)])),
    "narrow": 500.0 * np.exp(-np.array([-9, -7, *range(-5, 7), 8, 10])),
}
_BROAD_EXPONENT = 0.6
_COVARIANCE_CLIQUES = 50_000


def filter_basis(
    data: TrainingSet, settings: Settings, rng: np.random.Generator
) -> NDArray[np.float64]:
    """Return (size², size² - 1) orthogonal columns that span the filters of zero mean.

    They whiten the data's cliques, or are of unit length where `settings.whiten` is off.
    """
    cliques = data.cliques(settings.size, _COVARIANCE_CLIQUES, rng).matrix(settings.size)
    area = settings.size**2
    zero_mean = np.linalg.eigh(np.eye(area) - 1 / area).eigenvectors[:, 1:]
    if not settings.whiten:
        return zero_mean
    coordinates = cliques @ zero_mean
    variances, axes = np.linalg.eigh(coordinates.T @ coordinates / len(cliques))
    # Rounding noise is the floor, for data that never varies in some direction.
    return zero_mean @ axes / np.sqrt(np.maximum(variances, 1 / 12))


def starting_filters(
    basis: NDArray[np.float64], settings: Settings, start: Field | None, rng: np.random.Generator
) -> NDArray[np.float64]:
    """Return random filters, or those of `start`."""
    shape = settings.count, settings.size, settings.size
    if settings.pairwise:
        return np.array(_DIFFERENCES, float)
    if start is None:
        return (rng.standard_normal((settings.count, basis.shape[1])) @ basis.T).reshape(shape)
    if start.filters.shape != shape:
        raise InputError(f"the starting filters have shape {start.filters.shape}, not {shape}")
    return start.filters


def starting_model(
    basis: NDArray[np.float64], settings: Settings, start: Field | None, rng: np.random.Generator
) -> FieldOfExperts:
    """Return the starting filters with the initial weights."""
    filters = starting_filters(basis, settings, start, rng)
    if start is None or settings.normalise_filters:
        norms = np.linalg.norm(filters, axis=(1, 2), keepdims=True)
        filters = filters / np.where(norms > 0, norms, 1)
    exponent = _BROAD_EXPONENT if settings.initialisation == "broad" else 0
    variances = _VARIANCES[settings.scales]
    return FieldOfExperts(filters, variances, [variances**exponent] * settings.count)


def initial_model(
    images: Iterable[ArrayLike], settings: Settings, start: Field | None = None
) -> FieldOfExperts:
    """Return the Field of Experts from which `train` starts."""
    rng = np.random.default_rng(settings.seed)
    data = TrainingSet(images, settings.mirror).dithered(settings.dither, settings.seed)
    return starting_model(filter_basis(data, settings, rng), settings, start, rng)
