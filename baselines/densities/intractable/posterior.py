"""Overcomplete sources given a point: their Gibbs sampler, and annealing to the point's density.

The M sources are s = W [x; y], where W is square and y holds M − D hidden coordinates. So
p(x) = |det W| ∫ p(s) dy, and the sources that explain x form a plane along W's last columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from baselines.densities.intractable.gaussian_step import draw_gaussians
from mrf.likelihood.annealing import anneal

#: Each source is a mixture of Gaussians with these standard deviations.
DEVIATIONS = np.geomspace(1 / 60, 4, 8)


def responsibilities(sources: Array, log_weights: Array, precisions: Array) -> tuple[Array, Array]:
    """Return each scale's (K, N, M) posterior, and the (N,) log-densities, of (N, M) sources.

    `log_weights` is (K, M), and `precisions` is (K, N or 1, 1).
    """
    heights = (np.log(precisions / (2 * np.pi)) / 2).astype(sources.dtype)
    terms = (-precisions / 2).astype(sources.dtype) * np.square(sources)
    terms += heights
    terms += log_weights[:, None].astype(sources.dtype)
    peaks = terms.max(axis=0)
    terms -= peaks
    # The floor keeps the exponentials clear of subnormal numbers, which are slow.
    np.exp(np.maximum(terms, -60, out=terms), out=terms)
    totals = terms.sum(axis=0)
    terms /= totals
    return terms, (peaks + np.log(totals)).sum(axis=1, dtype=np.float64)


def draw_scales(posterior: Array, rng: np.random.Generator) -> NDArray[np.int8]:
    """Draw (N, M) indices from a (K, N, M) posterior."""
    remainders = rng.random(posterior.shape[1:], np.float32)
    scales = np.zeros(remainders.shape, np.int8)
    for probabilities in posterior[:-1]:
        remainders -= probabilities
        scales += remainders > 0
    return scales


def draw_sources(
    sources: Array, hidden: Array, precisions: Array, rng: np.random.Generator
) -> Array:
    """Redraw (N, M) sources of these precisions, in their planes along `hidden`'s columns."""
    noise = rng.standard_normal((len(sources), 1, hidden.shape[1]), np.float32)
    return sources + draw_gaussians(hidden, precisions, sources, noise)[:, 0] @ hidden.T


@dataclass(frozen=True, eq=False)
class SourcePath:
    """For each of N points, a path to p(s) on its plane from a Gaussian that suits its contrast.

    Every scale's log-variance moves linearly from that Gaussian's. States are (N, M) sources.

    Attributes
    ----------
    hidden : (M, M − D) array
        An orthonormal basis of the planes' directions.
    nearest : (N, M) array
        Each plane's closest approach to the origin.
    log_weights : (K, M) array
    rng : numpy.random.Generator
    """

    hidden: Array
    nearest: Array
    log_weights: Array
    rng: np.random.Generator

    @cached_property
    def variances(self) -> Array:
        """The (N, 1) variances of the Gaussians."""
        squares = np.square(self.nearest, dtype=np.float64).sum(axis=1, keepdims=True)
        return np.maximum(squares / np.subtract(*self.hidden.shape), DEVIATIONS[0] ** 2)

    def log_density(self, states: Array, beta: float) -> Array:
        return responsibilities(states, self.log_weights, self._precisions(beta))[1][:, None]

    def transition(self, states: Array, beta: float) -> Array:
        precisions = self._precisions(beta)
        scales = draw_scales(responsibilities(states, self.log_weights, precisions)[0], self.rng)
        chosen = np.take_along_axis(precisions[..., 0].T, scales, axis=1)
        return draw_sources(states, self.hidden, chosen, self.rng)

    def log_integrals(self, steps: int, exact: Array | None = None) -> Array:
        """Estimate the log of p(s)'s integral over each plane, too low in expectation.

        Given `exact` draws from the planes' posteriors, it runs in reverse and is too high.
        """
        sources, dimensions = self.hidden.shape
        noise = self.rng.standard_normal((len(self.nearest), dimensions)) * self.variances**0.5
        starts = self.nearest + noise @ self.hidden.T if exact is None else exact
        betas = np.linspace(0, 1, steps + 1)
        run = anneal(self, betas, starts.astype(self.hidden.dtype), reverse=exact is not None)
        variances = self.variances[:, 0]
        log_widths = (sources - dimensions) * np.log(2 * np.pi * variances)
        return run.log_ratio - (np.square(self.nearest).sum(axis=1) / variances + log_widths) / 2

    def _precisions(self, beta: float) -> Array:
        return DEVIATIONS[:, None, None] ** (-2 * beta) * self.variances ** (beta - 1)
