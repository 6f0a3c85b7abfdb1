"""scikit-image's inpainting and deblurring, on grey levels 0-255."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal
from skimage import restoration

MARGIN = 16
REFINEMENTS = 10


def biharmonic(image: NDArray[Any], mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Fill the pixels where `mask` is true."""
    return 255 * restoration.inpaint_biharmonic(image / 255, mask)


def wiener(image: NDArray[Any], kernel: NDArray[Any]) -> NDArray[np.float64]:
    """Deblur with the unsupervised Wiener filter.

    The filter takes the image to be periodic, and rings badly where it is not. So the image gets a
    margin that fades to its mean, and that is then refined until it is a plausible blur too.
    """
    inside = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
    padded = np.pad(image - image.mean(), MARGIN, mode="edge")
    fades = (signal.windows.tukey(side, 2 * MARGIN / side) for side in padded.shape)
    periodic = padded * np.outer(*fades) + image.mean()
    for _ in range(REFINEMENTS):
        sharp = restoration.wiener(periodic, kernel, balance=0.01, clip=False)
        periodic = ndimage.convolve(sharp, kernel, mode="wrap")
        periodic[inside] = image
    estimate, _ = restoration.unsupervised_wiener(periodic / 255, kernel, clip=False, rng=0)
    return 255 * estimate[inside]
