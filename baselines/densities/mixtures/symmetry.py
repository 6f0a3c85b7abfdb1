"""The eight symmetries of a square patch, in coordinates where they only reorder and change signs.

Mirroring a patch changes the sign of its odd cosine coefficients, and transposing it exchanges the
coefficients (u, v) and (v, u).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from baselines.densities.patches import side_of, to_patches
from baselines.densities.whitening import Whitening


class Symmetries(NamedTuple):
    """The maps y → y[order] · sign, for each row of `signs` and, within that, each of `orders`."""

    signs: NDArray[np.int8]
    orders: NDArray[np.intp]

    @property
    def size(self) -> int:
        """The number of maps."""
        return len(self.signs) * len(self.orders)

    def matrices(self) -> Array:
        """Return the maps as (size, D, D) matrices."""
        identity = np.eye(self.signs.shape[1])
        return np.array([sign[:, None] * identity[o] for sign in self.signs for o in self.orders])


def symmetries(dimension: int, square: bool) -> Symmetries:
    """Return the symmetries of a `square` in `cosine_basis`, or else the identity alone."""
    if not square:
        return Symmetries(np.ones((1, dimension), np.int8), np.arange(dimension)[None])
    frequencies = _frequencies(side_of(dimension))
    signs = [[(-1) ** (a * u + b * v) for u, v in frequencies] for a in (0, 1) for b in (0, 1)]
    transposed = [frequencies.index((v, u)) for u, v in frequencies]
    return Symmetries(np.array(signs, np.int8), np.array([range(dimension), transposed]))


def cosine_basis(side: int) -> Array:
    """Return the (side² − 1, side²) orthonormal cosine patches, all but the constant one."""
    waves = np.cos(np.pi / side * np.outer(np.arange(side), np.arange(side) + 0.5))
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.array([np.outer(waves[u], waves[v]).ravel() for u, v in _frequencies(side)])


def cosine_transform(dimension: int) -> Array:
    """Return the (D, D) matrix from a point to its patch's coefficients in `cosine_basis`."""
    pixels = to_patches(np.eye(dimension)).reshape(dimension, -1)
    return cosine_basis(side_of(dimension)) @ pixels.T


def cosine_whitening(whitening: Whitening) -> Whitening:
    """Return the near-whitening of the same points under which `symmetries` hold."""
    transform = cosine_transform(whitening.dimension)
    variances = np.sum((transform @ np.linalg.inv(whitening.matrix)) ** 2, axis=1)
    shared = variances[symmetries(whitening.dimension, True).orders].mean(axis=0)
    return Whitening(whitening.mean, transform / np.sqrt(shared)[:, None])


def _frequencies(side: int) -> list[tuple[int, int]]:
    return [(u, v) for u in range(side) for v in range(side) if u or v]
