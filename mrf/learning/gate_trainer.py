"""One update of a gated field."""

from typing import Any

import numpy as np

from mrf.errors import InputError
from mrf.learning.initialisation import starting_filters
from mrf.learning.optimisers import Array, adam_step
from mrf.learning.trainer import Trainer
from mrf.model.base import Field
from mrf.model.batches import CliqueAverages
from mrf.model.gates.field import GatedField

# The states start at these contrasts, relative to the data's, and differ at random besides.
_START_CONTRASTS = (0.15, 2.5)
_START_SPREAD = 0.5
# Of a unit-norm filter, in grey levels. Any tighter, and a state would model whole numbers.
_HIGHEST_PRECISION = 2.0
_LOWEST_PRECISION = 1e-8
_ADAM_DECAYS = 0.9, 0.99
_WARM_UP = 200
_MOMENT_DECAY = 0.9
# On the true images, the precisions go on at this share of their step size.
_REFIT = 0.3
# A state with less than this part of an equal share gains weight, at this multiple of that size.
_RARE = 0.1
_REVIVAL = 0.5


class GateTrainer(Trainer):
    """Learns the filters, and the precisions and weights of the states.

    Each filter's response has unit variance on the data. Its scale is the precisions' business.
    """

    # Among hundreds of states, some are always too rare for a full step.
    _HASTE = 0.5

    def _starting_state(self, start: Field | None) -> dict[str, Any]:
        settings = self.settings
        filters = starting_filters(self._basis, settings, start, self.rng)
        shape = settings.states, settings.count
        # A clique accounts for stride² pixels. These states would all be as likely as each other.
        pixels, contrasts = settings.stride**2, np.geomspace(*_START_CONTRASTS, settings.states)
        centres = np.log(pixels / settings.count / contrasts**2)[:, None]
        log_precisions = self.rng.normal(centres, _START_SPREAD, shape)
        log_weights = -pixels * np.log(contrasts)
        scaled = self._normalised(filters := filters.reshape(settings.count, -1))
        if settings.keep_states:
            layout = isinstance(start, GatedField) and (start.states, start.stride)
            if not isinstance(start, GatedField) or layout != (settings.states, settings.stride):
                raise InputError(
                    "keep_states needs a gated start with these states and this stride"
                )
            growth = np.square(scaled).sum(axis=1) / np.square(filters).sum(axis=1)
            log_precisions, log_weights = np.log(start.precisions / growth), start.log_weights
        return {
            "filters": scaled,
            "log_precisions": log_precisions,
            "log_weights": log_weights[None].copy(),
            "filter_moments": np.zeros((2, settings.count, self._basis.shape[1])),
            "precision_moments": np.zeros((2, *shape)),
            "shares": np.zeros((settings.states, 1)),
            "squares": np.zeros(shape),
            "weight_sum": np.zeros(settings.states),
        }

    def _normalised(self, filters: Array) -> Array:
        return filters / np.linalg.norm(filters @ self._coordinates, axis=1, keepdims=True)

    def _model(self, log_weights: Array) -> GatedField:
        settings, state = self.settings, self.state
        filters = state["filters"].reshape(-1, settings.size, settings.size)
        precisions = np.exp(state["log_precisions"])
        return GatedField(filters, precisions, log_weights.ravel(), settings.stride)

    def result(self) -> GatedField:
        """See `Trainer.result`."""
        averaged = self.updates - self._averaging_start
        if self.settings.averaging and averaged > 0:
            model = self._model(self.state["weight_sum"] / averaged)
        else:
            model = self._model(self.state["log_weights"] + self.state["damping"])
        # More digits would mean nothing, and would double the size of the model's file.
        model.precisions.flat[:] = [float(f"{value:.4g}") for value in model.precisions.flat]
        return model

    def update(self) -> float:
        """See `Trainer.update`."""
        excess = self._learn() if self.updates < self._phases.settling.start else self._settle()
        self.updates += 1
        return float(excess[0] @ self.state["log_precisions"].mean(axis=1))

    def _learn(self) -> Array:
        settings, state = self.settings, self.state
        data, samples = self._averages(self._model(state["log_weights"] + state["damping"]))
        excess = data.mean_shares() - samples.mean_shares()
        # The weights keep up with the precisions for as long as those move.
        rate = self._weight_rate(self._phases.settling.start * 9 // 10)
        self._follow_natural_gradient(data.responsibilities, samples.responsibilities, rate)
        if self.updates < self._phases.filters.stop:
            pace = min((self.updates + 1) / _WARM_UP, 1) * self._pace(self._phases.filters.stop)
            if settings.learn_filters:
                gradient = data.filter_gradients[0] - samples.filter_gradients[0]
                self._move_filters(gradient, settings.filter_rate * pace)
        else:
            pace = _REFIT * self._pace(self._phases.settling.start, self._phases.filters.stop)
        self._move_precisions(data, samples, excess[0], settings.precision_rate * pace)
        return excess

    def _settle(self) -> Array:
        model = self._model(self.state["log_weights"])
        if self.updates >= self._averaging_start:
            self.state["weight_sum"] += model.log_weights
        return self._calibrate(model)

    def _move_filters(self, gradient: Array, rate: float) -> None:
        filters = self.state["filters"]
        whitened, gradient = (
            filters @ self._coordinates,
            gradient.reshape(filters.shape) @ self._basis,
        )
        gradient -= whitened * (whitened * gradient).sum(axis=1, keepdims=True)
        square = (gradient**2).sum(axis=1, keepdims=True)
        moments = self.state["filter_moments"]
        step = adam_step(gradient, square, moments, self.updates + 1, _ADAM_DECAYS)
        filters[:] = self._normalised(filters + rate * step @ self._basis.T)

    def _move_precisions(
        self, data: CliqueAverages, samples: CliqueAverages, excess: Array, rate: float
    ) -> None:
        """Change each state's shape, and its weight so that it stays as frequent.

        Otherwise the gradient would mostly say that a state is too rare or too common, which is
        the weights' business, and every step would shake the chains' contrast.
        """
        state = self.state
        for name, latest in (
            ("shares", data.responsibilities.mean(axis=0).T),
            ("squares", data.squares),
        ):
            state[name] += (1 - _MOMENT_DECAY) * (latest - state[name])
        typical, before = state["squares"] / state["shares"], np.exp(state["log_precisions"])
        gradient = -before / 2 * (data.squares - samples.squares - excess[:, None] * typical)
        moments = state["precision_moments"]
        step = adam_step(gradient, gradient**2, moments, self.updates + 1, _ADAM_DECAYS)
        norms = np.square(state["filters"]).sum(axis=1)
        limits = np.log(_LOWEST_PRECISION / norms), np.log(_HIGHEST_PRECISION / norms)
        state["log_precisions"] = (state["log_precisions"] + rate * step).clip(*limits)
        state["log_weights"] += ((np.exp(state["log_precisions"]) - before) * typical).sum(
            axis=1
        ) / 2
        # A state that the data has stopped using would get no gradient, and be lost.
        shortfall = -np.log(state["shares"].T * self.settings.states / _RARE)
        state["log_weights"] += _REVIVAL * rate * shortfall.clip(0, 2)
