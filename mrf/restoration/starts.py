"""Where the chains of a restoration start: the pilot, with a share of what it took away put back.

Contrast is what a chain is slowest to find. A texture that starts as smooth as the pilot gets error
bars that are too narrow. A sky that starts rough stays so for thousands of sweeps, and spoils the
mean. So the share follows the pilot's local contrast.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from mrf.sampling.solver import Images

# The share in textures at σ = 25. It falls as 1/√σ.
_TEXTURE_SHARE = 0.13
# The pilot's local contrast, over σ, where it is only leftover noise and where it is texture.
_FLAT, _TEXTURED = 0.08, 0.3
# What flat regions get back, in grey levels.
_FLAT_DETAIL = 0.5
# One start is smoother and one rougher, so that the chains' difference shows what is left of them.
_FACTORS = (0.8, 1.25)


def starting_images(
    planes: Images, pilots: Images, sigmas: Sequence[float | Images]
) -> list[Images]:
    """Return the starts of two chains, from noisy planes on a torus, their pilots and σ."""
    if not np.any(sigmas[0]):
        return [planes.copy() for _ in _FACTORS]
    starts = [np.empty_like(planes) for _ in _FACTORS]
    for channel, (noisy, pilot, sigma) in enumerate(zip(planes, pilots, sigmas, strict=True)):
        share = _share(pilot, sigma)
        for start, factor in zip(starts, _FACTORS, strict=True):
            start[channel] = pilot + np.minimum(factor * share, 1) * (noisy - pilot)
    return starts


def _share(pilot: Images, sigma: float | Images) -> Images:
    detail = pilot - ndimage.gaussian_filter(pilot, 2, mode="wrap")
    contrast = np.sqrt(ndimage.gaussian_filter(np.square(detail, out=detail), 4, mode="wrap"))
    texture = ((contrast / sigma - _FLAT) / (_TEXTURED - _FLAT)).clip(0, 1)
    return np.maximum(_TEXTURE_SHARE * (25 / sigma) ** 0.5 * texture, _FLAT_DETAIL / sigma)
