"""The Gaussian half of a Gibbs sweep, for many small problems with the same filters."""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from baselines.densities.base import Array

#: Up to this dimension, a call of LAPACK for each chain costs more than its arithmetic.
BATCHED_UP_TO = 16


def draw_gaussians(
    filters: Array, precisions: Array, offsets: Array | float, noise: Array
) -> Array:
    """Draw y from exp(−½ Σᵢ precisionᵢ (offsetᵢ + filterᵢᵀy)²), for each of C chains.

    Parameters
    ----------
    filters : (M, n) array
        Their dtype is that of the arithmetic.
    precisions, offsets : (C, M) arrays
    noise : (C, draws, n) array
        Standard normal. All of a chain's draws share one factorisation.

    Returns
    -------
    (C, draws, n) array
    """
    precisions = precisions.astype(filters.dtype)
    pulls = -(precisions * offsets) @ filters
    if filters.shape[1] <= BATCHED_UP_TO:
        factors = np.linalg.cholesky((filters.T * precisions[:, None]) @ filters)
        centres = np.linalg.solve(factors, pulls[..., None])
        return np.linalg.solve(factors.mT, centres + noise.mT).mT

    syrk, trsv, trsm = get_blas_funcs(("syrk", "trsv", "trsm"), (filters,))
    potrf = get_lapack_funcs("potrf", (filters,))
    draws = np.empty(noise.shape, filters.dtype)
    for chain, roots in enumerate(np.sqrt(precisions)):
        precision = syrk(1, (filters * roots[:, None]).T, lower=True)
        factor, failed = potrf(precision, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        shifted = trsv(factor, pulls[chain], lower=True) + noise[chain]
        draws[chain] = trsm(1, factor, shifted.T, lower=True, trans_a=True).T
    return draws
