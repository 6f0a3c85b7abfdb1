"""The Gaussian, which is the density that goes with principal component analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baselines.densities.base import Array, Density
from baselines.densities.whitening import Whitening


@dataclass(frozen=True, eq=False)
class Gaussian(Density):
    """A Gaussian with full covariance: the principal components are independent and normal."""

    kind = "pca"

    whitening: Whitening

    @classmethod
    def fit(cls, points: ArrayLike, rng: np.random.Generator) -> Self:
        """Take the mean and covariance of (N, D) points."""
        return cls(Whitening.fit(points, centre=True))

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        white = self.whitening.apply(points)
        constant = self.whitening.log_jacobian - white.shape[1] / 2 * np.log(2 * np.pi)
        return constant - np.einsum("nd,nd->n", white, white) / 2

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.whitening.invert(rng.standard_normal((count, self.whitening.dimension)))
