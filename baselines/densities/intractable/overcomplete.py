"""Overcomplete ICA: x = As for more independent sources than dimensions, with no noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax

from baselines.densities.base import Array, Density, as_points
from baselines.densities.intractable.posterior import (
    DEVIATIONS,
    SourcePath,
    draw_scales,
    draw_sources,
    responsibilities,
)
from baselines.densities.linear.ascent import Ascent
from baselines.densities.linear.models import ICA, STEPS
from baselines.densities.linear.support import chunks, require_counts, require_positive, through
from baselines.densities.whitening import Whitening
from mrf.errors import InputError

_PRECISIONS = (DEVIATIONS**-2).astype(np.float32)
_WEIGHT_RATE = 0.03
_NEW_LENGTH = 0.5
_STRAIGHTENING_INTERVAL = 10
_POINTS_FOR_SLACK = 32


@dataclass(frozen=True, eq=False)
class OvercompleteICA(Density):
    """Whitened points as the (D, M) `basis` times sources that are scale mixtures of Gaussians.

    `log_density` anneals one chain for each point. Its density is unbiased, so its logarithm is
    too low in expectation.
    """

    kind = "oica"
    exactness = "lower bound"

    whitening: Whitening
    basis: Array
    log_weights: Array
    annealing_steps: int
    seed: int

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        overcompleteness: float = 2,
        ica_steps: int = STEPS,
        chains: int = 10_000,
        steps: int = 5000,
        batch: int = 128,
        rate: float = 0.06,
        annealing_steps: int = 1000,
    ) -> Self:
        """Add sources to those of ICA, and learn all of them by Monte Carlo EM.

        Parameters
        ----------
        points : (N, D) array
        rng : numpy.random.Generator
        overcompleteness : float
            The number of sources for each dimension.
        ica_steps : int
            The steps of the ICA that learning starts from.
        chains : int
            How many of the points EM uses. Each keeps a Markov chain over its sources, which
            needs tens of visits.
        steps, batch, rate
            Adam's number of steps, points in each, and rate.
        annealing_steps : int
            The steps that `log_density` takes for each point.
        """
        require_counts(ica_steps=ica_steps, chains=chains, steps=steps, batch=batch)
        require_counts(annealing_steps=annealing_steps)
        require_positive(overcompleteness=overcompleteness, rate=rate)
        points = as_points(points)
        added = round((overcompleteness - 1) * points.shape[1])
        if added < 1:
            raise InputError(f"an overcompleteness of {overcompleteness} adds no source: use ica")
        transform = ICA.fit(points, rng, steps=ica_steps).transform
        chosen = points[rng.choice(len(points), min(chains, len(points)), replace=False)]
        gains = np.mean(np.square(transform.apply(chosen)), axis=0) ** -0.5
        whitening = transform.then(np.diag(gains))
        white = whitening.apply(chosen, np.float32)
        basis, log_weights = _learn(white, _start(white, added, rng), rng, steps, batch, rate)
        return cls(whitening, basis, log_weights, annealing_steps, int(rng.integers(2**63)))

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        rng = np.random.default_rng(self.seed)

        def log_integrals(white: Array) -> Array:
            return self._path(white, rng).log_integrals(self.annealing_steps)

        log_stretch = np.linalg.slogdet(self.basis @ self.basis.T)[1] / 2
        return through(self.whitening, log_integrals, points, 4) - log_stretch

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.whitening.invert(self._draw_sources(count, rng) @ self.basis.T)

    def slack(self, count: int, rng: np.random.Generator) -> Array:
        """Return a stochastic upper bound less `log_density`, at `count` samples of the model.

        A sample's own sources are an exact draw from its posterior, so annealing can run back.
        """
        sources = self._draw_sources(count, rng)
        path, steps = self._path(sources @ self.basis.T, rng), self.annealing_steps
        return path.log_integrals(steps, exact=sources) - path.log_integrals(steps)

    def summary(self) -> dict[str, float]:
        slack = self.slack(_POINTS_FOR_SLACK, np.random.default_rng(self.seed))
        return {"slack": float(slack.mean())}

    @cached_property
    def _geometry(self) -> tuple[Array, Array]:
        """The basis's pseudo-inverse, and an orthonormal basis of its null space."""
        null = np.linalg.svd(self.basis)[2][len(self.basis) :].T
        return np.linalg.pinv(self.basis), np.ascontiguousarray(null, np.float32)

    def _path(self, white: Array, rng: np.random.Generator) -> SourcePath:
        inverse, null = self._geometry
        return SourcePath(null, white @ inverse.T, self.log_weights, rng)

    def _draw_sources(self, count: int, rng: np.random.Generator) -> Array:
        scales = draw_scales(np.exp(self.log_weights)[:, None].repeat(count, axis=1), rng)
        return DEVIATIONS[scales] * rng.standard_normal(scales.shape)


def _start(white: Array, added: int, rng: np.random.Generator) -> Array:
    """Return the W whose basis is the identity, and then `added` points of high contrast."""
    lengths, dimension = np.linalg.norm(white, axis=1), white.shape[1]
    rows = rng.choice(np.argsort(lengths)[len(white) // 2 :], added)
    filters = np.eye(dimension + added, dtype=np.float32)
    filters[:dimension, dimension:] = -_NEW_LENGTH * white[rows].T / lengths[rows]
    return filters


def _learn(
    white: Array, filters: Array, rng: np.random.Generator, steps: int, batch: int, rate: float
) -> tuple[Array, Array]:
    """Return the basis and the log-weights. Given the hidden coordinates, a step is one of ICA."""
    dimension, precisions = white.shape[1], _PRECISIONS[:, None, None]
    logits = np.zeros((len(DEVIATIONS), len(filters)), np.float32)
    logits[-1] = -3
    starts = (part @ filters[:, :dimension].T for part in chunks(white))
    scales = np.vstack(
        [draw_scales(responsibilities(s, logits, precisions)[0], rng) for s in starts]
    )
    ascent = Ascent(steps)
    for step, rows in enumerate(ascent.batches(len(white), batch, rng)):
        seen, hidden = np.hsplit(filters, [dimension])
        if step % _STRAIGHTENING_INTERVAL == 0:
            # The model does not depend on the hidden coordinates, which drift and lose their rank.
            hidden[:] = np.linalg.qr(hidden)[0]
            seen -= hidden @ (hidden.T @ seen)
        log_weights = log_softmax(logits, axis=0)
        sources = draw_sources(white[rows] @ seen.T, hidden.copy(), _PRECISIONS[scales[rows]], rng)
        posterior = responsibilities(sources, log_weights, precisions)[0]
        scales[rows] = draw_scales(posterior, rng)
        scores, by_logits = gradients(sources, log_weights, posterior)
        filters = ascent.improve(filters, sources.T, scores.T, rate)
        logits += ascent.step("logits", by_logits, _WEIGHT_RATE)
    basis = np.linalg.inv(filters.astype(np.float64))[:dimension]
    return basis, log_softmax(logits.astype(np.float64), axis=0)


def gradients(sources: Array, log_weights: Array, posterior: Array) -> tuple[Array, Array]:
    """Return the gradient of log p by (N, M) sources, and of its mean by the weights' logits."""
    scores = -np.tensordot(_PRECISIONS, posterior, 1) * sources
    return scores, posterior.mean(axis=1) - np.exp(log_weights)
