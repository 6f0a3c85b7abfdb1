"""Colour as three independent fields: brightness and two opponent channels."""

import numpy as np
from numpy.typing import NDArray

# Orthonormal, so that noise that is white in R, G and B stays white. The prior is so nearly
# scale-invariant that it suits the faint opponent channels as they are.
TO_OPPONENT = (np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])).astype(
    np.float32
)


def opponent_basis(grey: NDArray[np.float64]) -> NDArray[np.float32]:
    """Return the rotation to opponent channels, where grey has these proportions of R, G and B."""
    if np.ptp(grey) == 0:
        return TO_OPPONENT
    basis = np.linalg.qr(np.column_stack([grey, *TO_OPPONENT[1:]])).Q.T
    return (basis * np.sign(basis[0, 0])).astype(np.float32)


def mix_channels(matrix: NDArray[np.float32], images: NDArray[np.float32]) -> NDArray[np.float32]:
    """Apply a 3 × 3 matrix to a stack in which each three images in turn are one's channels."""
    pixels = images.shape[-2] * images.shape[-1]
    return (matrix @ images.reshape(-1, 3, pixels)).reshape(images.shape)
