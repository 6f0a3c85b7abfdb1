"""MAP denoising with Roth and Black's Field of Experts, whose potentials are Student-t.

The energy is ω Σ_c Σ_i α_i log(1 + ½ (J_iᵀ x_c)²) + ‖x - y‖² / 2σ².
"""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from baselines.denoisers.checks import grey_image, is_noiseless
from mrf.errors import InputError
from mrf.simd.compilation import cached

# 1/ω at each σ, as published with Roth's code for the 5×5 model.
_SIGMAS = (1, 2, 5, 10, 15, 20, 25, 50, 75, 100)
_DATA_WEIGHTS = (2.23, 2.55, 3.40, 4.10, 5.25, 5.78, 5.9, 6.11, 6, 6)

# Descent starts with potentials this many σ wide, and narrows them to their true width of 1.
_FIRST_WIDTH = 0.64
_FINAL_STEPS = 25


def roth_black(
    noisy: ArrayLike, sigma: float, coefficients: str | os.PathLike[str], steps: int = 300
) -> NDArray[np.float64]:
    """Denoise by descending the posterior energy of Roth and Black's 5×5 Field of Experts.

    The energy is not convex, and its deepest minima are too smooth. As in the original, the
    descent therefore takes a fixed number of steps, and does not run to convergence.

    Parameters
    ----------
    noisy : (H, W) array
        Grey levels 0-255.
    sigma : float
        Standard deviation of the noise, in grey levels.
    coefficients : path
        The published model, ``5x5.foe``.
    steps : int
        The length of the descent, in which the potentials narrow to their true width.

    Returns
    -------
    (H, W) array
        The estimate, neither rounded nor clipped.

    References
    ----------
    S. Roth and M. Black, "Fields of Experts", International Journal of Computer Vision 82, 2009.
    """
    image = grey_image(noisy)
    filters, alphas = read_experts(coefficients)
    if is_noiseless(sigma):
        return image
    margin = filters.shape[-1] - 1
    padded = np.pad(image, margin, "symmetric").astype(np.float32)
    alphas = alphas / np.interp(sigma, _SIGMAS, _DATA_WEIGHTS)
    with threadpool_limits(1):
        estimate = _descend(padded, float(sigma), filters, alphas, steps)
    height, width = image.shape
    return estimate[margin : margin + height, margin : margin + width].astype(np.float64)


def _descend(
    noisy: NDArray[np.float32],
    sigma: float,
    filters: NDArray[np.float64],
    alphas: NDArray[np.float64],
    steps: int,
) -> NDArray[np.float32]:
    """Take Nesterov steps, each as long as the energy's greatest curvature allows.

    A potential of width s has 1/s² of the curvature, so the early steps are long.
    """
    curvature = float(np.tensordot(alphas, np.abs(np.fft.fft2(filters, (64, 64))) ** 2, 1).max())
    narrowing = np.geomspace(max(_FIRST_WIDTH * sigma, 1), 1, steps)
    bank, weights = filters.astype(np.float32), alphas.astype(np.float32)
    estimate = ahead = noisy
    for step, width in enumerate(narrowing.tolist() + [1.0] * _FINAL_STEPS):
        gradient = prior_gradient(ahead, bank / width, weights) + (ahead - noisy) / sigma**2
        previous, estimate = estimate, ahead - gradient / (curvature / width**2 + 1 / sigma**2)
        ahead = estimate + step / (step + 3) * (estimate - previous)
    return estimate


def read_experts(path: str | os.PathLike[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the (F, k, k) filters, as correlations, and the (F,) alphas in a .foe file.

    The file lists k and F, the k² taps' columns, their rows, the alphas, and then the filters.
    """
    try:
        numbers = np.array(Path(path).read_text(encoding="utf-8-sig").split(), dtype=float)
        size, count = (int(number) for number in numbers[:2])
        taps = size * size
        columns, rows, alphas, values = np.split(numbers[2:], [taps, 2 * taps, 2 * taps + count])
        if min(size, count) < 1 or len(values) != count * taps or not np.isfinite(numbers).all():
            raise ValueError(f"it does not hold {count} finite filters of {size}×{size}")
        filters = np.zeros((count, size, size))
        filters[:, rows.astype(int), columns.astype(int)] = values.reshape(count, taps)
    except (OSError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"Cannot read a Field of Experts from {path}: {error}") from error
    return filters, alphas


@cached(fastmath=True, error_model="numpy")
def prior_gradient(
    image: NDArray[np.float32], filters: NDArray[np.float32], alphas: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Return the gradient of Σ_c Σ_i α_i log(1 + ½ (J_iᵀ x_c)²), over the cliques in the image.

    One row of cliques at a time is two matrix products that stay in cache.
    """
    count, size, _ = filters.shape
    width = image.shape[1] - size + 1
    bank = filters.reshape(count, size * size)
    weighted_transpose = np.ascontiguousarray(bank.T * alphas)
    cliques = np.empty((size * size, width), np.float32)
    responses = np.empty((count, width), np.float32)
    flat = responses.reshape(-1)
    gradient = np.zeros_like(image)
    for top in range(image.shape[0] - size + 1):
        for tap in range(size * size):
            pixels = image[top + tap // size, tap % size :]
            for n in range(width):
                cliques[tap, n] = pixels[n]
        np.dot(bank, cliques, responses)
        for n in range(flat.size):
            flat[n] /= np.float32(1) + np.float32(0.5) * flat[n] * flat[n]
        np.dot(weighted_transpose, responses, cliques)
        for tap in range(size * size):
            pixels = gradient[top + tap // size, tap % size :]
            for n in range(width):
                pixels[n] += cliques[tap, n]
    return gradient
