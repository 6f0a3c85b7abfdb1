"""Averaging the iterates of training.

What the chains feel is the energy, so that is what must be averaged. Averaging the log-weights
instead errs by a few parts in 10,000 a clique, because log φ is convex in them. Over the thousands
of cliques of a patch, that is enough to make every sample flat.
"""

import numpy as np
from numpy.typing import NDArray

from mrf.model.experts.field import FieldOfExperts

# Responses at which the potentials are compared: evenly in the peak, then geometrically.
_RESPONSES = 0.2 * np.sinh(np.linspace(0, np.arcsinh(400 / 0.2), 96))

GRID_SIZE = _RESPONSES.size


def potential_curves(model: FieldOfExperts) -> NDArray[np.float64]:
    """Return log φ_i on the grid, as (F, GRID_SIZE)."""
    return np.log(model.weights @ _components(model).T)


def _components(model: FieldOfExperts) -> NDArray[np.float64]:
    return np.exp(-(_RESPONSES[:, None] ** 2) / (2 * model.variances)) / np.sqrt(model.variances)


def fit_curves(near: FieldOfExperts, curves: NDArray[np.float64]) -> FieldOfExperts:
    """Return the model whose `potential_curves` fit `curves`, by Gauss-Newton steps from `near`."""
    components, weights = _components(near), near.weights.copy()
    ridge = 1e-7 * np.eye(near.variances.size)
    for _ in range(30):
        potentials = weights @ components.T
        jacobian = weights[:, None] * components / potentials[..., None]
        residual = (curves - np.log(potentials))[..., None]
        step = np.linalg.solve(jacobian.mT @ jacobian + ridge, jacobian.mT @ residual)
        weights *= np.exp(step[..., 0].clip(-0.5, 0.5))
    return FieldOfExperts(near.filters, near.variances, weights)
