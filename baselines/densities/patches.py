"""Patches as points: the protocol of Uria, Murray and Larochelle (2013), and its inverse.

A patch of n pixels is its mean and n − 1 numbers: the other pixels less that mean, without the
last, which they determine. The models are densities of those n − 1 numbers.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from baselines.densities.base import Array
from mrf.errors import InputError


class Patches(NamedTuple):
    """(N, side² − 1) `points`, and the (N,) `means` that were taken from them."""

    points: Array
    means: Array


def cut_patches(
    images: Sequence[Array], side: int, count: int, rng: np.random.Generator
) -> Patches:
    """Cut `count` patches at random places that hold no NaN, as float32.

    Patch i is from image i mod len(images), so that any run of rows treats the images alike.
    """
    points = np.empty((count, side * side - 1), np.float32)
    means = np.empty(count, np.float32)
    for index, image in enumerate(images[:count]):
        rows = slice(index, None, len(images))
        usable = _usable_corners(image, side)
        corners = np.unravel_index(
            rng.choice(np.flatnonzero(usable), len(means[rows])), usable.shape
        )
        points[rows], means[rows] = to_points(sliding_window_view(image, (side, side))[corners])
    return Patches(points, means)


def to_points(patches: Array) -> Patches:
    """Split (N, side, side) patches into points and means."""
    pixels = patches.reshape(len(patches), -1)
    means = pixels.mean(axis=1)
    return Patches(pixels[:, :-1] - means[:, None], means)


def to_patches(points: Array) -> Array:
    """Return the (N, side, side) patches of zero mean that `points` stand for."""
    side = side_of(points.shape[1])
    return np.column_stack([points, -points.sum(axis=1)]).reshape(-1, side, side)


def log_jacobian(side: int) -> float:
    """Return log p(pixels) − log p(point, mean)."""
    return -math.log(side * side)


def side_of(dimension: int) -> int:
    """Return the side of the patches whose points have this dimension."""
    side = math.isqrt(dimension + 1)
    if side * side != dimension + 1:
        raise InputError(
            f"points of {dimension} dimensions are not square patches without their last pixel"
        )
    return side


def _usable_corners(image: Array, side: int) -> NDArray[np.bool_]:
    if min(image.shape) >= side:
        usable = ~np.isnan(image)
        for _ in range(2):
            usable = sliding_window_view(usable, side, axis=0).all(axis=-1).T.copy()
        if usable.any():
            return usable
    raise InputError(
        f"an image of {image.shape[1]}×{image.shape[0]} pixels has no room for an unsaturated "
        f"patch of {side}×{side}"
    )
