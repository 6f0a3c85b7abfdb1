"""Turning gradients into steps. Each optimiser's memory is an array that the caller keeps."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_MOMENTUM = 0.9
_MOBILITY_DECAY = 0.98


def momentum_step(gradient: Array, moments: Array) -> Array:
    """Return the running mean of the gradient, which is kept in `moments[0]`."""
    moments[0] += (1 - _MOMENTUM) * (gradient - moments[0])
    return moments[0]


def adam_step(
    gradient: Array,
    square: Array,
    moments: Array,
    count: int,
    decays: tuple[float, float] = (0.8, 0.99),
) -> Array:
    """Return Adam's `count`th step, given the gradient and the square to normalise it by."""
    means = []
    for moment, value, decay in zip(moments, (gradient, square), decays, strict=True):
        moment += (1 - decay) * (value - moment)
        means.append(moment / (1 - decay**count))
    return means[0] / (np.sqrt(means[1]) + 1e-12)


def natural_step(
    gradient: Array,
    ridge: Array,
    changes: Array,
    cliques: int,
    mobility: Array,
    count: int,
    limit: float,
    haste: float = 0.0,
) -> Array:
    """Return the change of the log-weights that would close `gradient` in about one update.

    By the fluctuation-dissipation relation, a change δ moves the chains' statistics by M δ an
    update, where the mobility M is half the covariance of their own random moves, times the number
    of cliques. For statistics that mix at once, M is the Fisher information. For slow ones, such as
    contrast, it is far smaller, and M⁻¹ makes all of them respond at the same rate.

    Parameters
    ----------
    gradient : (F, K) array
        The data's mean responsibilities less the chains'.
    ridge : (F, K) array
        Added to the diagonal of M, so that rare scales take no wild steps.
    changes : (chains, F, K) array
        How each chain's mean responsibilities changed in this update.
    cliques : int
        The number of cliques in a chain.
    mobility : (F K, F K) array
        The running mean of M, which this is the `count`th call to update.
    limit : float
        No entry of the step is longer.
    haste : float
        Where a step is too long, this share of M's diagonal grows with the ridge. The step is then
        shorter than it need be, and takes fewer solves to find.
    """
    moves = (changes - changes.mean(axis=0)).reshape(len(changes), -1)
    latest = cliques / 2 * moves.T @ moves / (len(moves) - 1)
    mobility += (1 - _MOBILITY_DECAY) / (1 - _MOBILITY_DECAY**count) * (latest - mobility)
    ridge = ridge.flatten()
    # Where a step is too long, only that scale's ridge grows, so that the others keep their pace.
    while True:
        step = np.linalg.solve(mobility + np.diag(ridge), gradient.ravel())
        excess = np.abs(step) / limit
        if not excess.max() > 1:
            return np.asarray(step, float).reshape(gradient.shape)
        growth = np.maximum(2 * excess, 1)
        ridge = ridge * growth + haste * (growth - 1) * mobility.diagonal()
