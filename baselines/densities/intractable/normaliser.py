"""What annealing gives a model: samples, and a normaliser that is bounded from both sides."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baselines.densities.base import Array
from mrf.likelihood.annealing import Path, anneal, bracket


def settle(path: Path[Array], starts: Array, sweeps: int) -> Array:
    """Turn samples of a path's base into samples of its end. Half of the sweeps anneal."""
    for beta in np.minimum(np.linspace(0, 2, sweeps + 1)[1:], 1).tolist():
        starts = path.transition(starts, beta)
    return starts


@dataclass(frozen=True)
class Normaliser:
    """Stochastic bounds on log Z, and the standard error of their middle."""

    lower: float
    upper: float
    stderr: float
    effective_size: float

    @classmethod
    def estimate(
        cls, path: Path[Array], betas: Array, log_base: float, starts: Array, ends: Array
    ) -> Self:
        """Anneal `starts`, which sample a base of normaliser exp(`log_base`), and `ends` back."""
        runs = anneal(path, betas, starts), anneal(path, betas, ends, reverse=True)
        lower, upper = (log_base + float(bound) for bound in bracket(*runs))
        stderr = float(np.hypot(*(run.stderr for run in runs))) / 2
        return cls(lower, upper, stderr, min(float(run.effective_size) for run in runs))

    @property
    def value(self) -> float:
        """The estimate of log Z."""
        return (self.lower + self.upper) / 2

    @property
    def error(self) -> float:
        """The noise of `value`, together with its distance from the bounds."""
        return float(np.hypot(self.stderr, self.upper - self.value))

    def summary(self) -> dict[str, float]:
        """Return what shows how far the estimate can be trusted."""
        return {"bracket": self.upper - self.lower, "effective_size": self.effective_size}
