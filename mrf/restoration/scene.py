"""A degraded image in the prior's units, and the way back to its own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mrf.levels import Levels
from mrf.noise.hot_pixels import hot_pixels
from mrf.noise.white import White
from mrf.pixels import Pixels, distinct_channels, missing_pixels
from mrf.sampling.solver import Images

#: The standard deviation of rounding to whole numbers.
ROUNDING_NOISE = 12**-0.5

# In grey levels. Fainter noise is none.
_NEGLIGIBLE_NOISE = 1e-3
# A channel that is quieter than this share of the noisiest counts as free of noise.
_QUIETEST_CHANNEL = 1 / 32
# No pixel of a map counts as quieter than this share of the whole.
_QUIETEST_PIXEL, _QUIETEST_UNDER_BLUR = 1e-3, 1 / 32
# In a drawing, more than this share of neighbours differ by this many grey levels.
_STEEP_SHARE = 0.03
_STEEP_STEP = 160


class Scene(NamedTuple):
    """An image in grey levels, with each channel scaled so that all have the same noise."""

    #: (channels, H, W), with zeros where pixels are unseen. Grey stored as RGB has one channel.
    planes: Images
    #: (H, W): the pixels that are missing, or are outliers.
    unseen: NDArray[np.bool_] | None
    #: (channels, H, W): the values that no noise obscures, which the result keeps as they are.
    exact: NDArray[np.bool_]
    sigma: float
    #: Each (channels, 1, 1): where the sensor clips.
    limits: tuple[Images, Images]
    #: (channels, 1, 1): the image's own units in one grey level.
    scales: NDArray[np.float64]
    #: (H, W): each pixel's σ over `sigma`, if they differ.
    unevenness: Images | None = None
    #: (channels, 9, 9): those of correlated noise over σ², in the channels that the chains hold.
    covariances: NDArray[np.float64] | None = None
    hot_pixels: int = 0

    def is_drawing(self) -> bool:
        """Return whether steep steps are far more common than in photographs, as in print."""
        brightness = self.planes.mean(axis=0)
        if self.unseen is not None:
            brightness[self.unseen] = np.nan
        steep = max(_STEEP_STEP, 6 * self.sigma)
        count = sum(np.count_nonzero(np.abs(np.diff(brightness, axis=i)) > steep) for i in (0, 1))
        return bool(count > _STEEP_SHARE * 2 * brightness.size)


def build_scene(
    pixels: Pixels, noise: White, levels: Levels, blurred: bool = False, mend: bool = False
) -> Scene:
    """Convert an image. If it is to `mend` hot pixels, those count as missing."""
    values, missing = distinct_channels(pixels), missing_pixels(pixels)
    sigmas, unevenness = np.atleast_1d(noise.sigma), None
    if sigmas.ndim == 2:
        typical = np.sqrt(np.square(sigmas).mean())
        least = _QUIETEST_UNDER_BLUR if blurred else _QUIETEST_PIXEL
        unevenness = np.maximum(sigmas / (typical or 1), least).astype(np.float32)
        sigmas = np.array([typical])
    sigmas = sigmas if len(sigmas) == len(values) else sigmas.min(keepdims=True)
    if blurred:
        # Without noise the chains could not move, and rounding to grey levels leaves this much.
        sigmas = np.maximum(sigmas, ROUNDING_NOISE * levels.scale())
    floored = np.maximum(sigmas, _QUIETEST_CHANNEL * sigmas.max())
    common = float(floored[0] if np.ptp(floored) == 0 else np.mean(floored**-2) ** -0.5)
    # A blur leaves more to the prior, which more contrast would mislead.
    scale = max(levels.scale(common), levels.scale() if blurred else 0.0)
    scales = scale * np.broadcast_to(floored / common if common else 1.0, len(values))
    sigma = common / scale if common / scale > _NEGLIGIBLE_NOISE else 0.0

    planes = np.empty(values.shape, np.float32)
    limits = np.empty((2, len(values), 1, 1), np.float32)
    ends = np.array([levels.low, levels.high])
    for channel, own_scale in enumerate(scales.tolist()):
        known = values[channel] if missing is None else np.where(missing, 0, values[channel])
        planes[channel] = levels.to_grey(known, own_scale)
        limits[:, channel, 0, 0] = np.where(np.isinf(ends), ends, levels.to_grey(ends, own_scale))

    if levels.measured:
        sigma, planes, limits = _snapped(sigma, planes, limits)

    hot = hot_pixels(planes, sigma) if mend and sigma else None
    if hot is not None and missing is not None:
        hot &= ~ndimage.binary_dilation(missing, np.ones((3, 3)))
    outliers = _outliers(values, levels) & (True if hot is None else ~hot)
    noiseless = (sigmas < floored) & (not blurred) | (sigma == 0)
    exact = outliers | noiseless[:, None, None]
    # The prior would spread an outlier over its neighbours, so the chains do not see it. But a
    # hole may lie in a patch of them, which is then all that tells what to fill it with.
    unseen = outliers.any(axis=0) & (missing is None or blurred)
    if unseen.all():
        unseen[:] = False
    exact |= unseen
    if missing is not None:
        unseen |= missing
        exact &= ~missing
    if hot is not None:
        unseen |= hot
    planes[:, unseen] = 0
    low, high = limits
    return Scene(
        planes, unseen if unseen.any() else None, exact, sigma, (low, high), scales[:, None, None],
        unevenness if sigma else None, hot_pixels=0 if hot is None else int(hot.sum()),
    )  # fmt: skip


def _snapped(sigma: float, planes: Images, limits: Images) -> tuple[float, Images, Images]:
    """Round far below what matters, so that the same data in other units give the same chains."""
    sigma = float(f"{sigma:.3g}")
    step = np.float32(min(sigma or 1, 1) / 16)
    # Whole numbers would often land exactly halfway, and then go either way.
    threshold = np.float32(0.4871)
    return (
        sigma,
        np.floor(planes / step + threshold) * step,
        np.floor(limits / step + threshold) * step,
    )


def _outliers(values: NDArray[np.generic], levels: Levels) -> NDArray[np.bool_]:
    low, high = np.array(levels.reach)
    return (values < low) | (values > high)
