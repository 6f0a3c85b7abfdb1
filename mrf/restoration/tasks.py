"""The restoration calls."""

import inspect
import os
from typing import Any, Literal

from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.levels import Levels
from mrf.model.base import Field
from mrf.noise import Noise
from mrf.qualities import Quality
from mrf.restoration.result import Posterior
from mrf.restoration.stacks import restore_planes, restore_stack

__all__ = ["deblur", "denoise", "inpaint", "posterior"]


def posterior(
    image: ArrayLike,
    sigma: ArrayLike | None = None,
    *,
    noise: Noise | str | os.PathLike[str] | None = None,
    mask: ArrayLike | None = None,
    kernel: ArrayLike | None = None,
    axis: int | None = None,
    model: Field | str | os.PathLike[str] | None = None,
    data_range: float | None = None,
    levels: Levels | None = None,
    quality: Quality = "standard",
    clipped: bool | None = None,
    colour: Literal["opponent", "rgb"] = "opponent",
    samples: int = 0,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Posterior:
    """Sample p(clean | image), where image = kernel ∗ clean + noise, outside the mask.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array, or Pillow image
        The masked pixels of a masked array are missing.
    sigma : float, one a channel or an (H, W) map, optional
        The standard deviation of white Gaussian noise, in the image's own units.
    noise : a model from `mrf.noise` or its file, optional
        Any other noise. Without this and `sigma`, the model is estimated from the image, or the
        noise is taken as 0 where only a mask is given.
    mask : (H, W) array, optional
        True, or not zero, where pixels are missing. The image's values there are ignored.
    kernel : 2-D array, optional
        The blur, as `scipy.signal.convolve(clean, kernel, "same")` applies it. It is centred,
        freed of any background and scaled to sum to 1. Nothing is assumed outside the frame.
    axis : int, optional
        The image is a stack of planes along this axis, which share one scale and one noise model.
        `mask` then has the shape of a plane or of the stack.
    model : a model, shipped name or path, optional
        "best" by default, but "pcd-5x5-16" for a mask without a kernel, and for print and line art.
    data_range : float, optional
        The value of white, where black is 0. It is 255 for uint8. For other dtypes, black and
        white are by default measured from the image.
    levels : Levels, optional
        In place of `data_range` and `clipped`: what `mrf.levels.find_levels` gave for a series.
    quality : {"fast", "standard", "paper", "precise"}
        Sampling stops once its estimated error costs under 0.12, 0.05, 0.025 or 0.008 dB.
        "fast" also draws a denoised mean a little towards a quick estimate. The others are exact.
    clipped : bool, optional
        Whether pixels at the ends of the range are saturated. In 8 bits or a stated range,
        those of integer images are by default; otherwise, those of an extreme at which values pile
        up. False is the paper's plain Gaussian likelihood.
    colour : {"opponent", "rgb"}
        The space in which the channels are independent fields.
    samples : int
        How many posterior samples to return.
    seed : int
        One seed gives one result, whatever the number of threads.
    threads : int, optional
        All usable cores by default.
    progress : bool
        Show a progress bar.

    Warns
    -----
    ConvergenceWarning
        If sampling reached its limit on sweeps first.

    Examples
    --------
    >>> import numpy as np
    >>> stripes = np.tile(np.repeat([60, 180], 8), (32, 2))
    >>> noisy = np.random.default_rng(0).normal(stripes, 10)
    >>> result = posterior(noisy, 10, quality="fast")
    >>> bool(abs(result.mean - stripes).mean() < 5)
    True
    """
    keywords: dict[str, Any] = {
        "kernel": kernel, "model": model, "data_range": data_range, "levels": levels,
        "quality": quality, "clipped": clipped, "colour": colour, "samples": samples, "seed": seed,
        "noise": noise, "threads": threads, "progress": progress,
    }  # fmt: skip
    if axis is None:
        return next(restore_planes([image], sigma, mask=mask, **keywords))
    return restore_stack(image, axis, sigma, mask, **keywords)


def _restored(image: ArrayLike, **options: Any) -> NDArray[Any]:
    if unknown := options.keys() - inspect.signature(posterior).parameters:
        raise InputError(f"there is no option {min(unknown)}; help(mrf.posterior) lists them")
    return posterior(image, **options).image


def denoise(image: ArrayLike, sigma: ArrayLike | None = None, **options: Any) -> NDArray[Any]:
    """Remove noise. The result has the image's shape and dtype; see `posterior`."""
    return _restored(image, sigma=sigma, **options)


def inpaint(image: ArrayLike, mask: ArrayLike, **options: Any) -> NDArray[Any]:
    """Fill in the pixels where `mask` is not zero; see `posterior`."""
    if mask is None:
        raise InputError("inpainting needs a mask, which is not zero where pixels are missing")
    return _restored(image, mask=mask, **options)


def deblur(
    image: ArrayLike, kernel: ArrayLike, sigma: ArrayLike | None = None, **options: Any
) -> NDArray[Any]:
    """Undo a known blur; see `posterior`."""
    if kernel is None:
        raise InputError("deblurring needs a kernel")
    return _restored(image, sigma=sigma, kernel=kernel, **options)
