"""The Newton steps with which training ends, so that new chains of the model match the data.

While learning, the weights push each chain out of any contrast or texture that it stays in, so the
chains match the data even if the model does not. These steps are slower than a chain forgets.
"""

import numpy as np

from mrf.learning.data import TrainingSet
from mrf.learning.optimisers import Array
from mrf.model.base import Field
from mrf.model.batches import all_cliques

#: Between two steps.
SWEEPS = 8

_GAIN, _DELAY = 3, 100
_FISHER_PATCHES, _FISHER_PIXELS = 4000, 10**7


def inverse_fisher(
    model: Field, data: TrainingSet, side: int, rng: np.random.Generator, threads: int
) -> Array:
    """Invert the Fisher information of the log-weights, as estimated from patches of the data.

    The chains' own estimate would take a texture that traps them for a common one.
    """
    patches = data.patches(side, min(_FISHER_PATCHES, _FISHER_PIXELS // side**2), rng)
    cliques = all_cliques(patches, model.size, "free", model.stride)
    shares = model.average(cliques, threads).responsibilities.reshape(len(patches), -1)
    fisher = cliques.corners.shape[1] * np.cov(shares.T)
    return np.linalg.inv(fisher + np.diag(shares.mean(axis=0) / 10 + 1e-4))


def newton_step(inverse: Array, excess: Array, number: int) -> Array:
    """Return the `number`th change of the log-weights, given the data's shares less the chains'."""
    return (_GAIN / (number + _DELAY) * inverse @ excess.ravel()).reshape(excess.shape)
