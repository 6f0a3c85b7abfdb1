"""The one family behind all the mixtures, in whitened coordinates."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from baselines.densities.mixtures.forms import QuadraticForms
from baselines.densities.mixtures.posterior import weigh
from baselines.densities.mixtures.symmetry import Symmetries, symmetries
from mrf.simd.vectors import LANES


class Assignments(NamedTuple):
    """Points' shares in the components: `share` of point `row` goes to `copy` of `component`.

    `form` is that copy's quadratic form of the point.
    """

    row: NDArray[np.intp]
    copy: NDArray[np.intp]
    component: NDArray[np.intp]
    share: Array
    form: Array


@dataclass(frozen=True, eq=False)
class Components:
    """p(y) = Σ_g Σ_k weights[g, k] Σ_s scale_weights[k, s] N(T_g y; 0, scales[k, s] C_k).

    There is one T_g, the identity, or there are the eight symmetries of a square patch.
    The `roots` are the Cholesky factors of the C_k. Unlike those, they bear rounding to float32.
    """

    weights: Array
    roots: Array
    scales: Array
    scale_weights: Array

    @cached_property
    def covariances(self) -> Array:
        """The (K, D, D) C_k."""
        roots = self.roots.astype(np.float64)
        return roots @ roots.mT

    @property
    def symmetries(self) -> Symmetries:
        """The T_g."""
        return symmetries(self.covariances.shape[1], square=len(self.weights) > 1)

    @property
    def scale_terms(self) -> tuple[Array, Array]:
        """(K, S) a and b: given its form q, a scale has a log-probability of a + b q + const."""
        dimension = self.covariances.shape[1]
        return np.log(self.scale_weights) - dimension / 2 * np.log(self.scales), -0.5 / self.scales

    def log_density(self, white: Array) -> NDArray[np.float64]:
        """Return the log-densities of (N, D) points."""
        # The terms of a form cancel to several digits. Learning can bear that in float32.
        return self._weigh(white, np.float64, np.zeros(len(white)), 0)[0]

    def assign(
        self, white: Array, draws: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.float64], Assignments]:
        """Return the points' log-densities, and a sparse, unbiased stand-in for their posteriors.

        Each point is handed out in `draws` equal parts, by systematic sampling.
        """
        nats, (copies, components), forms = self._weigh(
            white, np.float32, rng.random(len(white)), draws
        )
        fresh = np.ones(copies.shape, bool)
        fresh[:, 1:] = (np.diff(copies) != 0) | (np.diff(components) != 0)
        firsts = np.flatnonzero(fresh)
        shares = np.diff(firsts, append=fresh.size) / draws
        return nats, Assignments(
            firsts // draws, copies[fresh], components[fresh], shares, forms[fresh]
        )

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw (count, D) points."""
        copies, components = np.unravel_index(
            rng.choice(self.weights.size, count, p=self.weights.ravel()), self.weights.shape
        )
        white = rng.standard_normal((count, self.covariances.shape[1]))
        for k in np.unique(components):
            rows = np.flatnonzero(components == k)
            scales = rng.choice(self.scales[k], (len(rows), 1), p=self.scale_weights[k])
            white[rows] = np.sqrt(scales) * white[rows] @ self.roots[k].T
        for g, matrix in enumerate(self.symmetries.matrices()):
            white[copies == g] = white[copies == g] @ matrix
        return white

    def _weigh(
        self, white: Array, dtype: type, uniforms: Array, draws: int
    ) -> tuple[NDArray[np.float64], tuple[NDArray[np.intp], NDArray[np.intp]], Array]:
        padding = -len(self.covariances) % LANES

        def in_bits(table: Array, fill: float) -> Array:
            padded = np.pad(table / np.log(2), [(0, 0), (0, padding)], constant_values=fill)
            return np.ascontiguousarray(padded, np.float32)

        diagonals = np.einsum("kii->ki", self.roots).astype(np.float64)
        normalisers = np.log(np.sqrt(2 * np.pi) * diagonals).sum(axis=1)
        priors = in_bits(np.log(self.weights) - normalisers, -3e38)
        offsets, slopes = (in_bits(table.T, 0) for table in self.scale_terms)
        precisions = np.pad(np.linalg.inv(self.covariances), [(0, padding), (0, 0), (0, 0)])

        bits, drawn = np.empty(len(white)), np.zeros((len(white), draws), np.int32)
        kept = np.empty(drawn.shape)
        width = len(precisions)
        for rows, forms in QuadraticForms(precisions, self.symmetries, dtype).in_chunks(white):
            forms = forms.astype(np.float32, copy=False)
            weigh(forms, priors, offsets, slopes, uniforms[rows], drawn[rows], bits[rows])
            points = np.arange(forms.shape[1])[:, None]
            kept[rows] = forms[drawn[rows] // width, points, drawn[rows] % width]
        return bits * np.log(2), np.divmod(drawn.astype(np.intp), width), kept
