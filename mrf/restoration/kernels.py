"""Blur kernels as people have them: centred, freed of their background, and scaled to sum to 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage, special

from mrf.arguments import as_array
from mrf.errors import InputError

MAX_KERNEL_SIZE = 255

# A smaller kernel has no room for a background around it: as a line, and in two dimensions.
_SMALLEST_WITH_BACKGROUND = {1: 9, 2: 5}
# Taps below this share of the peak do not count towards a kernel's extent.
_FAINT = 0.01

Taps = NDArray[np.float64]


def read_kernel(kernel: ArrayLike) -> Taps:
    """Return the blur that an array shows, for `scipy.signal.convolve(clean, kernel, "same")`.

    A flat background is removed, a dark kernel on a bright one is inverted, and a kernel whose
    origin is in the corner, or at n // 2 of an even side, is centred.

    Examples
    --------
    >>> read_kernel([[2, 1, 0, 0, 1]]).tolist()
    [[0.0, 0.25, 0.5, 0.25, 0.0]]
    """
    taps = np.ma.filled(as_array("the kernel", kernel, "buif").astype(float), 0)
    if taps.ndim == 3 and taps.shape[2] == 3 and (taps == taps[..., :1]).all():
        taps = taps[..., 0]
    if taps.ndim != 2 or taps.size == 0:
        raise InputError(f"the kernel must be 2-D, not of shape {taps.shape}")
    if not np.isfinite(taps).all():
        raise InputError("the kernel has NaN or infinite values")
    if (origin := _corner_origin(taps)) is not None:
        taps = np.roll(taps, (np.array(taps.shape) - 1) // 2 - origin, (0, 1))
    taps = _without_background(taps)
    if taps.sum() <= 1e-6 * np.abs(taps).sum():
        raise InputError("the kernel is not a blur, which has a positive sum")
    taps = np.pad(taps, [(0, _centred_late(taps, axis)) for axis in (0, 1)])
    _refuse_ambiguity(taps)
    if max(taps.shape) > MAX_KERNEL_SIZE:
        taps = _without_margins(taps)
    if max(taps.shape) > MAX_KERNEL_SIZE:
        raise InputError(f"the kernel must be at most {MAX_KERNEL_SIZE} a side, not {taps.shape}")
    return taps / taps.sum()


def _spread(weights: Taps) -> float:
    """Return the second moment about the array's middle."""
    rows, columns = (np.arange(side) - (side - 1) / 2 for side in weights.shape)
    return float((weights * np.add.outer(rows**2, columns**2)).sum())


