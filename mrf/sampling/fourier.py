"""Convolutions on a torus, and the symmetric stencils that a tile's precision can hold."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft


def transfer_function(
    kernel: NDArray[np.floating], shape: tuple[int, ...]
) -> NDArray[np.complex128]:
    """Return the real FFT of a convolution on a torus, centred as `scipy.signal`'s "same" is."""
    spread = np.zeros(shape)
    rows, columns = (
        (np.arange(side) - (side - 1) // 2) % n for side, n in zip(kernel.shape, shape, strict=True)
    )
    np.add.at(spread, np.ix_(rows, columns), kernel)
    return fft.rfft2(spread)


def symmetric_stencils(
    reach: int, grid: tuple[int, ...]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return a basis of the symmetric stencils, and as columns their flattened spectra on `grid`.

    The last is twice the identity.
    """
    side = 2 * reach + 1
    impulses = np.eye(side**2).reshape(-1, side, side)[: side**2 // 2 + 1]
    basis = impulses + impulses[:, ::-1, ::-1]
    return basis, np.array([transfer_function(stencil, grid).real.ravel() for stencil in basis]).T
