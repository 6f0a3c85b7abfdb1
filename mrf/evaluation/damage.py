"""The masks, kernels and resampling that degradations are made of."""

from typing import Any

import numpy as np
import scipy  # It loads its slow parts, such as scipy.signal, only on use.
from numpy.typing import NDArray
from scipy import ndimage

from mrf.errors import InputError

KERNEL_SIZE = 9
PATTERNS = ("RGGB", "BGGR", "GRBG", "GBRG")


def stroke_mask(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return curved strokes, three pixels wide, over about a tenth of the image."""
    count = max(1, shape[0] * shape[1] // 2000)
    turns = rng.normal(0, 0.08, (count, 70)).cumsum(axis=1)
    headings = rng.uniform(0, 2 * np.pi, (count, 1)) + turns
    mask = np.zeros(shape, bool)
    rows, columns = (
        (rng.uniform(0, side, (count, 1)) + steps.cumsum(axis=1)).astype(int) % side
        for side, steps in zip(shape, (np.sin(headings), np.cos(headings)), strict=True)
    )
    mask[rows, columns] = True
    return ndimage.binary_dilation(mask)


def gaussian_kernel() -> NDArray[np.float64]:
    """Return a Gaussian blur with a standard deviation of 1.6 pixels."""
    profile = scipy.signal.windows.gaussian(KERNEL_SIZE, 1.6)
    return np.outer(profile, profile) / profile.sum() ** 2


def motion_kernel() -> NDArray[np.float64]:
    """Return the blur of a camera that moves along an arc about 10 pixels long."""
    time = np.linspace(-1, 1, 200)
    path = (2.5 * time + 1.5 * time**2 - 0.5, 4 * time)
    taps = np.arange(KERNEL_SIZE)[:, None] - KERNEL_SIZE // 2
    rows, columns = (np.maximum(0, 1 - np.abs(taps - position)) for position in path)
    return rows @ columns.T / time.size


def correlating_kernel(correlation: float) -> NDArray[np.float64]:
    """Return the Gaussian kernel that gives white noise this correlation between neighbours.

    It keeps the noise's variance.
    """
    if not 0 < correlation <= 0.9:
        raise InputError(f"the correlation must be above 0 and at most 0.9, not {correlation}")

    def profile(width: float) -> NDArray[np.float64]:
        taps = scipy.signal.windows.gaussian(KERNEL_SIZE, width)
        return taps / np.linalg.norm(taps)

    width = scipy.optimize.brentq(lambda w: profile(w)[1:] @ profile(w)[:-1] - correlation, 0.01, 3)
    return np.outer(profile(width), profile(width))


def bayer_filter(shape: tuple[int, ...], pattern: str) -> NDArray[np.bool_]:
    """Return which of R, G and B each pixel sees, as (H, W, 3). `pattern` is the top left 2×2."""
    if pattern not in PATTERNS:
        raise InputError(f"the pattern must be one of {', '.join(PATTERNS)}, not {pattern!r}")
    cell = np.equal.outer(list(pattern), list("RGB")).reshape(2, 2, 3)
    return cell[np.arange(shape[0]) % 2][:, np.arange(shape[1]) % 2]


def shrinking_taps(factor: int) -> NDArray[np.float64]:
    """Return Keys's cubic, widened by `factor`, about the centre of a block of that side."""
    distance = np.abs(np.arange(-2 * factor, 3 * factor) - (factor - 1) / 2) / factor
    near, far = np.polyval([1.5, -2.5, 0, 1], distance), np.polyval([-0.5, 2.5, -4, 2], distance)
    return np.select([distance <= 1, distance < 2], [near, far]) / factor


def shrink(image: NDArray[Any], factor: int) -> NDArray[np.float64]:
    """Shrink with `shrinking_taps`, over a mirrored border.

    That is Matlab's `imresize`, with which the upscaling benchmarks were made. The image's sides
    must be multiples of `factor`.
    """
    taps = shrinking_taps(factor)
    for axis in 0, 1:
        origin = 2 * factor - taps.size // 2
        smooth = ndimage.correlate1d(image, taps, axis, float, "reflect", origin=origin)
        image = smooth.take(range(0, image.shape[axis], factor), axis)
    return image
