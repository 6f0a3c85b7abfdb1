"""Estimating the noise level from the noisy image alone.

Too low an estimate only leaves some noise, but one above about √2 σ removes more of the image than
of the noise. So of two estimates, each of which is 0 unless what it measured looks like white
Gaussian noise, the second replaces the first where it is clearly lower.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy import fft, special

from mrf.levels import Levels, find_levels
from mrf.noise.floor import Floats, noise_floor, two_valued
from mrf.pixels import Pixels, check_fit, distinct_channels, missing_pixels, read_pixels

_MOST_PATCHES = 60_000
_PATCH_SIDE = 8
_BLOCK_SIDE = 3
# Patches shrink until this many have no missing pixel.
_ENOUGH_PATCHES = 500
# In fewer pixels than this, noise cannot be told from content.
_FEWEST_PIXELS = 32
# Noise that shows in a smaller share of the image is more likely a part of its content.
_LEAST_SHARE = 0.1
# Shares of pixels at the sensor's limits: up to the first they hardly matter, and beyond the second
# too little of the noise is left to measure.
_HARDLY_CLIPPED = 0.1
_MOSTLY_CLIPPED = 0.75
# A block belongs to the quietest population if its variance is below this multiple of their mean.
_BLOCK_CUT = 3.0
# Where fewer of the blocks are that quiet, a prior of photographs blunts more edges than it helps.
_LEAST_ROOM = 0.25
# Of brightness, each with as many patches.
_BANDS = 4
# By chance, an estimate of σ² may exceed its ceiling by this factor.
_CEILING_SLACK = 1.4


def estimate_sigma(image: ArrayLike, data_range: float | None = None) -> float:
    """Estimate the standard deviation of white Gaussian noise, in the image's own units.

    It is 0 where the image shows no such noise. The arguments are those of `mrf.posterior`.

    Examples
    --------
    >>> noisy = np.random.default_rng(0).normal(0.5, 0.1, (100, 100))
    >>> round(estimate_sigma(noisy), 2)
    0.1
    """
    pixels = read_pixels(image)
    levels = find_levels([pixels], data_range)
    check_fit(pixels, levels)
    return noise_level(pixels, levels)


def noise_level(pixels: Pixels, levels: Levels, blurred: bool = False) -> float:
    """Return the σ of white noise, in the image's own units.

    Deblurring amplifies any noise that is overlooked, so with `blurred` the estimate errs high.
    """
    planes, missing = distinct_channels(pixels), missing_pixels(pixels)
    if planes[0].size - (0 if missing is None else missing.sum()) < _FEWEST_PIXELS:
        return 0.0

    def sampled(side: int) -> tuple[Floats, NDArray[np.bool_], float]:
        raw, overlap = _patches(planes, missing, side)
        values = (raw.astype(float).clip(*levels.reach) - levels.black) / levels.scale()
        # The extremes count as clipped. If nothing clipped them, they are too few to matter.
        ends = values.min(initial=np.inf), values.max(initial=-np.inf)
        return values, (values == ends[0]) | (values == ends[1]), overlap

    patches, clipped, overlap = sampled(_PATCH_SIDE)
    patches, shares = _noisy_patches(patches, clipped)
    variance = _in_flat_patches(patches, shares, overlap, blurred) if len(patches) else 0.0
    in_gaps, room = _in_quiet_blocks(*sampled(_BLOCK_SIDE)[:2])
    if in_gaps and not 0 < 0.8 * variance < in_gaps:
        if room >= _LEAST_ROOM or (blurred and not variance):
            variance = in_gaps
        elif in_gaps < variance / 4 and not blurred:
            variance = 0.0
    if variance > _CEILING_SLACK * (ceiling := _from_steps(patches)):
        # Scattered dots are as white as noise. They raise the ceiling too, though far less.
        variance = 0.6 * ceiling
    if variance and len(patches) >= _BANDS * _ENOUGH_PATCHES:
        variance = _over_brightness(patches, overlap, variance)
    return float(np.sqrt(variance)) * levels.scale()


def _patches(
    planes: NDArray[Any], missing: NDArray[np.bool_] | None, largest: int
) -> tuple[NDArray[Any], float]:
    """Return evenly spread patches without missing pixels, and how many share a pixel."""
    for side in range(largest, 1, -1):
        shape = min(side, planes.shape[1]), min(side, planes.shape[2])
        windows = sliding_window_view(planes, shape, axis=(1, 2))
        total = int(np.prod(windows.shape[:3]))
        chosen = np.linspace(0, total - 1, min(total, _MOST_PATCHES)).astype(int)
        index = np.unravel_index(chosen, windows.shape[:3])
        patches = windows[index]
        if missing is not None:
            patches = patches[~sliding_window_view(missing, shape)[index[1:]].any(axis=(1, 2))]
        if len(patches) >= min(_ENOUGH_PATCHES, total / 2):
            break
    return patches, max(shape[0] * shape[1] * len(chosen) / total, 1)


def _clipped_variance(shares: ArrayLike) -> Floats:
    """Return the variance of a standard normal of which this share is clipped at one end."""
    shares = np.maximum(shares, 1e-12)
    z = special.ndtri(shares)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return z**2 * shares + 1 - shares + z * density - (z * shares + density) ** 2


def _clipped_in_clumps(clipped: NDArray[np.bool_], shares: Floats) -> NDArray[np.bool_]:
    """Return which patches have highlights or strokes, since noise clips scattered pixels."""
    if min(clipped.shape[1:]) < _PATCH_SIDE:
        return np.zeros(len(clipped), bool)
    changes = sum(np.diff(clipped, axis=axis).mean(axis=(1, 2)) for axis in (1, 2)) / 2
    return (shares > _HARDLY_CLIPPED) & (changes < 0.8 * 2 * shares * (1 - shares))


def _noisy_patches(patches: Floats, clipped: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the patches that may show noise, with clipping undone, and their clipped shares."""
    shares = clipped.mean(axis=(1, 2))
    usable = (shares <= _MOSTLY_CLIPPED) & (np.ptp(patches, axis=(1, 2)) > 0)
    usable &= ~_clipped_in_clumps(clipped, shares)
    # NumPy reduces a short axis far sooner when a long one follows it.
    stacked = np.ascontiguousarray(np.moveaxis(patches, 0, 2))
    for axis in (0, 1):
        # Frames, padding and drawings have constant lines, and noise does not.
        if stacked.shape[axis] == _PATCH_SIDE:
            usable &= np.ptp(stacked, axis=axis).all(axis=0)
    usable &= usable.sum() > _LEAST_SHARE * len(patches)
    patches, shares = patches[usable], shares[usable]
    means = patches.mean(axis=(1, 2), keepdims=True)
    return means + (patches - means) / np.sqrt(_clipped_variance(shares))[:, None, None], shares


