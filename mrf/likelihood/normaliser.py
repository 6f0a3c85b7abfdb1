"""The normaliser of a field on a torus, by annealing to and from a Gaussian MRF."""

import os
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.likelihood.annealing import anneal
from mrf.likelihood.gaussian import TorusGaussian
from mrf.model.base import Field
from mrf.model.storage import load
from mrf.sampling.clique_averages import energies
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.prior import sample_chains
from mrf.sampling.solver import Images
from mrf.sampling.tiled import TileSolver

# A filter whose taps sum to more than this share of its norm sees the mean level.
_ZERO_MEAN = 1e-4


class Estimate(NamedTuple):
    """One run's log Z in nats, its standard error, and the effective number of its chains."""

    log_normaliser: float
    stderr: float
    effective_size: float


class Normaliser(NamedTuple):
    """In expectation the forward estimate is too low, and the reverse one too high."""

    forward: Estimate
    reverse: Estimate


class FieldPath:
    """Fields that lead from a Gaussian MRF with these `precisions`, at β = 0, to the model.

    Each is a scale mixture like the model, so the same Gibbs sampler moves on all of them.
    """

    def __init__(
        self, model: Field, precisions: NDArray[np.float64], rng: np.random.Generator, threads: int
    ) -> None:
        self.field = lru_cache(2)(partial(model.tempered, precisions))
        self._rng, self._solver, self._sweeps = rng, TileSolver(threads, (96, 12), RELAX), 0

    def log_density(self, states: Images, beta: float) -> NDArray[np.float64]:
        """See `Path.log_density`."""
        return -energies(self.field(beta), states, "toroidal", self._solver.threads)

    def transition(self, states: Images, beta: float) -> Images:
        """See `Path.transition`."""
        sampler = GibbsSampler(
            self.field(beta), states, self._rng, boundary="toroidal", solver=self._solver
        )
        sampler.sweeps, self._sweeps = self._sweeps, self._sweeps + 1
        sampler.sweep()
        return _centred(states)


RELAX = 0.2


def _centred(images: NDArray[np.floating]) -> Images:
    return np.asarray(images - images.mean(axis=(1, 2), keepdims=True), np.float32)


def schedule(steps: int) -> NDArray[np.float64]:
    """Return the values of β. They crowd near 1, where a fitted model's contrast comes loose."""
    return 1 - np.linspace(1, 0, steps + 1) ** POWER


POWER = 2


def log_normaliser(
    model: Field | str | os.PathLike[str],
    side: int,
    *,
    chains: int = 8,
    steps: int = 4000,
    burn_in: int = 2000,
    seed: int = 0,
    threads: int = 1,
) -> Normaliser:
    """Estimate log ∫ exp(-model.energy(x, "toroidal")) dx over side × side images of mean zero.

    Parameters
    ----------
    model : a model, shipped name or path
        Its filters must have zero mean, as all trained ones do.
    side, chains, steps : int
        Each chain of each run takes `steps` Gibbs sweeps along the path.
    burn_in : int
        The sweeps that bring the reverse run's chains to the model's distribution. That run's bound
        holds as far as they do.
    """
    field, rng = load(model), np.random.default_rng([seed, side])
    norms = np.linalg.norm(field.filters, axis=(1, 2))
    if (np.abs(field.filters.sum(axis=(1, 2))) > _ZERO_MEAN * norms).any():
        raise InputError("the likelihood rate is defined for filters of zero mean")
    if steps < 1:
        raise InputError(f"annealing needs at least 1 step, not {steps}")
    half = -(-burn_in // 2)
    earlier, later = sample_chains(
        field, (side, side), chains, burn_in=half, draws=2, spacing=half, seed=seed, threads=threads
    ).images
    typical = field.draw_precisions(field.responses(earlier, "toroidal"), rng)
    path = FieldPath(field, np.exp(np.log(typical).mean(axis=(0, 1, 2))), rng, threads)

    start, still = path.field(0.0), np.zeros(field.count)
    gaussian = TorusGaussian(field.filters, start.mean_precisions(still), side, field.stride)
    known = gaussian.log_normaliser + (side // field.stride) ** 2 * start.log_clique_potentials(
        still
    )
    runs = (
        anneal(path, schedule(steps), _centred(gaussian.sample(chains, rng))),
        anneal(path, schedule(steps), _centred(later), reverse=True),
    )
    return Normaliser(
        *(
            Estimate(float(known + r.log_ratio), float(r.stderr), float(r.effective_size))
            for r in runs
        )
    )
