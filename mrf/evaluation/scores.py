"""How close an estimate is to the clean image. Each score first clips the estimate to 0-255."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from skimage.color import rgb2ycbcr
from skimage.metrics import structural_similarity

from mrf.errors import InputError


def comparable(
    clean: ArrayLike, estimate: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return both as floats, with the estimate clipped. They must have one shape."""
    truth, guess = np.asarray(clean, float), np.asarray(estimate, float)
    if truth.shape != guess.shape:
        raise InputError(f"the estimate has the shape {guess.shape}, and the truth {truth.shape}")
    return truth, guess.clip(0, 255)


def psnr(clean: ArrayLike, estimate: ArrayLike) -> float:
    """Return the peak signal-to-noise ratio in dB, over all pixels and channels.

    >>> round(psnr([[0, 255]], [[2.55, 252.45]]), 6)
    40.0
    """
    error = np.square(np.subtract(*comparable(clean, estimate))).mean()
    return float(10 * np.log10(255**2 / error)) if error else np.inf


def ssim(clean: ArrayLike, estimate: ArrayLike) -> float:
    """Return the structural similarity, with the settings of Wang et al. (2004).

    That of (H, W, 3) images is the mean over their channels.
    """
    truth, guess = comparable(clean, estimate)
    # scikit-image 0.27 announces, at every call, a successor that it does not yet offer.
    with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
        return structural_similarity(
            truth,
            guess,
            gaussian_weights=True,
            sigma=1.5,
            use_sample_covariance=False,
            data_range=255,
            channel_axis=2 if truth.ndim == 3 else None,
        )


def luminance(image: NDArray[Any]) -> NDArray[np.float64]:
    """Return the Y of YCbCr, from 16 to 235, on which upscaling is scored. Grey stays as it is."""
    return rgb2ycbcr(image / 255)[..., 0] if image.ndim == 3 else image.astype(float)
