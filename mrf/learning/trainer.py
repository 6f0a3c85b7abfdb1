"""What contrastive divergence (equations 3 and 4) does for any field: run chains, move weights."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from mrf.errors import InputError
from mrf.learning import calibration
from mrf.learning.data import TrainingSet
from mrf.learning.initialisation import filter_basis
from mrf.learning.optimisers import Array, natural_step
from mrf.learning.settings import Settings
from mrf.model.base import Field
from mrf.model.batches import CliqueAverages, all_cliques
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.prior import prior_solver
from mrf.sampling.rescaling import rescale
from mrf.sampling.tiled import TileSolver

# The weights keep this share of their step size while they settle.
_SETTLING_PACE = 0.025
# The chains need about this many updates to forget the phase before.
_TRANSIENT = 400
# Beyond this change of a log-weight, the chains' response is no longer linear.
_LARGEST_OFFSET = 0.5
# Scattered cliques of data say more than as many neighbouring cliques of a chain.
_CHAIN_PIXELS_A_DATA_CLIQUE = 8
_DATA_BATCH = 1024
# No pixel or filter coefficient of a usable model comes near this.
_RUNAWAY = 1e6


class DivergedError(InputError):
    """Training ran away with these settings."""


def after_transient(start: int, end: int) -> int:
    """Return the first update of a phase that is worth averaging."""
    return start + min(_TRANSIENT, (end - start) // 4)


class Trainer(ABC):
    """A training run. All that changes is in `state`, `rng` and `updates`, so it can be saved."""

    #: See `natural_step`.
    _HASTE = 0.0

    def __init__(
        self, data: TrainingSet, settings: Settings, start: Field | None, threads: int | None
    ) -> None:
        self.data, self.settings, self.updates = data, settings, 0
        self.rng = np.random.default_rng(settings.seed)
        self._dithered = data.dithered(settings.dither, settings.seed)
        self._basis = filter_basis(self._dithered, settings, self.rng)
        self._coordinates = np.linalg.pinv(self._basis).T
        # What CD learns depends on how far one sweep moves, so it draws whole patches as in 2010.
        whole = (settings.patch_size, settings.patch_size)
        self._solver = (
            prior_solver(threads) if settings.persistent else TileSolver(threads, whole, 0)
        )
        self._phases = settings.phases
        self._averaging_start = after_transient(
            self._phases.settling.start, settings.updates - settings.calibration
        )
        self.state = self._starting_state(start)
        shape = self.state["log_weights"].shape
        self.state |= {
            "damping": np.zeros(shape),
            "chains": data.patches(settings.patch_size, settings.chains, self.rng),
            "directions": self.rng.choice([-1.0, 1.0], settings.chains),
            "responsibilities": np.zeros((settings.chains, *shape)),
            "mobility": np.zeros((self.state["log_weights"].size,) * 2),
        }
        if settings.states or settings.calibration:
            self.state["newton"] = np.zeros_like(self.state["mobility"])

    @abstractmethod
    def _starting_state(self, start: Field | None) -> dict[str, Any]:
        """Return the first "filters" and "log_weights", and whatever else the subclass keeps."""

    @abstractmethod
    def update(self) -> float:
        """Take one step, and return the data's mean log-precision less the chains'."""

    @abstractmethod
    def result(self) -> Field:
        """Return the model as learned so far."""

    def _pace(self, end: int, start: int = 0) -> float:
        """Return the share of a step size that holds until halfway to `end`, then falls to 0."""
        return float(np.clip(2 - 2 * (self.updates - start) / max(end - start, 1), 0, 1))

    def _weight_rate(self, start: int = 0) -> float:
        pace = self._pace(self._phases.settling.start, start)
        return self.settings.weight_rate * max(pace, _SETTLING_PACE)

    def _averages(self, model: Field) -> tuple[CliqueAverages, CliqueAverages]:
        """Advance the chains, and return the statistics of the data and of the chains."""
        settings, chains, threads = self.settings, self.state["chains"], self._solver.threads
        images = self._dithered if self.updates < self._phases.filters.stop else self.data
        if settings.persistent:
            count = chains.size // model.stride // _CHAIN_PIXELS_A_DATA_CLIQUE
            batches = max(count // _DATA_BATCH, 4)
            data = images.cliques(model.size, _DATA_BATCH, self.rng, batches)
        else:
            chains[:] = images.patches(settings.patch_size, settings.chains, self.rng)
            data = all_cliques(chains.copy(), model.size, "fixed")
        sampler = GibbsSampler(
            model, chains, self.rng, boundary=settings.boundary, solver=self._solver
        )
        sampler.sweeps = self.updates * settings.sweeps
        for _ in range(settings.sweeps):
            sampler.sweep()
        if settings.boundary == "toroidal":
            # The filters do not see the mean level, and float32 is most precise around zero.
            chains -= chains.mean(axis=(1, 2), keepdims=True)
        elif settings.persistent:
            # The border is data that never changes, so cliques that touch it are left out.
            chains = chains[:, model.size - 1 : 1 - model.size, model.size - 1 : 1 - model.size]
        samples = model.average(
            all_cliques(chains, model.size, settings.boundary, model.stride), threads
        )
        if settings.rescaling and settings.boundary == "toroidal":
            rescale(sampler, self.state["directions"], threads, samples.energies(chains))
        if not all(np.abs(self.state[name]).max() < _RUNAWAY for name in ("chains", "filters")):
            raise DivergedError(
                f"training diverged at update {self.updates + 1}; lower the step sizes"
            )
        return model.average(data, threads), samples

    def _calibrate(self, model: Field) -> Array:
        """Take a step of `calibration`, and return the data's shares less the chains'."""
        state, number = self.state, self.updates - self._phases.calibration.start
        if number == 0:
            self._start_calibration(model)
        sampler = GibbsSampler(
            model, state["chains"], self.rng, boundary="toroidal", solver=self._solver
        )
        for _ in range(calibration.SWEEPS - 1):
            sampler.sweep()
            if self.settings.rescaling:
                rescale(sampler, state["directions"], self._solver.threads)
        data, samples = self._averages(model)
        excess = data.mean_shares() - samples.mean_shares()
        state["log_weights"] += self._tied(calibration.newton_step(state["newton"], excess, number))
        return excess

    def _start_calibration(self, model: Field) -> None:
        """Start new chains, of as many pixels in all."""
        settings, state = self.settings, self.state
        side = settings.settling_size or settings.patch_size
        count = max(state["chains"].size // side**2, 2)
        state["chains"] = self.data.patches(side, count, self.rng)
        state["directions"] = self.rng.choice([-1.0, 1.0], count)
        state["damping"][:] = 0
        # As many cliques as a chain has, if the images are known to be that large.
        side = min(side + model.overlap, settings.patch_size)
        state["newton"] = calibration.inverse_fisher(
            model, self.data, side, self.rng, self._solver.threads
        )

    def _tied(self, values: Array) -> Array:
        """Average (..., F, K) values over the filters, where those share one potential."""
        if not self.settings.pairwise:
            return values
        return np.broadcast_to(values.mean(axis=-2, keepdims=True), values.shape)

    def _follow_natural_gradient(self, of_data: Array, of_chains: Array, rate: float) -> None:
        """Move the weights, given each batch's and each chain's mean responsibilities."""
        settings, state = self.settings, self.state
        before = state["responsibilities"] if settings.persistent else of_data
        state["responsibilities"] = of_chains
        if self.updates == 0 or rate == 0:
            return
        # The weights' own term in the gradient is the same for data and samples, and cancels.
        gradient = of_data.mean(axis=0) - of_chains.mean(axis=0)
        ridge = settings.ridge * (of_data.mean(axis=0) + of_chains.mean(axis=0) + 1e-7)
        # Persistent chains integrate the weights' error, and the weights integrate theirs, so the
        # two oscillate. A term that is not accumulated, at this gain, damps that almost critically.
        gain = np.sqrt(3 * rate)
        changes, cliques = of_chains - before, (settings.patch_size // settings.stride) ** 2
        limit = _LARGEST_OFFSET / gain
        step = natural_step(
            gradient, ridge, changes, cliques, state["mobility"], self.updates, limit, self._HASTE
        )
        offset = self._tied(gain * step)
        state["log_weights"] += gain / 3 * offset
        if settings.damping and settings.persistent:
            state["damping"] = offset
