"""A Gaussian MRF on a torus, which the Fourier transform solves."""

import numpy as np
from numpy.typing import NDArray

from mrf.model.batches import EPSILON


class TorusGaussian:
    """The density ∝ exp(-ε‖x‖²/2 - Σ_c Σ_i λ_i (f_iᵀ x_c)² / 2) of images whose mean is zero.

    With a stride s, an image is a coarser grid of s×s blocks. The precision matrix is the same at
    each block, so it splits into one s²×s² matrix for each frequency of that grid.
    """

    def __init__(
        self, filters: NDArray[np.float64], precisions: NDArray[np.float64], side: int, stride: int
    ) -> None:
        self.side, self.stride, self._blocks = side, stride, side // stride
        count, size, _ = filters.shape
        taps = filters.reshape(count, size // stride, stride, size // stride, stride)
        spectra = np.fft.fft2(taps.transpose(1, 3, 0, 2, 4), (self._blocks,) * 2, axes=(0, 1))
        # A correlation multiplies by the conjugate.
        gains = spectra.conj().reshape(self._blocks, self._blocks, count, stride**2)
        matrices = gains.conj().mT * precisions @ gains + EPSILON * np.eye(stride**2)
        # The constant image gets precision 1, which `log_normaliser` and `sample` take out again.
        matrices[0, 0] += (1 - EPSILON) / stride**2
        self._precisions, self._axes = np.linalg.eigh(matrices)

    @property
    def log_normaliser(self) -> float:
        """The logarithm of the integral over the side² - 1 dimensions."""
        return float((self.side**2 - 1) * np.log(2 * np.pi) - np.log(self._precisions).sum()) / 2

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
        """Draw exact samples, as (count, side, side)."""
        blocks, stride = self._blocks, self.stride
        noise = np.fft.fft2(rng.standard_normal((count, blocks, blocks, stride**2, 1)), axes=(1, 2))
        roots = self._axes / np.sqrt(self._precisions)[..., None, :] @ self._axes.conj().mT
        pixels = np.fft.ifft2(roots @ noise, axes=(1, 2)).real
        images = pixels.reshape(count, blocks, blocks, stride, stride).swapaxes(2, 3)
        images = images.reshape(count, self.side, self.side)
        return images - images.mean(axis=(1, 2), keepdims=True)
