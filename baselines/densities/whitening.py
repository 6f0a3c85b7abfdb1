"""The linear change of coordinates that most models start with, and its Jacobian."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from baselines.densities.base import Array, as_points
from mrf.errors import InputError

_CHUNK = 16384


@dataclass(frozen=True, eq=False)
class Whitening:
    """The invertible map y = matrix (x − mean), under which log p(x) = log p(y) + log_jacobian."""

    mean: Array
    matrix: Array

    @classmethod
    def fit(cls, points: ArrayLike, *, centre: bool = False, symmetric: bool = False) -> Self:
        """Return the map that gives (N, D) points the identity as their second moments.

        Parameters
        ----------
        points : (N, D) array
        centre : bool
            Whether to subtract the points' mean. A heavy-tailed model of mean-free patches should
            not: flat patches lie so close to zero that even a tiny shift costs likelihood.
        symmetric : bool
            If false, the rows of the matrix are the principal axes, by falling variance.
            If true, the matrix is symmetric (ZCA).
        """
        points = as_points(points)
        count, dimension = points.shape
        if count <= dimension:
            raise InputError(f"{count} points are too few to fit a model in {dimension} dimensions")
        mean = points.mean(axis=0, dtype=np.float64) if centre else np.zeros(dimension)
        moments = np.zeros((dimension, dimension))
        for start in range(0, count, _CHUNK):
            chunk = points[start : start + _CHUNK] - mean
            moments += chunk.T @ chunk
        variances, axes = np.linalg.eigh(moments / count)
        if variances[0] <= 1e-12 * variances[-1]:
            raise InputError(
                f"the points fill fewer than their {dimension} dimensions, so they have no "
                "density: dequantise them, and drop one pixel of a mean-free patch"
            )
        matrix = (axes / np.sqrt(variances)).T
        return cls(mean, axes @ matrix if symmetric else matrix[::-1].copy())

    @property
    def dimension(self) -> int:
        """D."""
        return len(self.mean)

    @property
    def log_jacobian(self) -> float:
        """log |det matrix|."""
        return float(np.linalg.slogdet(self.matrix)[1])

    def apply(self, points: ArrayLike, dtype: type = np.float64) -> Array:
        """Check (N, D) points, and return them whitened, as `dtype`."""
        points = as_points(points, self.dimension)
        white: Array = np.empty(points.shape, dtype)
        for start in range(0, len(points), _CHUNK):
            rows = slice(start, start + _CHUNK)
            white[rows] = (points[rows] - self.mean) @ self.matrix.T
        return white

    def invert(self, white: Array) -> Array:
        """Return the points that `apply` maps to `white`."""
        return np.linalg.solve(self.matrix, white.T).T + self.mean

    def then(self, matrix: Array) -> Self:
        """Return this map followed by a (D, D) matrix, such as ICA's filters."""
        return type(self)(self.mean, matrix @ self.matrix)
