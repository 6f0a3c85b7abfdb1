"""Annealed importance sampling: the ratio of the normalisers at the two ends of a path."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp, softmax

from mrf.errors import InputError

Array = NDArray[np.float64]


class Path[States](Protocol):
    """A family of unnormalised densities f_β, whose integrals are Z_β.

    `States` holds a batch of independent chains, in any form. Each batch is asked for its density
    at two values of β in a row, so it can carry whatever those share.
    """

    def log_density(self, states: States, beta: float) -> NDArray[np.floating]:
        """Return log f_β as (..., chains). Leading axes are separate problems."""

    def transition(self, states: States, beta: float) -> States:
        """Move each chain by a step that leaves f_β invariant. It may work in place."""


@dataclass(frozen=True)
class Run[States]:
    """The outcome of `anneal`. Each summary has the leading shape of `log_weights`.

    Attributes
    ----------
    log_weights : (..., chains) array
        The weights' expectation is Z where the run ended over Z where it started.
    states
        With those weights, a sample of the density where the run ended.
    reverse : bool
    """

    log_weights: Array
    states: States
    reverse: bool = False

    @property
    def log_ratio(self) -> Array:
        """The estimate of log(Z at the last β / Z at the first), whichever way the run went.

        In expectation it is too low for a forward run, and too high for a reverse one.
        """
        estimate = logsumexp(self.log_weights, axis=-1) - np.log(self.log_weights.shape[-1])
        return -estimate if self.reverse else estimate

    @property
    def stderr(self) -> Array:
        """The jackknife's standard error of `log_ratio`, which is NaN for a single chain.

        Unlike the delta method's, it keeps growing as one weight comes to dominate.
        """
        chains = self.log_weights.shape[-1]
        if chains < 2:
            return np.full(self.log_weights.shape[:-1], np.nan)
        # Taking a dominant weight away from the total would leave only rounding error.
        before = _log_sum_of_earlier(self.log_weights)
        after = _log_sum_of_earlier(self.log_weights[..., ::-1])[..., ::-1]
        return np.sqrt((chains - 1) * np.logaddexp(before, after).var(axis=-1))

    @property
    def effective_size(self) -> Array:
        """(Σw)² / Σw², which lies between 1 and the number of chains."""
        return 1 / np.square(softmax(self.log_weights, axis=-1)).sum(axis=-1)


class Bracket(NamedTuple):
    """Stochastic bounds on a log ratio. Noise can make tight ones cross.

    Each is on the wrong side of the truth by more than b nats with probability below exp(-b).
    """

    lower: Array
    upper: Array

    @property
    def width(self) -> Array:
        return self.upper - self.lower

    @property
    def middle(self) -> Array:
        return (self.lower + self.upper) / 2


def anneal[States](
    path: Path[States], betas: ArrayLike, states: States, *, reverse: bool = False
) -> Run[States]:
    """Carry chains along a path, and weigh them.

    A schedule of K steps costs 2K densities and K - 1 transitions.

    Parameters
    ----------
    path : Path
    betas : (K + 1,) array
        The schedule, in its forward order for either direction.
    states
        Independent samples at `betas[0]`, or at `betas[-1]` for a reverse run. The bounds hold only
        as far as these are exact.
    reverse : bool
        Whether to run from the last β to the first.

    Returns
    -------
    Run
    """
    schedule = np.asarray(betas, float)
    if schedule.ndim != 1 or len(schedule) < 2 or not np.isfinite(schedule).all():
        raise InputError("an annealing schedule must be a list of at least two finite numbers")
    log_weights = np.zeros(())
    for step, (here, there) in enumerate(pairwise(schedule[:: -1 if reverse else 1].tolist())):
        if step:
            states = path.transition(states, here)
        log_weights = log_weights - path.log_density(states, here)
        log_weights = log_weights + path.log_density(states, there)
        if not (log_weights < np.inf).all():
            raise FloatingPointError(f"a weight is infinite or NaN after the step to β = {there:g}")
    return Run(log_weights, states, reverse)


def bracket[States](forward: Run[States], reverse: Run[States]) -> Bracket:
    """Return the bounds that two opposite runs along one path put on its log ratio."""
    if forward.reverse or not reverse.reverse:
        raise InputError("a bracket needs a forward run and then a reverse one")
    return Bracket(forward.log_ratio, reverse.log_ratio)


def _log_sum_of_earlier(log_weights: Array) -> Array:
    sums = np.full_like(log_weights, -np.inf)
    sums[..., 1:] = np.logaddexp.accumulate(log_weights[..., :-1], axis=-1)
    return sums
