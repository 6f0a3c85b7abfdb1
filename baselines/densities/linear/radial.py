"""The one family of radial and marginal densities: a power law between each pair of knots."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import exprel

from baselines.densities.base import Array

#: The share of the points that lie beyond each outer knot.
_TAIL = 0.001
#: The share of a single source's values over which its density is taken as flat.
_PLATEAU = 0.03
_SCALING_STEPS = 30


@dataclass(frozen=True, eq=False)
class Polylines:
    """G continuous, piecewise linear functions on the real line.

    Attributes
    ----------
    knots : (G, K) array
        Evenly spaced in each row, so that a segment is found without a search.
    values : (G, K) array
    end_slopes : (G, 2) array
        The slopes below the first knot and above the last.
    """

    knots: Array
    values: Array
    end_slopes: Array

    @cached_property
    def slopes(self) -> Array:
        """The (G, K + 1) slopes of the segments."""
        inner = np.diff(self.values) / np.diff(self.knots)
        return np.column_stack([self.end_slopes[:, 0], inner, self.end_slopes[:, 1]])

    def __call__(self, positions: Array) -> tuple[Array, Array]:
        """Return the values and the slopes at (G, N) positions, in their dtype."""
        rows, count = self.knots.shape
        first, second = self.knots.T[:2, :, None].astype(positions.dtype)
        segments = np.clip((positions - first) / (second - first) + 1, 0, count).astype(np.intp)
        segments += (count + 1) * np.arange(rows)[:, None]
        anchors = np.maximum(np.arange(-1, count), 0)
        intercepts = self.values[:, anchors] - self.slopes * self.knots[:, anchors]
        slopes = self.slopes.astype(positions.dtype).take(segments)
        return intercepts.astype(positions.dtype).take(segments) + slopes * positions, slopes

    def inverse(self, values: Array) -> Array:
        """Return the (G, N) positions at which rising functions take these values."""
        inner = np.array(list(map(np.interp, values, self.values, self.knots, strict=True)))
        below = np.minimum(values - self.values[:, :1], 0) / self.end_slopes[:, :1]
        above = np.maximum(values - self.values[:, -1:], 0) / self.end_slopes[:, 1:]
        return inner + below + above


class Radial(Polylines):
    """The log-densities of G log-radii. With enough knots they can take any shape."""

    @classmethod
    def fit(cls, log_radii: Array, dimensions: NDArray[np.integer], knots: int) -> Self:
        """Fit each row of (G, N) log-radii, which are those of groups of these dimensions."""
        parts = [_statistics(*group, knots) for group in zip(log_radii, dimensions, strict=True)]
        places, shares, end_slopes = map(np.array, zip(*parts, strict=True))
        spacing = np.diff(places[:, :2])
        nodes, weights = np.polynomial.legendre.leggauss(8)
        nodes, weights = (nodes + 1) / 2, weights / 2
        # Iterative scaling: at the maximum of the likelihood, each knot's expected share is met.
        values = np.log(shares / spacing)
        for _ in range(_SCALING_STEPS):
            heights = np.exp(values[:, :-1, None] + np.diff(values)[..., None] * nodes) * weights
            tails = np.exp(values[:, [0, -1]]) / np.abs(end_slopes)
            from_below = np.column_stack([tails[:, 0], heights @ nodes * spacing])
            from_above = np.column_stack([heights @ (1 - nodes) * spacing, tails[:, 1]])
            values += np.log(shares / (from_below + from_above))
        total = cls(places, values, end_slopes).masses.sum(axis=1, keepdims=True)
        return cls(places, values - np.log(total), end_slopes)

    @property
    def masses(self) -> Array:
        """The (G, K + 1) probabilities of the segments."""
        inner = np.exp(self.values[:, :-1]) * exprel(np.diff(self.values)) * np.diff(self.knots)
        tails = np.exp(self.values[:, [0, -1]]) / np.abs(self.end_slopes)
        return np.column_stack([tails[:, 0], inner, tails[:, 1]])

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw (G, count) log-radii."""
        draws = []
        for knots, slopes, masses in zip(self.knots, self.slopes, self.masses, strict=True):
            segments = rng.choice(len(masses), count, p=masses)
            edges = np.concatenate([[-np.inf], knots, [np.inf]])
            # Each segment is an exponential density, cut off at its width from its higher end.
            higher = np.where(slopes > 0, edges[1:], edges[:-1])[segments]
            rates = np.maximum(np.abs(slopes), 1e-12)[segments]
            kept = -np.expm1(-rates * np.diff(edges)[segments])
            distances = -np.log1p(-kept * rng.random(count)) / rates
            draws.append(higher + np.where(slopes[segments] > 0, -distances, distances))
        return np.array(draws)


def _statistics(log_radii: Array, dimension: int, knots: int) -> tuple[Array, Array, list[float]]:
    """Return one group's knots, their shares of the points, and the slopes of its tails."""
    log_radii = log_radii.astype(np.float64)
    low, high = np.quantile(log_radii, [_PLATEAU if dimension == 1 else _TAIL, 1 - _TAIL])
    places, spacing = np.linspace(low, max(high, low + 1e-3), knots, retstep=True)
    positions = np.clip((log_radii - low) / spacing, 0, knots - 1)
    segments = np.minimum(positions.astype(np.intp), knots - 2)
    upper = np.bincount(segments + 1, positions - segments, knots)
    counts = np.bincount(segments, minlength=knots) - np.roll(upper, -1) + upper
    # One imagined point at each knot and in each tail keeps sparse data from ruling anything out.
    rising, falling = (
        1 / np.append(excess[excess > 0], (places[-1] - low) / 4).mean()
        for excess in (low - log_radii, log_radii - places[-1])
    )
    # Single sources come close to zero, where any other slope would make a pole or a hole.
    end_slopes = [1.0 if dimension == 1 else rising, -falling]
    return places, (counts + 1) / (len(log_radii) + knots), end_slopes
