"""Restoring under noise that follows the brightness, through a transform that evens it out."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mrf.levels import Levels
from mrf.noise.varying import Varying
from mrf.pixels import Pixels

# A transform that compresses the highlights leaves room for more contrast, which helps dim images.
_CONTRAST = 1.6
_PIXELS_A_BAND = 2**20
# Under a blur, no variance counts as less than this share of the mean, lest chains stall.
_LEAST_VARIANCE = 1 / 16


def typical_sigma(noise: Varying, pixels: Pixels) -> float:
    """Return the root mean square of the noise over an image."""
    some = pixels.compressed()[:: max(pixels.count() // _PIXELS_A_BAND, 1)]
    return float(np.sqrt(noise.variance(some).mean()))


class Evened:
    """An image as `pixels` and `levels` in which the noise is white, of this `sigma`."""

    def __init__(self, pixels: Pixels, levels: Levels, noise: Varying) -> None:
        self._noise, self._dtype = noise, np.result_type(pixels.dtype, np.float32)
        self.sigma = _CONTRAST * typical_sigma(noise, pixels) or levels.scale()
        self._zero = float(noise.stabilised(np.array(levels.black)))
        filled = pixels.filled(pixels.min())
        self.pixels = np.ma.masked_array(_in_bands(self._forward, filled, np.float32), pixels.mask)

        def limit(value: float) -> float:
            return (
                float(np.float32(self._forward(np.array(value)))) if np.isfinite(value) else value
            )

        low = limit(levels.low) if noise.spills_below(levels.low) else -np.inf
        white = max(limit(levels.white), self.sigma) if levels.measured else levels.span
        self.levels = replace(levels, black=0.0, white=white, low=low, high=limit(levels.high))

    def _forward(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return self.sigma * (self._noise.stabilised(values.astype(float)) - self._zero)

    def back(self, values: NDArray[Any]) -> NDArray[np.floating]:
        """Return clean values in the image's own units."""

        def convert(band: NDArray[Any]) -> NDArray[np.float64]:
            return self._noise.brightness_at(band.astype(float) / self.sigma + self._zero)

        return _in_bands(convert, values, self._dtype)

    def moments(
        self, mean: NDArray[Any], std: NDArray[Any]
    ) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """Return a posterior's mean and std in the image's own units, from two points of it."""
        upper, lower = self.back(mean + std), self.back(mean - std)
        upper -= lower
        upper /= 2
        lower += upper
        return lower, upper


def sigma_map(noise: Varying, pixels: Pixels) -> NDArray[np.float64]:
    """Return the (H, W) noise of a blurred image, from its smoothed brightness."""
    known = np.atleast_3d(~np.ma.getmaskarray(pixels)).astype(np.float32)
    sums, weights = (
        ndimage.gaussian_filter(each, (1.5, 1.5, 0))
        for each in (np.atleast_3d(pixels.filled(0)) * known, known)
    )
    variance = noise.variance(sums / np.maximum(weights, 1e-6)).mean(axis=2)
    return np.sqrt(np.maximum(variance, _LEAST_VARIANCE * variance[known[..., 0] > 0].mean()))


def _in_bands(function: Callable[[Any], Any], values: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Apply a function of single values, without copies of a whole image in double precision."""
    result = np.empty(values.shape, dtype)
    source, target = values.reshape(-1), result.reshape(-1)
    for start in range(0, source.size, _PIXELS_A_BAND):
        target[start : start + _PIXELS_A_BAND] = function(source[start : start + _PIXELS_A_BAND])
    return result
