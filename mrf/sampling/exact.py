"""The oracle: the textbook sweep, which draws whole images with a sparse direct solver."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from mrf.model.base import Field, cliques
from mrf.model.batches import EPSILON, Boundary
from mrf.sampling.solver import Evidence, Images

Solve = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def filter_matrix(
    filters: NDArray[np.floating], shape: tuple[int, ...], boundary: Boundary, stride: int = 1
) -> sparse.csr_array:
    """Return the matrix from a flattened image to its responses, ordered (clique, filter)."""
    count, size, _ = filters.shape
    pixels = shape[0] * shape[1]
    members = cliques(np.arange(pixels, dtype=np.int32).reshape(shape), size, boundary, stride)
    columns = np.repeat(members.reshape(-1, size**2), count, axis=0).ravel()
    values = np.resize(filters, columns.size).astype(float)
    starts = np.arange(0, columns.size + 1, size**2, dtype=np.int32)
    return sparse.csr_array((values, columns, starts), shape=(starts.size - 1, pixels))


def _factorise(matrix: sparse.csc_array) -> Solve:
    return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve


class ExactSolver:
    """Perturbs each Gaussian factor's mean and solves for the mode, which is an exact sample."""

    def sweep(
        self,
        model: Field,
        images: Images,
        evidence: Evidence,
        toroidal: bool,
        rng: np.random.Generator,
        number: int,
        drift: Images | None = None,
    ) -> None:
        """See `Solver.sweep`. Only a pixelwise likelihood is supported."""
        if evidence.coupling is not None:
            raise NotImplementedError("the exact solver takes no coupling between pixels")
        shape = images.shape[1:]
        filters = filter_matrix(
            model.filters, shape, "toroidal" if toroidal else "free", model.stride
        )
        terms = np.broadcast_arrays(images, evidence.values, evidence.precision)
        for chain in range(len(images)):
            x, values, precision = (term[chain].astype(float).ravel() for term in terms)
            free = np.isfinite(precision)
            responses = filters @ x
            stiffness = model.draw_precisions(responses.reshape(-1, model.count), rng).ravel()
            moving, diagonal = filters[:, free], precision[free] + EPSILON
            matrix = moving.T @ sparse.diags_array(stiffness) @ moving + sparse.diags_array(
                diagonal
            )
            gradient = precision[free] * values[free] - diagonal * x[free]
            gradient -= moving.T @ (stiffness * responses)
            noise = moving.T @ rng.normal(scale=np.sqrt(stiffness)) + rng.normal(
                scale=np.sqrt(diagonal)
            )
            step, deviation = _factorise(matrix.tocsc())(np.column_stack([gradient, noise])).T
            images[chain][free.reshape(shape)] += step + deviation
            if drift is not None:
                drift[chain][free.reshape(shape)] += step
