"""Hierarchical ICA: layers of ICA, each on the Gaussianised sources of the one before."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from baselines.densities.base import Array, Density
from baselines.densities.linear.models import BATCH, ICA, RATE, STEPS
from baselines.densities.linear.norms import Norms, log_magnitudes
from baselines.densities.linear.radial import Polylines
from baselines.densities.linear.sources import Sources, learn
from baselines.densities.linear.support import chunks, require_counts, through
from baselines.densities.whitening import Whitening


@dataclass(frozen=True, eq=False)
class Layer:
    """Filters, and then an odd, rising function of each response. `warp` maps its log magnitude."""

    filters: Array
    warp: Polylines

    @classmethod
    def gaussianising(cls, filters: Array, marginals: Sources) -> Self:
        """Return the layer that carries each knot of the marginals to the same normal quantile."""
        knots = marginals.radial.knots
        beyond = np.cumsum(marginals.radial.masses[:, :0:-1], axis=1)[:, ::-1]
        values = np.log(-ndtri(beyond / 2))
        # Single segments are noisy far out, so the last quarter of them sets the outer slope.
        back = -2 - knots.shape[1] // 4
        outer = (values[:, -1] - values[:, back]) / (knots[:, -1] - knots[:, back])
        return cls(filters, Polylines(knots, values, np.column_stack([np.ones_like(outer), outer])))

    def apply(self, columns: Array) -> tuple[Array, Array]:
        """Map (D, N) points, and return the (N,) log-Jacobians of the warps too."""
        sources = self.filters.astype(columns.dtype) @ columns
        logs = log_magnitudes(sources)
        warped, slopes = self.warp(logs)
        return np.copysign(np.exp(warped), sources), (np.log(slopes) + warped - logs).sum(axis=0)

    def invert(self, columns: Array) -> Array:
        """Return the (D, N) points that `apply` maps to these."""
        sources = np.copysign(np.exp(self.warp.inverse(log_magnitudes(columns))), columns)
        return np.linalg.solve(self.filters, sources)


@dataclass(frozen=True, eq=False)
class HierarchicalICA(Density):
    """An invertible chain of `layers`, whose output has the density `top`."""

    kind = "hica"

    whitening: Whitening
    layers: list[Layer]
    top: ICA

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        layers: int = 4,
        steps: int = STEPS,
        later_steps: int = 500,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn `layers` layers of ICA in turn: the first for `steps`, each other `later_steps`."""
        require_counts(layers=layers, later_steps=later_steps)
        whitening = Whitening.fit(points, symmetric=True)
        white, dimension = whitening.apply(points, np.float32), whitening.dimension
        norms, below = Norms.regular(dimension), []
        filters, marginals = learn(white, np.eye(dimension), norms, rng, steps, batch, rate)
        for _ in range(layers - 1):
            below.append(Layer.gaussianising(filters, marginals))
            for part in chunks(white):
                part[:] = below[-1].apply(part.T)[0].T
            # The identity is now a stationary point, so the search starts elsewhere.
            rotation = np.linalg.qr(rng.standard_normal((dimension, dimension)))[0]
            filters, marginals = learn(white, rotation, norms, rng, later_steps, batch, rate)
        top = ICA(Whitening(np.zeros(dimension), filters.astype(np.float64)), marginals)
        return cls(whitening, below, top)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        def of_white(white: Array) -> Array:
            columns, total = white.T, np.zeros(len(white))
            for layer in self.layers:
                columns, log_jacobians = layer.apply(columns)
                total += log_jacobians
            return total + self.top.sources.log_density(self.top.transform.matrix @ columns)

        matrices = [self.top.transform.matrix, *(layer.filters for layer in self.layers)]
        return through(self.whitening, of_white, points) + np.linalg.slogdet(matrices)[1].sum()

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        columns = self.top.sample(count, rng).T
        for layer in reversed(self.layers):
            columns = layer.invert(columns)
        return self.whitening.invert(columns.T)
