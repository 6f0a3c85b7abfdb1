"""The unnormalised product of Student-t experts, its Gibbs sampler and its annealing path."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, gammaln

from baselines.densities.base import Array
from baselines.densities.intractable.gaussian_step import draw_gaussians
from baselines.densities.intractable.normaliser import Normaliser, settle


@dataclass(frozen=True, eq=False)
class Experts:
    """f(x) = Πᵢ (1 + (wᵢᵀx)²)^−αᵢ, for (M, D) `filters` w and (M,) `alphas`."""

    filters: Array
    alphas: Array

    @property
    def freedom(self) -> float:
        """ν = 2 Σα − D. Far out, the density of the radius falls as r^−(ν + 1)."""
        return float(2 * self.alphas.sum() - self.filters.shape[1])

    def log_value(self, points: Array) -> Array:
        """Return log f at (N, D) points."""
        return -np.log1p(np.square(points @ self.filters.T)) @ self.alphas

    def gradients(self, points: Array) -> tuple[Array, Array]:
        """Return the gradients of the mean of log f by the filters and by the alphas."""
        responses = points @ self.filters.T.astype(points.dtype)
        spreads = 1 + responses * responses
        by_filters = (responses / spreads).T @ points
        return -2 / len(points) * self.alphas[:, None] * by_filters, -np.log(spreads).mean(axis=0)


@dataclass(frozen=True, eq=False)
class ExpertPath:
    """The geometric path to `experts` from a multivariate Student-t with the same tails.

    That base is (1 + Σᵢ bᵢ (wᵢᵀx)²)^−Σα, where b is `spread` times α. It is one more scale mixture
    of Gaussians, so the same sweep serves the whole path. States are (C, D) points.
    """

    experts: Experts
    spread: float
    rng: np.random.Generator

    @classmethod
    def around(cls, experts: Experts, points: Array, rng: np.random.Generator) -> Self:
        """Return the path whose base has the mean log-radius of these (N, D) points."""
        typical = digamma(points.shape[1] / 2) - digamma(experts.freedom / 2)
        squares = np.square(points @ experts.filters.T) @ experts.alphas
        return cls(experts, float(np.exp(typical - np.log(squares[squares > 0]).mean())), rng)

    @property
    def log_base(self) -> float:
        """The log normaliser of the base."""
        filters, alphas = self.experts.filters, self.experts.alphas
        shape = (filters.T * alphas) @ filters * (self.spread / np.pi)
        gammas = gammaln(self.experts.freedom / 2) - gammaln(alphas.sum())
        return float(gammas - np.linalg.slogdet(shape)[1] / 2)

    def draw_base(self, count: int) -> Array:
        """Draw (count, D) points from the base."""
        scales = self.rng.gamma(self.experts.freedom / 2, size=(count, 1))
        return self._draw(2 * scales * self.spread * self.experts.alphas, 1)[:, 0]

    def log_density(self, states: Array, beta: float) -> Array:
        return self._log_density(self._squares(states), beta)

    def transition(self, states: Array, beta: float) -> Array:
        return self.sweep(states, beta, 1)[:, 0]

    def sweep(self, points: Array, beta: float, draws: int) -> Array:
        """Rescale each point, draw its precisions, and return (C, draws, D) points given those."""
        alphas, squares = self.experts.alphas, self._squares(points)
        # Gibbs steps alone change a point's overall contrast only slowly.
        log_gains = self.rng.normal(0, 2 / np.sqrt(max(self.experts.freedom, 1)), len(points))
        scaled = squares * np.exp(2 * log_gains)[:, None]
        gain = self._log_density(scaled, beta) - self._log_density(squares, beta)
        accepted = gain + points.shape[1] * log_gains > -self.rng.exponential(size=len(points))
        squares[accepted] = scaled[accepted]

        own = self.rng.gamma(beta * alphas, size=squares.shape) / (1 + squares)
        shared = self.rng.gamma((1 - beta) * alphas.sum(), size=len(points))
        shared /= 1 + self.spread * squares @ alphas
        return self._draw(2 * (own + self.spread * np.outer(shared, alphas)), draws)

    def normaliser(self, chains: int, steps: int, sweeps: int) -> Normaliser:
        """Estimate ∫ f. The reverse run starts from chains of so many `sweeps`."""
        starts, ends = self.draw_base(chains), settle(self, self.draw_base(chains), sweeps)
        return Normaliser.estimate(self, np.linspace(0, 1, steps + 1), self.log_base, starts, ends)

    def _squares(self, points: Array) -> Array:
        return np.square(points @ self.experts.filters.T)

    def _log_density(self, squares: Array, beta: float) -> Array:
        alphas = self.experts.alphas
        base = alphas.sum() * np.log1p(self.spread * squares @ alphas)
        return -beta * np.log1p(squares) @ alphas - (1 - beta) * base

    def _draw(self, precisions: Array, draws: int) -> Array:
        filters = self.experts.filters
        noise = self.rng.standard_normal((len(precisions), draws, filters.shape[1]))
        return draw_gaussians(filters, precisions, 0.0, noise)
