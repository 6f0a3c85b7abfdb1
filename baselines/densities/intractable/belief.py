"""A deep belief network: a Gaussian Boltzmann machine, whose hidden units a binary one models."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit, logsumexp

from baselines.densities.base import Array, Density
from baselines.densities.intractable.boltzmann import (
    Machine,
    MachinePath,
    draw_bits,
    logistic,
    softplus,
)
from baselines.densities.intractable.normaliser import Normaliser, settle
from baselines.densities.linear.ascent import Ascent
from baselines.densities.linear.support import require_counts, require_positive, through
from baselines.densities.whitening import Whitening

_TOP_RATE = 0.01
_POINTS_FOR_BASE = 5000


@dataclass(frozen=True, eq=False)
class DeepBeliefNetwork(Density):
    """p(x) = Σₕ bottom(x | h) top(h), for whitened x and binary h.

    The sum is estimated from `draws` draws of bottom(h | x), whose normaliser is not needed.
    The estimate is unbiased, so its logarithm is too low in expectation.
    """

    kind = "dbn"
    exactness = "lower bound"

    whitening: Whitening
    bottom: Machine
    top: Machine
    normaliser: Normaliser
    base_bias: Array
    burn_in: int
    draws: int
    seed: int

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        overcompleteness: int = 4,
        top_units: int = 100,
        noise: float = 0.5,
        steps: int = 3000,
        batch: int = 128,
        rate: float = 0.04,
        chains: int = 32,
        annealing_steps: int = 2000,
        burn_in: int = 500,
        draws: int = 200,
    ) -> Self:
        """Learn the two machines in turn, and estimate the normaliser of the top one.

        Parameters
        ----------
        points : (N, D) array
        rng : numpy.random.Generator
        overcompleteness, top_units : int
            The units of the first hidden layer for each dimension, and those of the second.
        noise : float
            The standard deviation of a whitened point given the first hidden layer.
        steps, batch, rate
            Adam's number of steps for each machine, points in each, and rate for the bottom one.
        chains, annealing_steps : int
            The size of each direction of annealing.
        burn_in : int
            The sweeps that make one sample, for `sample` and for the reverse run's start.
        draws : int
            The importance samples that `log_density` takes for each point.
        """
        require_counts(overcompleteness=overcompleteness, top_units=top_units)
        require_counts(steps=steps, batch=batch, draws=draws)
        require_counts(2, chains=chains, annealing_steps=annealing_steps, burn_in=burn_in)
        require_positive(noise=noise, rate=rate)
        whitening = Whitening.fit(points, symmetric=True)
        whitening = whitening.then(np.eye(whitening.dimension) / noise)
        white, dimension = whitening.apply(points, np.float32), whitening.dimension

        ascent, units = Ascent(steps), overcompleteness * dimension
        data = (white[rows] for rows in ascent.batches(len(white), batch, rng))
        bottom = Machine.fit(data, ascent, rate, np.zeros(dimension), units, rng, gaussian=True)

        odds = bottom.up(white[rng.integers(len(white), size=max(_POINTS_FOR_BASE, chains))])
        base_bias = logit(logistic(odds).mean(axis=0).clip(1e-3, 1 - 1e-3))
        ascent = Ascent(steps)
        batches = ascent.batches(len(white), batch, rng)
        codes = (draw_bits(bottom.up(white[rows]), rng) for rows in batches)
        top = Machine.fit(codes, ascent, _TOP_RATE, base_bias, top_units, rng, gaussian=False)

        ends = draw_bits(odds[:chains], rng)
        normaliser = MachinePath(top, base_bias, rng).normaliser(ends, annealing_steps, burn_in)
        seed = int(rng.integers(2**63))
        return cls(whitening, bottom, top, normaliser, base_bias, burn_in, draws, seed)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        rng = np.random.default_rng(self.seed)

        def log_mean_weight(white: Array) -> Array:
            odds = self.bottom.up(white.astype(np.float32))
            hidden = draw_bits(np.repeat(odds, self.draws, axis=0), rng)
            shape = len(white), self.draws
            residuals = white[:, None] - self.bottom.down(hidden).reshape(*shape, white.shape[1])
            joint = self.top.log_value(hidden).reshape(shape) - np.vecdot(residuals, residuals) / 2
            proposal = np.vecdot(hidden.reshape(*shape, odds.shape[1]), odds[:, None])
            proposal -= softplus(odds).sum(axis=1, keepdims=True)
            return logsumexp(joint - proposal, axis=1) - np.log(self.draws)

        constant = self.normaliser.value + self.whitening.dimension / 2 * np.log(2 * np.pi)
        return through(self.whitening, log_mean_weight, points, self.draws) - constant

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        path = MachinePath(self.top, self.base_bias, rng)
        hidden = settle(path, path.draw_base(count), self.burn_in)
        return self.whitening.invert(self.bottom.draw_visible(hidden, rng))

    def error(self) -> float:
        return self.normaliser.error

    def summary(self) -> dict[str, float]:
        return self.normaliser.summary()
