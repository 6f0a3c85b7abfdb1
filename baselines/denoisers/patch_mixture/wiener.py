"""EPLL's estimate of one patch: the Wiener filter of its most probable component."""

import numpy as np
from numpy.typing import NDArray

from baselines.densities.mixtures.forms import QuadraticForms
from baselines.densities.mixtures.models import MixtureOfGaussians
from baselines.densities.mixtures.symmetry import cosine_basis, cosine_transform
from baselines.densities.patches import side_of

#: The mixture's unit, in grey levels.
UNIT = 256


class PatchFilter:
    """Removes white noise of this `variance` from (N, side²) patches, and keeps their means."""

    def __init__(self, mixture: MixtureOfGaussians, variance: float) -> None:
        components, dimension = mixture.components, mixture.whitening.dimension
        self.side = side_of(dimension)
        # In the cosine basis the noise is white, and the symmetries are those of the components.
        basis = cosine_basis(self.side)
        unwhiten = UNIT * cosine_transform(dimension) @ np.linalg.inv(mixture.whitening.matrix)
        clean = unwhiten @ (components.scales[:, :, None] * components.covariances) @ unwhiten.T
        noisy = clean + variance * np.eye(dimension)
        precisions = np.linalg.inv(noisy)

        self._basis = basis.T.astype(np.float32)
        self._forms = QuadraticForms(precisions, components.symmetries, np.float32)
        costs = np.linalg.slogdet(noisy)[1] - 2 * np.log(components.weights)
        self._costs = costs.astype(np.float32)
        copies = (components.symmetries.matrices() @ basis)[:, None]
        filters = np.eye(self.side**2) - variance * copies.mT @ precisions @ copies
        self._filters = np.concatenate(filters, dtype=np.float32)

    def __call__(self, patches: NDArray[np.float32]) -> NDArray[np.float32]:
        chosen = np.empty(len(patches), np.intp)
        for rows, forms in self._forms.in_chunks(patches @ self._basis):
            costs = np.add(forms.swapaxes(0, 1), self._costs, order="C")
            chosen[rows] = costs.reshape(len(costs), -1).argmin(axis=1)
        filtered = np.empty(patches.shape, np.float32)
        ends = np.cumsum(np.bincount(chosen, minlength=len(self._filters)))
        for matrix, own in zip(self._filters, np.split(np.argsort(chosen), ends[:-1]), strict=True):
            filtered[own] = patches.take(own, axis=0) @ matrix
        return filtered
