"""BM3D in colour, under other noise and for deblurring, through its authors' package."""

from importlib import import_module
from typing import Any
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from baselines.restorers.borders import as_if_periodic
from baselines.restorers.channels import channel_by_channel
from mrf.noise import Correlated, PoissonGaussian, estimate
from mrf.noise.varying import Varying

Image = NDArray[Any]


def bm3d(
    observed: Image, sigma: float, noise_kernel: Image | None = None, strength: float = 1
) -> Image:
    """Denoise as if σ were `strength` times as large. Colour is filtered in the opponent space.

    With a `noise_kernel`, the noise is taken to be white noise convolved with it.
    """
    level: Any = strength * sigma / 255
    if noise_kernel is not None:
        shape = observed.shape[:2]
        level = np.abs(level * fft.fft2(noise_kernel, shape)) ** 2 * np.prod(shape)
    return 255 * _call("bm3d_rgb" if observed.ndim == 3 else "bm3d", observed / 255, level)


def stabilised_bm3d(
    observed: Image, gain: float, read_variance: float, strength: float = 1
) -> Image:
    """Denoise an image whose noise has the variance `gain` × brightness + `read_variance`.

    The generalised Anscombe transform makes that variance 1 everywhere.
    """
    return _stabilised(observed, PoissonGaussian(gain, read_variance**0.5), strength)


def blind_bm3d(observed: Image) -> Image:
    """Denoise under the level of noise that `mrf` estimates, stabilised if it varies."""
    whole = np.array_equal(observed, observed.clip(0, 255).round())
    noise = estimate(observed.astype(np.uint8) if whole else observed, data_range=255)
    level = noise.level if isinstance(noise, Correlated) else noise
    if isinstance(level, Varying):
        return _stabilised(observed, level, 1)
    sigma = float(np.sqrt(level.variance(observed).mean()))
    return bm3d(observed, sigma) if sigma else observed


def _stabilised(observed: Image, noise: Varying, strength: float) -> Image:
    stable = noise.stabilised(observed)
    low, scale = stable.min(), 255 / max(np.ptp(stable), 1)
    return noise.brightness_at(bm3d(scale * (stable - low), scale, strength=strength) / scale + low)


@channel_by_channel
def deblurring_bm3d(
    observed: Image, kernel: Image, sigma: float, periodic: bool = False, strength: float = 1
) -> Image:
    """Deblur by two regularised inverses, each followed by BM3D."""

    def deblur(image: Image) -> Image:
        # Without an axis of channels, the package takes the columns for channels.
        planes = image[..., None] / 255
        return 255 * _call("bm3d_deblurring", planes, strength * sigma / 255, kernel)[..., 0]

    return as_if_periodic(deblur, observed, kernel, periodic)


def _call(function: str, image: Image, *arguments: Any) -> Image:
    package = import_module("bm3d")
    profile = package.BM3DProfile()
    profile.num_threads = 1  # With more, the result varies from run to run.
    # For noise that is not white, the package calls a function that NumPy has since renamed.
    with patch.object(np, "trapz", np.trapezoid, create=True):
        return getattr(package, function)(image, *arguments, profile).reshape(image.shape)
