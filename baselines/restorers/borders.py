"""Deblurring by Fourier transforms takes the image to be periodic, and rings where it is not."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from skimage import restoration

_LEAST_MARGIN = 16
_REFINEMENTS = 10
_BALANCE = 0.01


def as_if_periodic(
    deblur: Callable[[NDArray[Any]], NDArray[Any]],
    image: NDArray[Any],
    kernel: NDArray[Any],
    periodic: bool,
) -> NDArray[Any]:
    """Deblur a grey image, which first gets a margin if its blur does not wrap around.

    The margin fades to the image's mean, and is then refined until it is a plausible blur too.
    """
    if periodic:
        return deblur(image)
    margin = max(_LEAST_MARGIN, *kernel.shape)
    inside = np.s_[margin:-margin, margin:-margin]
    padded = np.pad(image - image.mean(), margin, mode="edge")
    fades = (signal.windows.tukey(side, 2 * margin / side) for side in padded.shape)
    extended = padded * np.outer(*fades) + image.mean()
    reach = [(side // 2, side // 2) for side in kernel.shape]
    for _ in range(_REFINEMENTS):
        sharp = restoration.wiener(extended, kernel, _BALANCE, clip=False)
        extended = signal.fftconvolve(np.pad(sharp, reach, "wrap"), kernel, "valid")
        extended[inside] = image
    return deblur(extended)[inside]
