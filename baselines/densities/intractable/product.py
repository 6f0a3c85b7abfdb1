"""The product of Student-t experts (equations 1.10 and 1.11), learned with persistent chains."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from baselines.densities.base import Array, Density
from baselines.densities.intractable.experts import ExpertPath, Experts
from baselines.densities.intractable.normaliser import Normaliser, settle
from baselines.densities.linear.ascent import Ascent
from baselines.densities.linear.support import require_counts, require_positive, through
from baselines.densities.whitening import Whitening

_SCALAR_RATE = 0.02


@dataclass(frozen=True, eq=False)
class Parameters:
    """Coordinates for the experts in which steps of one size suit, and ν stays positive.

    Filter i is exp(`log_gains`ᵢ) times row i of `directions`. The alphas are the softmax of
    `logits`, times the total (D + ν) / 2.
    """

    directions: Array
    log_gains: Array
    logits: Array
    log_freedom: Array

    def experts(self) -> Experts:
        """Return the experts that these stand for."""
        total = (self.directions.shape[1] + np.exp(self.log_freedom)) / 2
        filters = np.exp(self.log_gains)[:, None] * self.directions
        return Experts(filters, total * softmax(self.logits))

    def gradient(self, data: Array, samples: Array) -> Self:
        """Return the gradient of the mean log-likelihood of `data`, given the model's `samples`."""
        experts = self.experts()
        by_filters, by_alphas = map(
            np.subtract, *map(experts.gradients, (data, samples)), strict=True
        )
        by_total = np.average(by_alphas, weights=experts.alphas)
        return type(self)(
            np.exp(self.log_gains)[:, None] * by_filters,
            np.vecdot(by_filters, experts.filters),
            experts.alphas * (by_alphas - by_total),
            by_total * np.exp(self.log_freedom) / 2,
        )

    def improved(self, gradient: Self, ascent: Ascent, rate: float) -> Self:
        """Take a step that keeps the directions at unit length."""
        turn = gradient.directions - gradient.log_gains[:, None] * self.directions
        directions = self.directions + ascent.step("turn", turn, rate / turn.shape[1] ** 0.5)
        scalars = (
            getattr(self, name) + ascent.step(name, getattr(gradient, name), _SCALAR_RATE)
            for name in ("log_gains", "logits", "log_freedom")
        )
        return type(self)(directions / np.linalg.norm(directions, axis=1, keepdims=True), *scalars)


@dataclass(frozen=True, eq=False)
class ProductOfExperts(Density):
    """Student-t `experts` on whitened points, over an estimate of their integral."""

    kind = "pot"
    exactness = "estimate"

    whitening: Whitening
    experts: Experts
    normaliser: Normaliser
    spread: float
    burn_in: int

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        overcompleteness: int = 2,
        steps: int = 2000,
        batch: int = 512,
        rate: float = 0.07,
        chains: int = 16,
        annealing_steps: int = 1000,
        burn_in: int = 200,
    ) -> Self:
        """Learn the experts by stochastic maximum likelihood, and estimate their normaliser.

        Parameters
        ----------
        points : (N, D) array
        rng : numpy.random.Generator
        overcompleteness : int
            The number of experts for each dimension.
        steps, batch, rate
            Adam's number of steps, points in each, and rate.
        chains : int
            The number of Markov chains, in learning and in each direction of annealing.
        annealing_steps : int
        burn_in : int
            The sweeps that make one sample, for `sample` and for the reverse run's start.
        """
        require_counts(overcompleteness=overcompleteness, steps=steps, batch=batch)
        require_counts(2, chains=chains, annealing_steps=annealing_steps, burn_in=burn_in)
        require_positive(rate=rate)
        whitening = Whitening.fit(points, symmetric=True)
        white, dimension = whitening.apply(points, np.float32), whitening.dimension
        rotations = np.linalg.qr(rng.standard_normal((overcompleteness, dimension, dimension)))[0]
        rotations[0] = np.eye(dimension)
        zeros = np.zeros(overcompleteness * dimension)
        directions = rotations.reshape(-1, dimension)
        parameters = Parameters(directions, zeros + 2, zeros, np.log(np.float64(4)))

        states, ascent = white[rng.integers(len(white), size=chains)], Ascent(steps)
        for rows in ascent.batches(len(white), batch, rng):
            # Most of the gradient's noise is in the Gaussian draw, and further draws are cheap.
            draws = ExpertPath(parameters.experts(), 0, rng).sweep(states, 1, -(-batch // chains))
            states, samples = draws[:, 0], draws.reshape(-1, dimension).astype(np.float32)
            gradient = parameters.gradient(white[rows], samples)
            parameters = parameters.improved(gradient, ascent, rate)

        path = ExpertPath.around(parameters.experts(), white[rows], rng)
        normaliser = path.normaliser(chains, annealing_steps, burn_in)
        return cls(whitening, path.experts, normaliser, path.spread, burn_in)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        return through(self.whitening, self.experts.log_value, points) - self.normaliser.value

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        path = ExpertPath(self.experts, self.spread, rng)
        return self.whitening.invert(settle(path, path.draw_base(count), self.burn_in))

    def error(self) -> float:
        return self.normaliser.error

    def summary(self) -> dict[str, float]:
        return self.normaliser.summary()
