"""Fields that lead from a Gaussian MRF to a model, as a path to anneal along."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrf.likelihood.gaussian import TorusGaussian
from mrf.model.base import Field
from mrf.model.field import FieldOfExperts
from mrf.model.gated import GatedField
from mrf.sampling.clique_averages import energies
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.solver import Images
from mrf.sampling.tiled import NARROW_TILE, TileSolver

# One each way round.
_SWEEPS_A_STEP = 2


class FieldPath:
    """`model.tempered` on a torus, between a Gaussian MRF at β = 0 and the model at β = 1.

    Each field is a scale mixture like the model, so the same Gibbs sampler moves on all of them.
    """

    def __init__(
        self, model: Field, precisions: NDArray[np.float64], rng: np.random.Generator, threads: int
    ) -> None:
        self._model, self._precisions, self._rng = model, precisions, rng
        self._handicaps = _handicaps(model, precisions) if isinstance(model, GatedField) else 0
        self._tilt = 0.0
        self._field = lru_cache(2)(self._make_field)
        # Over-relaxation would slow the energy, which is what must keep up with β.
        self._solver = TileSolver(threads, NARROW_TILE, relaxation=0)

    def _make_field(self, beta: float) -> Field:
        field = self._model.tempered(self._precisions, beta)
        bulge = 4 * beta * (1 - beta)
        if isinstance(field, GatedField):
            field.log_weights -= bulge * self._handicaps
            return field
        assert isinstance(field, FieldOfExperts)
        weights = field.weights * field.variances ** (bulge * self._tilt)
        return FieldOfExperts(field.filters, field.variances, weights)

    def favour_contrast(self, tilt: float) -> None:
        """Weigh the scales of a Field of Experts by variance^tilt halfway, and less at the ends."""
        self._tilt = tilt
        self._field.cache_clear()

    def stiffen(self, factor: float) -> None:
        """Multiply the Gaussian's precisions by `factor`."""
        self._precisions = factor * self._precisions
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
        return -energies(self._field(beta), states, "toroidal", self._solver.threads)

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


def _handicaps(model: GatedField, precisions: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how far each state's log Z, were all cliques in it, bulges above a line at β = ½.

    Left in, the largest bulge wins halfway, and its texture traps the chains to the end.
    """

    def log_z(row: NDArray[np.float64]) -> float:
        side = 2 * model.size
        gaussian = TorusGaussian(model.filters, row, side, model.stride)
        return gaussian.log_normaliser / (side // model.stride) ** 2

    start = log_z(precisions)
    return np.array(
        [log_z(np.sqrt(row * precisions)) - (start + log_z(row)) / 2 for row in model.precisions]
    )
