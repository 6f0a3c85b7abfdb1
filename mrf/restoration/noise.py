"""Estimating the noise level from the noisy image alone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from mrf.levels import Levels, find_levels
from mrf.restoration.inputs import Pixels, check_fit, distinct_channels, missing_pixels, read_pixels

_MOST_PATCHES = 60_000
_PATCH_SIDE = 8
# The estimate rests on this share of the patches, or on this many if that is more.
_FLAT_SHARE = 0.1
_FEWEST_PATCHES = 500


def _patches(planes: NDArray[np.float32], missing: NDArray[np.bool_] | None) -> NDArray[np.float64]:
    """Return evenly spread patches without missing pixels, as large as gives enough."""
    for side in range(_PATCH_SIDE, 1, -1):
        shape = min(side, planes.shape[1]), min(side, planes.shape[2])
        windows = sliding_window_view(planes, shape, axis=(1, 2))
        total = int(np.prod(windows.shape[:3]))
        chosen = np.linspace(0, total - 1, min(total, _MOST_PATCHES)).astype(int)
        index = np.unravel_index(chosen, windows.shape[:3])
        patches = windows[index].astype(float)
        if missing is not None:
            patches = patches[~sliding_window_view(missing, shape)[index[1:]].any(axis=(1, 2))]
        if len(patches) >= min(_FEWEST_PATCHES, total / 2):
            break
    return patches


def _noisy_throughout(patches: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return which patches have no constant line, as frames, padding and drawings do."""
    noisy = np.ptp(patches, axis=(1, 2)) > 0
    for axis in (1, 2):
        if patches.shape[axis] == _PATCH_SIDE:
            noisy &= np.ptp(patches, axis=axis).all(axis=1)
    return noisy


def _cosines(length: int) -> NDArray[np.float64]:
    waves = np.cos(np.pi * np.outer(np.arange(length), np.arange(length) + 0.5) / length)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)


def _noise_floor(patches: NDArray[np.float64]) -> float:
    """Return σ from the fine detail of the patches that have the least coarse detail.

    White noise is independent across the cosine transform, so that choice adds no bias.
    """
    _, height, width = patches.shape
    powers = (_cosines(height) @ patches @ _cosines(width).T).reshape(len(patches), -1) ** 2
    order = np.argsort(np.add.outer(np.arange(height), np.arange(width)), axis=None, kind="stable")
    coarse, fine = np.split(order[1:], [(order.size - 1) * 9 // 16])
    count = max(int(_FLAT_SHARE * len(patches)), _FEWEST_PATCHES)
    flattest = np.argsort(powers[:, coarse].sum(axis=1), kind="stable")[:count]
    # The median resists stray texture. The divisor is Wilson and Hilferty's median of χ²(n) / n.
    median = np.median(powers[flattest][:, fine].mean(axis=1))
    return float(np.sqrt(median / (1 - 2 / (9 * fine.size)) ** 3))


def _clipped_std(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the std of a clipped standard normal, given how far its mean is from the end."""
    z = np.linspace(-6, 6, 601)
    weights = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    ends = np.linspace(-1, 5, 61)
    gaps = np.maximum(ends[:, None] - z, 0)
    return np.interp(distances, gaps @ weights, np.sqrt(gaps**2 @ weights - (gaps @ weights) ** 2))


def noise_level(pixels: Pixels, levels: Levels) -> float:
    """Return the σ of white noise, in the image's own units."""
    planes = levels.to_grey(np.nan_to_num(distinct_channels(pixels)))
    return _grey_noise(planes, missing_pixels(pixels)) * levels.scale()


def _grey_noise(planes: NDArray[np.float32], missing: NDArray[np.bool_] | None) -> float:
    """Return the σ of white noise in (channels, H, W) grey levels 0-255."""
    patches = _patches(planes, missing)
    noisy = _noisy_throughout(patches)
    if noisy.sum() <= _FLAT_SHARE * len(patches):
        return 0.0
    patches = patches[noisy]
    # Near an end of the range at which the image was clipped, noise shrinks and so looks flat.
    levels = patches.mean(axis=(1, 2))
    ends = [end for end, extreme in [(0, patches.min()), (255, patches.max())] if extreme == end]
    if not ends:
        return _noise_floor(patches)
    distances = np.abs(levels - np.array(ends)[:, None])
    clearance = distances.min(axis=0)
    clearest = np.quantile(clearance, 0.75)
    sigma = _noise_floor(patches[clearance >= clearest])
    if sigma == 0:
        return 0.0
    shrinkage = _clipped_std(distances / sigma).prod(axis=0)
    return _noise_floor(
        (patches / shrinkage[:, None, None])[clearance >= min(1.5 * sigma, clearest)]
    )


def estimate_sigma(image: ArrayLike, data_range: float | None = None) -> float:
    """Estimate the standard deviation of white Gaussian noise, in the image's own units.

    The arguments are those of `mrf.posterior`.

    Examples
    --------
    >>> noisy = np.random.default_rng(0).normal(0.5, 0.1, (100, 100))
    >>> round(estimate_sigma(noisy, data_range=1), 2)
    0.1
    """
    pixels = read_pixels(image)
    levels = find_levels([pixels], data_range)
    check_fit(pixels, levels)
    return noise_level(pixels, levels)
