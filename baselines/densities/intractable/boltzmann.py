"""Restricted Boltzmann machines with binary hidden units, and their annealing path."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from baselines.densities.base import Array
from baselines.densities.intractable.normaliser import Normaliser
from baselines.densities.linear.ascent import Ascent


def softplus(inputs: Array) -> Array:
    """Return log(1 + exp(inputs)). `np.logaddexp` is not vectorised, and is far slower."""
    return np.maximum(inputs, 0) + np.log(1 + np.exp(-np.minimum(np.abs(inputs), 60)))


def logistic(inputs: Array) -> Array:
    """Return 1 / (1 + exp(−inputs)), by a function that NumPy vectorises."""
    return 0.5 + 0.5 * np.tanh(inputs / 2)


def draw_bits(inputs: Array, rng: np.random.Generator) -> Array:
    """Draw float32 zeros and ones with these log-odds."""
    return (rng.random(inputs.shape, np.float32) < logistic(inputs)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Machine:
    """exp(vᵀWh + aᵀv + bᵀh), times exp(−½‖v‖²) if the visible units are `gaussian`."""

    weights: Array
    visible_bias: Array
    hidden_bias: Array
    gaussian: bool

    @classmethod
    def fit(
        cls,
        batches: Iterable[Array],
        ascent: Ascent,
        rate: float,
        visible_bias: Array,
        units: int,
        rng: np.random.Generator,
        *,
        gaussian: bool,
    ) -> Self:
        """Learn from float32 batches by contrastive divergence, which is persistent for bits."""
        weights = 0.01 * rng.standard_normal((len(visible_bias), units), np.float32)
        parameters = weights, visible_bias.astype(np.float32), np.full(units, -3, np.float32)
        machine, states = cls(*parameters, gaussian), None
        for data in batches:
            states = machine.sweep(data if gaussian or states is None else states, rng)
            gradients = map(
                np.subtract, machine.gradients(data), machine.gradients(states), strict=True
            )
            for name, parameter, gradient in zip("Wab", parameters, gradients, strict=True):
                parameter += ascent.step(name, gradient, rate)
        return machine

    def up(self, visible: Array) -> Array:
        """Return the hidden units' (N, H) log-odds."""
        return visible @ self.weights + self.hidden_bias

    def down(self, hidden: Array) -> Array:
        """Return the visible units' (N, V) log-odds, or their means if they are Gaussian."""
        return hidden @ self.weights.T + self.visible_bias

    def log_value(self, visible: Array) -> Array:
        """Return the log of the sum over the hidden units, at (N, V) states."""
        total = softplus(self.up(visible)).sum(axis=1, dtype=np.float64)
        total += visible @ self.visible_bias
        return total - np.vecdot(visible, visible) / 2 if self.gaussian else total

    def gradients(self, visible: Array) -> tuple[Array, Array, Array]:
        """Return the gradients of the mean of `log_value` by the weights and the two biases."""
        hidden = logistic(self.up(visible))
        return visible.T @ hidden / len(visible), visible.mean(axis=0), hidden.mean(axis=0)

    def draw_visible(self, hidden: Array, rng: np.random.Generator) -> Array:
        """Draw (N, V) visible states given (N, H) hidden ones."""
        inputs = self.down(hidden)
        if self.gaussian:
            return inputs + rng.standard_normal(inputs.shape, np.float32)
        return draw_bits(inputs, rng)

    def sweep(self, visible: Array, rng: np.random.Generator) -> Array:
        """Return (N, V) visible states after one Gibbs sweep."""
        return self.draw_visible(draw_bits(self.up(visible), rng), rng)


@dataclass(frozen=True, eq=False)
class MachinePath:
    """A path to a binary `machine` from independent visible units of log-odds `base_bias`."""

    machine: Machine
    base_bias: Array
    rng: np.random.Generator

    def log_density(self, states: Array, beta: float) -> Array:
        hidden = softplus(beta * self.machine.up(states)).sum(axis=1, dtype=np.float64)
        return hidden + states @ self._bias(beta).astype(np.float64)

    def transition(self, states: Array, beta: float) -> Array:
        hidden = draw_bits(beta * self.machine.up(states), self.rng)
        return draw_bits(beta * hidden @ self.machine.weights.T + self._bias(beta), self.rng)

    def draw_base(self, count: int) -> Array:
        """Draw (count, V) states from the base."""
        return draw_bits(np.tile(self.base_bias, (count, 1)), self.rng)

    def normaliser(self, ends: Array, steps: int, sweeps: int) -> Normaliser:
        """Estimate the machine's normaliser. The reverse run starts `sweeps` on from `ends`."""
        for _ in range(sweeps):
            ends = self.transition(ends, 1)
        log_base = softplus(self.base_bias).sum() + len(self.machine.hidden_bias) * np.log(2)
        betas = np.linspace(0, 1, steps + 1)
        return Normaliser.estimate(self, betas, float(log_base), self.draw_base(len(ends)), ends)

    def _bias(self, beta: float) -> Array:
        return beta * self.machine.visible_bias + (1 - beta) * self.base_bias