def _in_flat_patches(patches: Floats, shares: Floats, overlap: float, blurred: bool) -> float:
    """Return σ² from the spectrum of the flattest patches, which suits photographs and textures."""
    variance = noise_floor(patches, overlap, blurred)
    # Clipping is only roughly undone, so patches without it are better unless they hold more.
    clear = shares <= _HARDLY_CLIPPED
    if _LEAST_SHARE < clear.mean() < 1:
        unclipped = noise_floor(patches[clear], overlap, blurred)
        return unclipped if 0 < unclipped < 1.4 * variance else variance
    return variance


def _from_steps(patches: Floats) -> float:
    """Return a ceiling on σ² from the median step between neighbours, which content only raises."""
    steps = np.abs(np.concatenate([np.diff(patches[::4], axis=axis).ravel() for axis in (1, 2)]))
    # Ties come from clipping and rounding.
    steps = steps[steps > 0]
    return float(np.median(steps) / special.ndtri(0.75)) ** 2 / 2 if steps.size else np.inf


def _over_brightness(patches: Floats, overlap: float, quietest: float) -> float:
    """Return `quietest`, or a σ² for the whole image if noise grows with brightness as counts do.

    The flattest patches are then only the darkest.
    """
    ranks = np.array_split(np.argsort(patches.mean(axis=(1, 2)), kind="stable"), _BANDS)
    bands = np.array([noise_floor(patches[band], overlap, blurred=False) for band in ranks])
    bands[0] = bands[0] or quietest
    steady = bands[0] < 2 * quietest and (bands[1:] > 0.9 * bands[:-1]).all()
    if not (steady and bands[-2] > 1.2 * bands[0] and bands[-1] > 1.5 * bands[0]):
        return quietest
    # Patches with more dots are brighter too.
    if bands[-1] > _CEILING_SLACK * _from_steps(patches[ranks[-1]]):
        return quietest
    return max(min(bands[-1], 1.5 * bands.mean()), quietest)


def _in_quiet_blocks(blocks: Floats, clipped: NDArray[np.bool_]) -> tuple[float, float]:
    """Return σ² from the quietest population of small blocks, and its share of those that vary.

    Such blocks fit between letters, lines and dots.
    """
    powers = np.square(fft.dctn(blocks, axes=(1, 2), norm="ortho"))
    varied = np.ptp(blocks, axis=(1, 2)) > 0
    if blocks.shape[1:] != (_BLOCK_SIDE, _BLOCK_SIDE) or varied.sum() < _ENOUGH_PATCHES:
        return 0.0, 0.0
    spreads = blocks.var(axis=(1, 2), ddof=1)
    variance = np.quantile(spreads[varied], 0.02)
    for _ in range(50):
        quiet = varied & (spreads <= _BLOCK_CUT * variance)
        variance = spreads[quiet].mean()
    # Choosing by the total power leaves white noise white, and shows content by its slopes.
    spectrum = powers[quiet].mean(axis=0)
    slopes, finest = max(spectrum[0, 1], spectrum[1, 0]), spectrum[1:, 1:].mean()
    ties = np.mean(blocks[quiet, 1, 1, None, None] == blocks[quiet]) * 9 / 8 - 1 / 8
    share = clipped[quiet].mean()
    white = slopes < 1.6 * finest and spectrum[2, 2] < 1.6 * spectrum.ravel()[1:].min()
    scarce = share > _MOSTLY_CLIPPED or ties > _MOSTLY_CLIPPED**2 or quiet.mean() < 0.02
    # If all blocks are alike, there are no gaps, and unclipped patches have told more.
    room = float(quiet.sum() / varied.sum())
    if (
        scarce
        or (room > 0.98 and share < _HARDLY_CLIPPED)
        or not white
        or two_valued(blocks[quiet])
    ):
        return 0.0, 0.0
    return float(finest / _clipped_variance(share)), room
