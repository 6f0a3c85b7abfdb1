"""Hot pixels: single values that lie far above all their neighbours, as no lens could draw them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

# In standard deviations of the noise: how far a hot pixel lies above its brightest neighbour.
_LEAP = 6
# A star lends its nearest neighbours more than this share of its height above the background.
_SPILL = 0.06
# Spikes that are more common than this are the picture.
_MOST_SHARE = 0.005

_RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
_NEAREST = np.array([[0, 1], [1, 0], [0, -1], [-1, 0]])
_FURTHER = np.array([[r, c] for r in (-2, 0, 2) for c in (-2, 0, 2) if r or c])


def hot_pixels(planes: NDArray[Any], sigma: float) -> NDArray[np.bool_]:
    """Return which pixels of (channels, H, W) planes are hot in any channel."""
    hot = np.zeros(planes.shape[1:], bool)
    for plane in planes if min(hot.shape) > 4 else ():
        highest = ndimage.maximum_filter(plane, footprint=_RING, mode="mirror")
        places = np.argwhere(plane > highest + _LEAP * sigma)
        near, far = (_around(plane, places, offsets) for offsets in (_NEAREST, _FURTHER))
        ground = np.median(far, axis=1)
        height, spill = plane[*places.T] - ground, near.mean(axis=1) - ground
        # One spike's neighbours are too noisy to tell, but stars come with other stars.
        if places.size and np.median(spill / height) < _SPILL + sigma / np.linalg.norm(height):
            hot[*places[spill < _SPILL * height + 2 * sigma].T] = True
    return hot & (hot.mean() <= _MOST_SHARE)


def _around(
    plane: NDArray[Any], places: NDArray[np.intp], offsets: NDArray[np.intp]
) -> NDArray[Any]:
    """Return the (places, offsets) neighbours, mirrored at the border."""
    last = np.array(plane.shape) - 1
    index = last - np.abs(last - np.abs(places[:, None] + offsets))
    return plane[index[..., 0], index[..., 1]]
