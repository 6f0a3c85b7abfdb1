"""How noise that is nearly white depends on the brightness."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mrf.levels import Levels
from mrf.noise.floor import median_power
from mrf.noise.patches import Floats, radii, unclipped_below, waves_of
from mrf.noise.varying import Curve, PoissonGaussian, Varying

SIDE = 8
_COARSE, _FINE = (radii(SIDE) > 0) & (radii(SIDE) < 4), radii(SIDE) >= 5
_FINEST = radii(SIDE) >= 7.5
# Fine detail that has so much more power than the finest is the picture's.
_FALLING = 1.45
# The bands of brightness, as quantiles. Bright things may be few, as in a microscope.
_EDGES = (0.06, 0.15, 0.27, 0.4, 0.53, 0.66, 0.77, 0.86, 0.92, 0.96, 0.985)
_FEWEST_PATCHES = 60
# In a band that shows noise and not texture, the flattest patches' coarse detail has at most this
# multiple of the power of their fine detail.
_FLAT = 1.6
# To be worth more than one σ, a line must span the first ratio in flat bands or the second in any.
_FLAT_SPAN, _ANY_SPAN, _CURVE_SPAN = 1.5, 2.8, 2.2
# A fit may miss a band's variance by this share, beside what chance explains.
_MISFIT = 0.12
# Counts of a third of a photon have this kurtosis.
_KURTOSIS = 6


class _Bands(NamedTuple):
    brightness: Floats
    variance: Floats
    #: The standard error of the variance's logarithm.
    error: Floats
    flat: Floats


def varying_level(patches: Floats, levels: Levels) -> Varying | None:
    """Return the simplest model for (count, channels, 8, 8) patches, or None if one σ will do."""
    planes = patches.reshape(-1, 1, SIDE, SIDE)
    bands, least = _measure(unclipped_below(planes, levels)), float(planes.min(initial=np.inf))
    if line := _line(bands, levels, least):
        return line
    # A pile of pixels at the bottom may be counts of no photon. Then a gap lies above it.
    if least <= levels.low and (line := _line(_measure(planes), levels, least)):
        in_gap = (planes > least) & (planes < least + line.gain / 2)
        if in_gap.mean() < 0.01 and not line.spills_below(levels.low):
            return line
    return _curve(bands)


def _measure(patches: Floats) -> _Bands:
    """Patches are chosen by their coarse detail and measured by their fine, which adds no bias."""
    coefficients, brightness = waves_of(patches)
    waves, rows = coefficients[:, 0], []
    roughness = np.square(waves[:, _COARSE]).mean(axis=1)
    cuts, last = [0], len(patches) - _FEWEST_PATCHES
    for cut in (len(patches) * np.array(_EDGES)).astype(int):
        cuts += [cut] * bool(cuts[-1] + _FEWEST_PATCHES <= cut <= last)
    for band in np.split(np.argsort(brightness, kind="stable"), cuts[1:]) if last >= 0 else ():
        flattest = band[np.argsort(roughness[band], kind="stable")[: max(len(band) // 4, 30)]]
        variance = median_power(waves[flattest][:, _FINE])
        falls = variance > _FALLING * median_power(waves[flattest][:, _FINEST])
        if variance and not falls and not _is_dotted(patches[flattest].reshape(len(flattest), -1)):
            # Had the band only noise, its flattest patches would have this share of its power.
            half, share = _COARSE.sum() / 2, len(flattest) / len(band) / 2
            expected = special.gammaincinv(half, share) / half
            flat = np.median(roughness[flattest]) < _FLAT * expected * variance
            error = np.sqrt(8 / (len(flattest) * _FINE.sum()))
            rows.append((np.median(brightness[flattest]), variance, error, flat))
    return _Bands(*np.reshape(rows, (-1, 4)).T)


def _is_dotted(values: Floats) -> bool:
    """Dots are as white as noise, and a patch is the brighter the more it has."""
    squares = np.square(values - values.mean(axis=1, keepdims=True))
    squares /= squares.mean(axis=1, keepdims=True)
    return bool(np.median(np.square(squares).mean(axis=1)) > _KURTOSIS)


def _line(bands: _Bands, levels: Levels, least: float) -> PoissonGaussian | None:
    """Fit relative errors. Texture only ever adds, so bands that lie far above are let go."""
    design = np.column_stack(
        [(bands.brightness - least) / levels.span, np.ones_like(bands.variance)]
    )
    allowed, kept = _MISFIT + 2 * bands.error, np.ones(len(design), bool)
    while kept.sum() >= max(4, 0.7 * len(kept)):
        weights = kept / (bands.variance * allowed)
        terms = np.linalg.lstsq(design * weights[:, None], bands.variance * weights)[0]
        fitted = design @ terms
        excess = np.where(kept, (bands.variance - fitted) / bands.variance / allowed, 0)
        if np.abs(excess).max() <= 1:
            gain, floor = terms[0] / levels.span, terms[1]
            if gain <= 0 or not _varies(bands.variance[kept], bands.flat[kept] > 0):
                return None
            # Only the brightness at which the variance would vanish can be told, and not its parts.
            zero = least - floor / gain
            base = least if levels.measured else levels.black
            return PoissonGaussian(gain, np.sqrt(gain * max(base - zero, 0)), max(base, zero))
        kept[excess.argmax()] = False
    return None


def _varies(variance: Floats, flat: NDArray[np.bool_]) -> bool:
    """Texture can raise a variance somewhat, so a small rise must show in flat bands."""
    in_flat = flat.sum() > 3 and np.sort(variance[flat])[-2] > _FLAT_SPAN * variance[flat].min()
    return bool(in_flat or variance.max() > _ANY_SPAN * variance.min())


def _curve(bands: _Bands) -> Curve | None:
    """Return the curve through the flat bands, if it rises or falls far and has no dip."""
    flat = bands.flat > 0
    brightness, variance = bands.brightness[flat], bands.variance[flat]
    if flat.sum() < max(5, 0.6 * len(flat)) or not (np.diff(brightness) > 0).all():
        return None
    hull = np.minimum(np.maximum.accumulate(variance), np.maximum.accumulate(variance[::-1])[::-1])
    second_most = np.sort(variance)[-2]
    if second_most < _CURVE_SPAN * variance.min() or (hull > 1.4 * variance).any():
        return None
    return Curve(brightness, np.sqrt(variance))
