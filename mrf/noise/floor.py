"""How much of the fine detail in the flattest patches is white Gaussian noise."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special

# The estimate rests on the flattest patches: at least and at most this share, or this number.
_NARROWEST_CHOICE = (0.01, 100)
_WIDEST_CHOICE = (0.1, 1500)
# The power of a flat patch's coarse detail is below this multiple of the noise's.
_FLAT = 1.3
# Shares of texture in the finest detail: up to the first it is simply subtracted, and from the
# second on the floor is out of sight. Between them the estimate fades to 0.
_TEXTURE_SHARES = (0.4, 0.7)
# Under a pattern that leaves noise less than this share of the fine detail, no prior removes any.
_LEAST_NOISE = 0.15

Floats = NDArray[np.float64]


def noise_floor(patches: Floats, overlap: float, blurred: bool) -> float:
    """Return σ² for (count, H, W) patches, of which `overlap` share each pixel.

    Patches are chosen by their coarse detail and measured by their fine detail. White noise is
    independent across the cosine transform, so that choice adds no bias. A `blurred` image has
    little fine detail of its own, so none is subtracted.
    """
    count, height, width = patches.shape
    waves = fft.dctn(patches, axes=(1, 2), norm="ortho").reshape(count, -1)
    frequencies = np.hypot(*np.mgrid[:height, :width]).ravel()
    order = np.argsort(frequencies, kind="stable")[1:]
    coarse, fine = np.split(order, [order.size * 3 // 8])
    roughness = np.square(waves[:, coarse]).sum(axis=1) / max(coarse.size, 1)
    ranking = np.argsort(roughness, kind="stable")
    fewest, most = (max(int(share * count), n) for share, n in (_NARROWEST_CHOICE, _WIDEST_CHOICE))
    flat = np.count_nonzero(roughness < _FLAT * median_power(waves[ranking[:fewest]][:, fine]))
    # Without flat patches, it takes many to tell the texture's spectrum from the noise's.
    chosen = ranking[: min(flat, most) if flat >= fewest else most]

    detail = waves[chosen][:, fine]
    # Overlapping patches count for less, though scattered ones cover more than their share.
    independent = min(2 * len(chosen) / overlap + 1, len(chosen))
    if blurred:
        return min(median_power(detail), _quietest_directions(detail, independent))
    variance = min(
        _spectral_floor(detail, frequencies[fine], independent),
        np.inf if flat >= fewest else _floor_of_contrast(detail, roughness[chosen]),
        _quietest_directions(detail, independent),
        _quietest_patches(detail),
    )
    # Noise spreads over all frequencies, but each patch of a grating holds only a few.
    typical = np.median(np.square(detail)) / special.ndtri(0.75) ** 2
    if typical < 0.6 * variance or two_valued(patches[chosen]):
        return 0.0
    return variance if variance > _LEAST_NOISE * np.median(np.square(detail).mean(axis=1)) else 0.0


def two_valued(patches: Floats) -> bool:
    """Return whether patches hold a pattern of two values, which may be as white as noise.

    Kurtosis - skewness² - 1 is 2 for a Gaussian, 0.8 for uniform noise, and 0 for two values.
    """
    size = patches[0].size
    if size < 9:
        return False
    values = patches.reshape(-1, size) - patches.mean(axis=(1, 2))[:, None]
    scores = values / values.std(axis=1, keepdims=True)
    squares = np.square(scores)
    excess = np.square(squares).mean(axis=1) - (squares * scores).mean(axis=1) ** 2 - 1
    # A few pixels show less of it.
    return bool(np.median(excess) < 0.75 * (1 - 5 / size))


def median_power(waves: Floats) -> float:
    """Return the variance of (patches, n) values, by a median that resists stray texture."""
    # The divisor is Wilson and Hilferty's median of χ²(n) / n.
    return float(np.median(np.square(waves).mean(axis=1)) / (1 - 2 / (9 * waves.shape[1])) ** 3)


def _quietest_patches(detail: Floats) -> float:
    """Return the patches' power, or that of their quietest twentieth if noise would vary less."""
    half, power = detail.shape[1] / 2, median_power(detail)
    least = (
        np.quantile(np.square(detail).mean(axis=1), 0.05) * half / special.gammaincinv(half, 0.05)
    )
    return float(least) if least < power / 3 else power


def _spectral_floor(detail: Floats, frequencies: Floats, independent: float) -> float:
    """Return the level that the spectrum falls towards: noise is flat, and texture falls on."""
    size = frequencies.size
    if size < 5:
        return median_power(detail)
    bands = np.split(np.arange(size), [size * 2 // 5, size * 3 // 4])
    low, middle, high = (median_power(detail[:, band]) for band in bands)
    error = np.sqrt(2 / independent * (1 / bands[0].size + 1 / bands[2].size))
    if low <= high * (1 + 2 * error):
        return median_power(detail)
    # Fit floor + a / frequency^exponent to the three bands. In doubt, the tail is the longer one.
    exponents = np.linspace(2, 12, 41)[:, None]
    tails = np.array([(frequencies[band] ** -exponents).mean(axis=1) for band in bands])
    steps = (tails[1] - tails[2]) / (tails[0] - tails[2])
    best = np.abs(steps - (middle * (1 + error) - high) / (low - high)).argmin()
    texture = (low - high * (1 + error / 2)) * tails[2, best] / (tails[0, best] - tails[2, best])
    return _without_texture(high, texture)


def _floor_of_contrast(detail: Floats, roughness: Floats) -> float:
    """Return the power that patches without coarse detail would have, from ones sorted by it.

    Texture's fine detail grows with its coarse detail, and noise is the same everywhere.
    """
    finest, split = detail[:, detail.shape[1] // 2 :], len(detail) // 5
    if split < 10:
        return np.inf
    calm, busy = median_power(finest[:split]), median_power(finest[split:])
    least, more = np.median(roughness[:split]), np.median(roughness[split:])
    # Fine detail that keeps pace with the coarse is noise whose level varies.
    if busy <= 1.2 * calm or busy - calm >= 0.3 * (more - least):
        return np.inf
    # Noise adds as much to the coarse detail as to the fine.
    slope = (busy - calm) / (more - least)
    return _without_texture(busy, slope * max(more - busy, 0) / (1 - slope))


def _without_texture(power: float, texture: float) -> float:
    if power <= 0:
        return 0.0
    trusted, hopeless = _TEXTURE_SHARES
    return power * float(np.interp(texture / power, [0, trusted, hopeless], [1, 1 - trusted, 0]))


def _quietest_directions(detail: Floats, independent: float) -> float:
    """Return σ² from the principal components if a regular pattern fills some, and else inf."""
    count, size = detail.shape
    if count < 2 * size:
        return np.inf
    powers = np.linalg.eigvalsh(detail.T @ detail / count)
    quartile = max(float(np.quantile(powers, 0.25)), 0.0)
    # Chance alone spreads the components' powers by about this much.
    spread = np.sqrt(size / min(count, 4 * independent))
    return (
        quartile * (1 + spread / 2)
        if quartile * (1 + 2 * spread) < median_power(detail)
        else np.inf
    )
