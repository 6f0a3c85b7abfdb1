"""The noise level that a restoration uses: the caller's, if it is plausible, or an estimate."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_floats
from mrf.errors import InputError
from mrf.levels import Levels
from mrf.pixels import Pixels
from mrf.noise.white_level import noise_level
from mrf.restoration.scene import ROUNDING_NOISE

# Among this many pixels, noise all but surely spans more than its σ.
_ENOUGH_PIXELS = 16


def read_sigma(sigma: ArrayLike, pixels: Pixels, levels: Levels) -> NDArray[np.float64]:
    """Return one σ, or one for each of R, G and B if they differ."""
    sigmas = as_floats("sigma", sigma)
    if sigmas.ndim > 1 or sigmas.size not in (1, *pixels.shape[2:]):
        raise InputError(
            f"sigma must be one number, or one a channel, but it has shape {sigmas.shape} for an "
            f"image of shape {pixels.shape}"
        )
    sigmas = sigmas.ravel()
    most = np.finfo(float).max if levels.measured else levels.span / 2
    for value in sigmas:
        if not 0 <= value <= most:
            raise InputError(
                f"sigma is {value:g}, but it must lie between 0 and half of the image's range of "
                f"{levels.span:g}; it is in the image's own units"
            )
    _refuse_other_units(float(sigmas.max()), pixels, levels)
    return sigmas[:1] if np.ptp(sigmas) == 0 else sigmas


def _refuse_other_units(sigma: float, pixels: Pixels, levels: Levels) -> None:
    """Refuse a σ that would erase the image, or leave it as it is, and say nothing."""
    least, most = float(pixels.min()), float(pixels.max())
    # Within a stated range, faint contrast is suspect only if the values themselves are tiny.
    suspect = levels.measured or (pixels.dtype != np.uint8 and most < levels.span / 100)
    spread = max(most - least, levels.span if levels.measured else 0)
    if suspect and most > least and spread < sigma and pixels.count() >= _ENOUGH_PIXELS:
        raise InputError(
            f"sigma is {sigma:g}, but the image's values span only {least:g} to {most:g}: sigma, "
            "and any data_range, are in the image's own units"
        )
    if 0 < sigma < levels.scale() / 2:
        seen = noise_level(pixels, levels)
        if seen > 20 * sigma or (pixels.dtype.kind != "f" and sigma < ROUNDING_NOISE):
            raise InputError(
                f"sigma is {sigma:g}, implausibly small in a range of {levels.span:g}: it is in "
                f"the image's own units, in which the noise is about {seen:.3g}"
            )


def as_reported(sigmas: NDArray[Any]) -> float | tuple[float, ...]:
    """Return one σ as a number, and several as a tuple."""
    return tuple(sigmas.tolist()) if sigmas.size > 1 else sigmas.item()
