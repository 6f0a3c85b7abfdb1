"""One update of a Field of Experts."""

from typing import Any

import numpy as np

from mrf.learning.averaging import GRID_SIZE, fit_curves, potential_curves
from mrf.learning.initialisation import starting_model
from mrf.learning.optimisers import Array, adam_step, momentum_step
from mrf.learning.trainer import Trainer, after_transient
from mrf.model.base import Field
from mrf.model.batches import CliqueAverages
from mrf.model.experts.field import FieldOfExperts


class ExpertTrainer(Trainer):
    """Learns the filters, and each one's weights over a fixed set of variances."""

    def _starting_state(self, start: Field | None) -> dict[str, Any]:
        model = starting_model(self._basis, self.settings, start, self.rng)
        self._variances = model.variances
        return {
            "filters": model.filters.reshape(model.count, -1),
            "log_weights": np.log(model.weights),
            "weight_moments": np.zeros((2, *model.weights.shape)),
            "filter_moments": np.zeros((2, model.count, self._basis.shape[1])),
            "curve_sum": np.zeros((model.count, GRID_SIZE)),
        }

    def _model(self) -> FieldOfExperts:
        """Return the model that the chains run on next."""
        log_weights = self.state["log_weights"] + self.state["damping"]
        weights = np.exp((log_weights - log_weights.max(axis=1, keepdims=True)).clip(min=-50))
        filters = self.state["filters"].reshape(-1, self.settings.size, self.settings.size)
        return FieldOfExperts(filters, self._variances, weights)

    def result(self) -> FieldOfExperts:
        """See `Trainer.result`."""
        averaged = self.updates - self._first_averaged()
        if self.settings.averaging and averaged > 0:
            return fit_curves(self._model(), self.state["curve_sum"] / averaged)
        return self._model()

    def _first_averaged(self) -> int:
        """Return the update at which "curve_sum" starts. Calibration starts it afresh."""
        if self.updates > self._phases.calibration.start:
            return after_transient(self._phases.calibration.start, self.settings.updates)
        return self._averaging_start

    def update(self) -> float:
        """See `Trainer.update`."""
        state, calibrating = self.state, self.updates >= self._phases.calibration.start
        if self.updates == self._phases.calibration.start:
            state["log_weights"] = np.log(self.result().weights)
            state["damping"][:] = state["curve_sum"][:] = 0
        model = self._model()
        excess = self._calibrate(model) if calibrating else self._learn(model)
        self.updates += 1
        if self.updates > self._first_averaged():
            state["curve_sum"] += potential_curves(model)
        return float((excess @ -np.log(self._variances)).mean())

    def _learn(self, model: FieldOfExperts) -> Array:
        data, samples = self._averages(model)
        self._move_weights(data, samples, self._weight_rate())
        pace = self._pace(self._phases.filters.stop)
        if self.settings.learn_filters and pace > 0:
            gradient = data.filter_gradients.mean(axis=0) - samples.filter_gradients.mean(axis=0)
            self._move_filters(gradient, self.settings.filter_rate * pace)
        return data.mean_shares() - samples.mean_shares()

    def _move_weights(self, data: CliqueAverages, samples: CliqueAverages, rate: float) -> None:
        of_data, of_chains = self._tied(data.responsibilities), self._tied(samples.responsibilities)
        if self.settings.optimiser == "natural":
            self._follow_natural_gradient(of_data, of_chains, rate)
        else:
            gradient = of_data.mean(axis=0) - of_chains.mean(axis=0)
            step = self._step(gradient, gradient**2, self.state["weight_moments"])
            self.state["log_weights"] += rate * step

    def _step(self, gradient: Array, square: Array, moments: Array) -> Array:
        if self.settings.optimiser == "momentum":
            return momentum_step(gradient, moments)
        return adam_step(gradient, square, moments, self.updates + 1)

    def _move_filters(self, gradient: Array, rate: float) -> None:
        filters = self.state["filters"]
        gradient = gradient.reshape(filters.shape)
        if self.settings.normalise_filters:
            gradient = gradient - filters * (filters * gradient).sum(axis=1, keepdims=True)
        gradient = gradient @ self._basis
        step = self._step(
            gradient, (gradient**2).sum(axis=1, keepdims=True), self.state["filter_moments"]
        )
        if self.settings.optimiser != "momentum":
            # Adam's step has no scale of its own, so it is taken relative to the filter's length.
            step = step * np.linalg.norm(filters @ self._coordinates, axis=1, keepdims=True)
        filters += rate * step @ self._basis.T
        if self.settings.normalise_filters:
            filters /= np.linalg.norm(filters, axis=1, keepdims=True)
