"""Fields that lead from a Gaussian MRF to a model, as a path to anneal along."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrf.model.base import Field
from mrf.model.gaussian import TorusGaussian
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.solver import Images
from mrf.sampling.tiled import NARROW_TILE, TileSolver

# One each way round.
_SWEEPS_A_STEP = 2


class FieldPath:
    """`model.annealing` on a torus, between a Gaussian MRF at β = 0 and the model at β = 1.

    Each field is a scale mixture like the model, so the same Gibbs sampler moves on all of them.
    """

    def __init__(
        self, model: Field, precisions: NDArray[np.float64], rng: np.random.Generator, threads: int
    ) -> None:
        self._model, self._precisions, self._rng = model, precisions, rng
        self._between, self._tilt = model.annealing(precisions), 0.0
        self._field = lru_cache(2)(lambda beta: self._between(beta, self._tilt))
        # Over-relaxation would slow the energy, which is what must keep up with β.
        self._solver = TileSolver(threads, NARROW_TILE, relaxation=0)

    def favour_contrast(self, tilt: float) -> None:
        """Tilt the fields halfway towards more contrast, and less at the ends."""
        self._tilt = tilt
        self._field.cache_clear()

    def stiffen(self, factor: float) -> None:
        """Multiply the Gaussian's precisions by `factor`."""
        self._precisions = factor * self._precisions
        self._between = self._model.annealing(self._precisions)
        self._field.cache_clear()

    def start(self, side: int, chains: int) -> tuple[Images, float]:
        """Return exact samples at β = 0, and log Z there."""
        field = self._field(0.0)
        still = np.zeros(field.count)
        gaussian = TorusGaussian(field.filters, field.mean_precisions(still), side, field.stride)
        heights = (side // field.stride) ** 2 * float(field.log_clique_potentials(still))
        return centred(gaussian.sample(chains, self._rng)), gaussian.log_normaliser + heights

    def log_density(self, states: Images, beta: float) -> NDArray[np.float64]:
        """See `Path.log_density`."""
        return -self._field(beta).quick_energies(states, "toroidal", self._solver.threads)

    def transition(self, states: Images, beta: float) -> Images:
        """See `Path.transition`."""
        sampler = GibbsSampler(
            self._field(beta), states, self._rng, boundary="toroidal", solver=self._solver
        )
        for _ in range(_SWEEPS_A_STEP):
            sampler.sweep()
        return centred(states)


def centred(images: NDArray[np.floating]) -> Images:
    """Return the images less their mean levels, which no field on the path sees."""
    return np.asarray(images - images.mean(axis=(1, 2), keepdims=True), np.float32)
