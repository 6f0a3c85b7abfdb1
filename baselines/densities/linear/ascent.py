"""Stochastic gradient ascent, and the form that it takes for a square matrix of filters."""

from collections.abc import Iterator

import numpy as np

from baselines.densities.base import Array

_DECAYS = 0.9, 0.99
_WARM_UP = 0.03


class Ascent:
    """Adam, with rates that rise briefly and then fall linearly to zero over `steps` steps."""

    def __init__(self, steps: int) -> None:
        self.steps, self.count = steps, 0
        self._moments: dict[str, Array] = {}

    def batches(self, points: int, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield the rows of each step's batch. Every row is used once before any is used again."""
        rows = np.empty(0, int)
        while self.count < self.steps:
            self.count += 1
            if len(rows) < size:
                rows = rng.permutation(points)
            yield rows[:size]
            rows = rows[size:]

    def step(self, name: str, gradient: Array, rate: float) -> Array:
        """Return the change of the parameter `name`, whose entries are up to about `rate`."""
        if name not in self._moments:
            self._moments[name] = np.zeros((2, *np.shape(gradient)), gradient.dtype)
        moments = self._moments[name]
        for order, decay in enumerate(_DECAYS):
            share = (1 - decay) / (1 - decay**self.count)
            moments[order] += share * (gradient ** (order + 1) - moments[order])
        progress = self.count / (self.steps + 1)
        schedule = min(progress / _WARM_UP, 1 - progress)
        return rate * schedule * moments[0] / (np.sqrt(moments[1]) + 1e-12)

    def improve(self, filters: Array, sources: Array, scores: Array, rate: float) -> Array:
        """Return square `filters` after a step along their `relative_gradient`."""
        gradient = relative_gradient(sources, scores)
        return filters + self.step("filters", gradient, rate / len(filters) ** 0.5) @ filters


def relative_gradient(sources: Array, scores: Array) -> Array:
    """Return the gradient of the mean of log p(Wx) + log |det W| by E, where W becomes (I + E) W.

    It needs no inverse, and its conditioning does not depend on W.

    Parameters
    ----------
    sources : (D, N) array
        Wx for each point.
    scores : (D, N) array
        The gradient of log p there.
    """
    return np.eye(len(sources), dtype=sources.dtype) + scores @ sources.T / sources.shape[1]
