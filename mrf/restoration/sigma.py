"""Checking that a caller's noise fits the image and the task."""

import numpy as np

from mrf.errors import InputError
from mrf.levels import Levels
from mrf.noise import Correlated, Noise, PoissonGaussian, White
from mrf.noise.varying import Varying
from mrf.noise.white_level import noise_level
from mrf.pixels import Pixels
from mrf.restoration.evenness import typical_sigma
from mrf.restoration.options import Options
from mrf.restoration.scene import ROUNDING_NOISE

# Among this many pixels, noise all but surely spans more than its σ.
_ENOUGH_PIXELS = 16


def check_noise(noise: Noise, pixels: Pixels, levels: Levels, options: Options) -> None:
    """Refuse a model that is in other units, or of another shape, or that cannot be sampled."""
    level = noise.level if isinstance(noise, Correlated) else noise
    if isinstance(noise, Correlated):
        if options.kernel is not None and isinstance(level, Varying):
            raise InputError("under a blur, correlated noise must have a White level")
        if not options.opponent and pixels.ndim == 3 and np.ptp(noise.covariances, axis=0).any():
            raise InputError('noise that is correlated between colours needs colour="opponent"')
    if isinstance(level, Varying):
        if isinstance(level, PoissonGaussian) and level.offset > pixels.max():
            raise InputError(
                f"the noise's offset of {level.offset:g} is above every value of the image"
            )
        sigmas = np.array([typical_sigma(level, pixels)])
    else:
        assert isinstance(level, White)
        sigmas = np.atleast_1d(level.sigma)
        if sigmas.shape not in [(1,), pixels.shape[2:], pixels.shape[:2]]:
            raise InputError(
                "sigma must be one number, one a channel or a map of the image's size, but it has "
                f"shape {sigmas.shape} for an image of shape {pixels.shape}"
            )
    most = np.finfo(float).max if levels.measured else levels.span / 2
    if sigmas.max() > most:
        raise InputError(
            f"sigma is {sigmas.max():g}, but it must lie between 0 and half of the image's range "
            f"of {levels.span:g}; it is in the image's own units"
        )
    # A few counts span less than their noise does.
    if not isinstance(level, PoissonGaussian):
        _refuse_other_units(float(sigmas.max()), pixels, levels)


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
