"""Half-quadratic splitting between the noisy image and a mixture of Gaussians on its patches."""

import os
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from baselines.denoisers.checks import grey_image, is_noiseless, mirrored_to
from baselines.denoisers.patch_mixture.wiener import PatchFilter
from baselines.densities.mixtures.models import MixtureOfGaussians
from baselines.densities.patches import side_of

#: The mixture of the reference run, which `make reference` copies here.
SHIPPED_MIXTURE = Path(__file__).with_name("mixture.npz")

#: The weight β of the patches in each round, times σ². Without the last two, it has not settled.
BETAS = (1, 4, 8, 16, 32, 64, 128)

# Patches are filtered this many at a time, so memory does not grow with their number.
_STRIP_PATCHES = 16384


def epll(
    noisy: ArrayLike,
    sigma: float,
    mixture: MixtureOfGaussians | str | os.PathLike[str] = SHIPPED_MIXTURE,
) -> NDArray[np.float64]:
    """Denoise with EPLL.

    Each round filters every patch of the estimate as if it held noise of variance 1/β, averages
    the overlapping results, and mixes that with the noisy image in the ratio β : 1/σ².

    Parameters
    ----------
    noisy : (H, W) array
        Grey levels 0-255.
    sigma : float
        The standard deviation of the noise, in grey levels.
    mixture : MixtureOfGaussians or path
        A model of the points of `baselines.densities.patches`, on grey levels over 256. The
        default has 200 Gaussians on 8×8 patches of BSDS300's training photographs.

    Returns
    -------
    (H, W) float64 array
    """
    image = grey_image(noisy)
    if is_noiseless(sigma):
        return image
    if not isinstance(mixture, MixtureOfGaussians):
        mixture = MixtureOfGaussians.load(mixture)
    estimate = observed = mirrored_to(image, side_of(mixture.whitening.dimension))
    with threadpool_limits(1):
        for beta in BETAS:
            patch_filter = PatchFilter(mixture, float(sigma) ** 2 / beta)
            estimate = (observed + beta * _averaged(estimate, patch_filter)) / (1 + beta)
    return estimate[: image.shape[0], : image.shape[1]]


def _averaged(image: NDArray[np.float64], patch_filter: PatchFilter) -> NDArray[np.float64]:
    """Return each pixel's mean over the filtered patches that hold it."""
    side = patch_filter.side
    windows = sliding_window_view(image.astype(np.float32), (side, side))
    height, width = windows.shape[:2]
    total, rows = np.zeros(image.shape, np.float32), max(_STRIP_PATCHES // width, 1)
    for top in range(0, height, rows):
        patches = windows[top : top + rows].reshape(-1, side * side)
        planes = patch_filter(patches).reshape(-1, width, side, side)
        for i, j in np.ndindex(side, side):
            total[top + i : top + i + len(planes), j : j + width] += planes[:, :, i, j]
    overlaps = (np.convolve(np.ones(length), np.ones(side)) for length in (height, width))
    return total / np.outer(*overlaps)