def _corner_origin(taps: Taps) -> NDArray[np.intp] | None:
    """Return the origin of a kernel that wraps around the corners, as one made for an FFT does."""
    heights = taps - taps.min()
    peak = heights.max()
    if peak == 0 or np.median(heights) > 0.6 * peak:
        return None
    body = np.where(heights > np.median(heights) + 0.05 * peak, heights, 0)
    place = np.array(np.unravel_index(taps.argmax(), taps.shape))
    in_corner = ((place == 0) | (place == np.array(taps.shape) - 1)).all()
    origin = place if in_corner else np.zeros(2, np.intp)
    # Symmetry about the corner gives away even a kernel that fills its array.
    at_first = np.roll(heights, -origin, (0, 1))
    mirrored = np.roll(at_first[::-1, ::-1], 1, (0, 1))
    if in_corner and (heights == peak).sum() == 1 and abs(at_first - mirrored).max() < 1e-6 * peak:
        return origin if max(taps.shape) > 2 else None
    profiles = [profile for profile in (body.sum(axis=0), body.sum(axis=1)) if len(profile) > 3]
    wraps = any(min(p[0], p[-1]) > 2 * p[len(p) // 2] and (p[1] or p[-2]) for p in profiles)
    compact = np.median(heights) < 0.25 * peak
    return (
        origin if wraps and compact and _spread(np.fft.fftshift(body)) < _spread(body) / 3 else None
    )


def _rim_noise(taps: Taps) -> float:
    """Return the σ of a measured kernel's noise, which unlike a tail or a ring has no symmetry."""
    if min(taps.shape) == 1:
        return 0.0
    edges = taps[0], taps[-1, ::-1], taps[:, 0], taps[::-1, -1]
    ripples = np.concatenate([np.diff(edge, 3) for edge in edges]) / np.sqrt(20)
    mismatch = np.concatenate([edges[0] - edges[1], edges[2] - edges[3]]) / np.sqrt(2)
    return min(np.median(np.abs(part)) for part in (ripples, mismatch)) / special.ndtri(0.75)


def _without_background(taps: Taps) -> Taps:
    """Subtract the level of a flat rim. One that still falls outwards is the kernel's own tail."""
    sides = [side for side in taps.shape if side > 1]
    if not sides or min(sides) < _SMALLEST_WITH_BACKGROUND[len(sides)]:
        return taps
    insets = [np.minimum(np.arange(side), np.arange(side)[::-1]) for side in sides]
    depth = np.min(np.meshgrid(*insets, indexing="ij"), axis=0).reshape(taps.shape)
    rim = depth < (1 if len(sides) == 2 else 2)
    level, noise = float(np.median(taps[rim])), _rim_noise(taps)
    inverted = level - taps[~rim].min() > 3 * (taps.max() - level)
    heights = level - taps if inverted else taps - level
    contrast = heights[~rim].max()
    # The short rim of a line is nearly flat even in a wide bell.
    slack = (0.1 if len(sides) == 2 else 0.01) * min(abs(level), contrast)
    flat = np.quantile(np.abs(heights[rim]), 0.85) <= slack + 3 * noise
    wide = abs(np.median(heights[depth == 1])) <= 0.15 * contrast
    if not (flat and contrast > 8 * noise and (wide or (inverted and len(sides) == 2))):
        return taps
    if not inverted and (abs(level) + noise) * taps.size <= _FAINT * heights.sum():
        return taps
    # Summed over the whole array, the background's noise could outweigh the kernel.
    body = ndimage.binary_propagation(heights > 5 * noise, np.ones((3, 3)), heights > 2 * noise)
    body = ndimage.binary_dilation(body)
    if not body.all():
        heights -= heights[~body].mean()
    return np.where(body, heights, 0)


def _centred_late(taps: Taps, axis: int) -> int:
    """Return 1 if an even side is centred at n // 2, one later than `scipy.signal` takes it."""
    side = taps.shape[axis]
    if side % 2 or side < 4:
        return 0
    lines = np.moveaxis(taps, axis, 0)
    lag = np.arange(side) @ lines.sum(axis=1) / lines.sum() - side // 2
    peaks = lines.max(axis=1)
    peaks_there = peaks.argmax() == side // 2 and peaks[side // 2 - 1] < 0.9 * peaks.max()
    return int(abs(lag) < 0.25 or peaks_there)


def _refuse_ambiguity(taps: Taps) -> None:
    middle = (np.array(taps.shape) - 1) // 2
    corners = taps[np.ix_([0, -1], [0, -1])]
    if min(taps.shape) > 2 and corners.min() - taps[*middle] > np.ptp(taps) / 2:
        raise InputError(
            "the kernel is bright in its corners and dark at its centre, so it may be inverted or "
            "wrapped around: give it centred, and bright on a black background"
        )
    places = np.argwhere(taps > _FAINT * taps.max())
    if (np.maximum(places.min(axis=0) - middle, middle - places.max(axis=0)) > 1).any():
        raise InputError(
            "the kernel lies wholly to one side of its array's centre, which would shift the "
            "image: crop or pad it so that its origin is the centre"
        )


def _without_margins(taps: Taps) -> Taps:
    """Crop what is all but zero, by as much on each side."""
    places = np.argwhere(np.abs(taps) > 1e-9 * taps.max())
    rows, columns = np.minimum(places.min(axis=0), np.array(taps.shape) - 1 - places.max(axis=0))
    return taps[rows : taps.shape[0] - rows, columns : taps.shape[1] - columns]
