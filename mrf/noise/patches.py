"""Patches of a noisy image in which noise can be measured."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from mrf.levels import Levels
from mrf.pixels import Pixels, distinct_channels, missing_pixels

Floats = NDArray[np.float64]

# A patch with more of its values at the sensor's limits shows too little of the noise.
_HARDLY_CLIPPED = 0.06


def clean_patches(pixels: Pixels, levels: Levels, side: int, most: int) -> NDArray[Any]:
    """Return up to `most` patches as (count, channels, side, side), in the image's own units.

    None is blank, has a missing pixel or an outlier, or is much clipped.
    """
    planes, missing = distinct_channels(pixels), missing_pixels(pixels)
    if min(planes.shape[1:]) < side:
        return np.empty((0, len(planes), side, side))
    windows = sliding_window_view(planes, (side, side), axis=(1, 2))
    # An odd step meets every offset of a JPEG's blocks.
    step = max(int(np.sqrt(np.prod(windows.shape[1:3]) / most)) + 1, side // 4) | 1
    patches = np.moveaxis(windows[:, ::step, ::step], 0, 2).reshape(-1, len(planes), side, side)
    patches, (lowest, highest) = patches.astype(float), levels.reach
    usable = (np.ptp(patches, axis=(2, 3)) > 0).all(axis=1)
    usable &= ((patches >= lowest) & (patches <= highest)).all(axis=(1, 2, 3))
    usable &= (patches >= levels.high).mean(axis=(1, 2, 3)) <= _HARDLY_CLIPPED
    if missing is not None:
        usable &= (
            ~sliding_window_view(missing, (side, side))[::step, ::step].any(axis=(2, 3)).ravel()
        )
    return patches[usable]


def unclipped_below(patches: Floats, levels: Levels) -> Floats:
    """Return the patches that hardly touch the sensor's lower limit."""
    return patches[(patches <= levels.low).mean(axis=(1, 2, 3)) <= _HARDLY_CLIPPED]


class Waves(NamedTuple):
    """Patches as (count, channels, side²) cosine coefficients, and their mean brightness."""

    coefficients: Floats
    brightness: Floats


def waves_of(patches: Floats) -> Waves:
    means = patches.mean(axis=(2, 3), keepdims=True)
    coefficients = fft.dctn(patches - means, axes=(2, 3), norm="ortho")
    count, channels, side, _ = patches.shape
    return Waves(coefficients.reshape(count, channels, side**2), means.mean(axis=(1, 2, 3)))


def radii(side: int) -> Floats:
    """Return the frequency of each flattened coefficient, in half cycles a patch."""
    return np.hypot(*np.mgrid[:side, :side]).ravel()
