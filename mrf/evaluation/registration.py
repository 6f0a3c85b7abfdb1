"""Bringing two real captures of one scene into agreement, before one is scored on the other."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

_STEPS = (1.0, 0.25)


def best_shift(clean: NDArray[Any], estimate: NDArray[Any], reach: int) -> NDArray[np.float64]:
    """Return the shift of the estimate, to a quarter of a pixel, that brings it nearest `clean`.

    Whole pixels are tried up to `reach` each way. Errors within `reach` + 1 of the border are
    left out. Apply the result with `shifted`.
    """
    inner = np.s_[reach + 1 : -reach - 1, reach + 1 : -reach - 1]

    def error(shift: NDArray[np.float64]) -> float:
        return float(np.square(shifted(estimate, shift) - clean)[inner].mean())

    best = np.zeros(2)
    for step, count in zip(_STEPS, (reach, 3), strict=True):
        moves = product(range(-count, count + 1), repeat=2)
        best = min((best + step * np.array(move) for move in moves), key=error)
    return best


def shifted(image: NDArray[Any], shift: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move an image down and right, by linear interpolation."""
    return ndimage.shift(image, [*shift, 0][: image.ndim], float, order=1, mode="nearest")


def matched_in_gain(noisy: NDArray[Any], clean: NDArray[Any]) -> NDArray[np.float64]:
    """Return the clean image under the gain and offset that best predict the noisy one."""
    gain, offset = np.polyfit(clean.ravel().astype(float), noisy.ravel().astype(float), 1)
    return gain * clean + offset
