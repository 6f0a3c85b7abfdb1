"""Superpixels: the orthonormal Haar transform of each 2×2 block, whose Jacobian is 1."""

import numpy as np

from baselines.densities.base import Array

#: Symmetric, and its own inverse. The first row gives the image at half the resolution.
_HAAR = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], np.float32) / 2
_CORNERS = [np.s_[..., row::2, column::2] for row in (0, 1) for column in (0, 1)]


def split(images: Array) -> Array:
    """Turn (..., H, W) images into (4, ..., H/2, W/2): the coarse images and three details."""
    return np.tensordot(_HAAR, [images[corner] for corner in _CORNERS], 1)


def merge(planes: Array) -> Array:
    """Undo `split`."""
    images = np.empty((*planes.shape[1:-2], 2 * planes.shape[-2], 2 * planes.shape[-1]))
    for corner, pixels in zip(_CORNERS, np.tensordot(_HAAR, planes, 1), strict=True):
        images[corner] = pixels
    return images


def trimmed(image: Array, levels: int) -> Array:
    """Drop the last rows and columns that keep an image from being split `levels` times."""
    height, width = (side >> levels << levels for side in image.shape)
    return image[:height, :width]
