"""Choosing the simplest model that fits the noise of an image, or of a series."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median_low

import numpy as np
from numpy.typing import ArrayLike

from mrf.errors import InputError
from mrf.levels import Levels, find_levels
from mrf.noise import brightness_fit, correlation_fit
from mrf.noise.base import Noise
from mrf.noise.correlated import REACH, Correlated, with_white
from mrf.noise.correlation_fit import Band, fit_spectra, flattest_by_band, levels_off, smear
from mrf.noise.floor import two_valued
from mrf.noise.patches import Floats, clean_patches, radii, unclipped_below, waves_of
from mrf.noise.varying import Curve, PoissonGaussian, Varying
from mrf.noise.white import White
from mrf.noise.white_level import noise_level
from mrf.pixels import Pixels, check_fit, read_pixels

#: The noise of a series is measured in at most this many planes.
PLANES = 15
_SMALL_PATCHES, _LARGE_PATCHES = 15_000, 3000

# The flattest patches of Gaussian noise are about this uneven, and those of a camera this.
_GAUSSIAN, _EVEN = 0.13, 0.17
# To count as noise, detail must be fainter than this many grey levels, and more so if uneven.
_FAINT, _FALL = 22.0, 1.3
# Detail with heavier tails is texture. So is steeper detail, unless it is faint and even.
_KURTOSIS, _STEEPEST = 3.4, 12.0
# In grey levels: a fainter correlated noise is as likely the picture, and harms no one.
_LEAST_STRENGTH = 4.0
# Correlated noise replaces the independent kind if it is so many times as strong.
_STRONGER, _STRONGER_IF_COMPRESSED = 1.7, 1.1
# The finest detail of Gaussian noise is less patchy than this.
_PATCHY = 0.18
# Under a weaker correlation, coarse detail may exceed the fitted spectrum by this factor alone.
_PLATEAU = 1.2
# Smaller correlations, and smaller ratios of the channels' variances, are not worth a model.
_LEAST_CORRELATION, _CHANNEL_RATIO = 0.06, 1.4

# Compression and a camera's own denoising leave too little noise in the flattest patches, and make
# it uneven. The estimate grows with that unevenness, by up to this.
_MOST_INFLATION = 1.5
# What no spectrum shows of such noise: this share of it, up to this many grey levels.
_UNRESOLVED_SHARE, _MOST_UNRESOLVED = 0.55, 2.5
# The same of counts, for a detector's fixed pattern and drift, which one frame hardly shows.
_UNRESOLVED_OF_COUNTS = 0.18


def estimate(image: ArrayLike, data_range: float | None = None) -> Noise:
    """Return the model that `mrf.posterior` would find for an image.

    Examples
    --------
    >>> from skimage import data
    >>> counts = 3 * np.random.default_rng(0).poisson(data.camera() / 3)
    >>> round(estimate(counts).gain)
    3
    """
    return estimate_series([image], data_range)


def estimate_series(images: Sequence[ArrayLike], data_range: float | None = None) -> Noise:
    """Return one model for images of one dtype, such as the frames of one camera."""
    planes = [read_pixels(image) for image in images]
    if len(dtypes := {str(plane.dtype) for plane in planes}) > 1:
        raise InputError(f"the images must have one dtype, not {' and '.join(sorted(dtypes))}")
    levels = find_levels(planes, data_range)
    for plane in planes:
        check_fit(plane, levels)
    return estimate_shared(planes, len(planes), levels)


def estimate_shared(
    planes: Iterable[Pixels],
    count: int,
    levels: Levels,
    blurred: bool = False,
    opponent: bool = True,
) -> Noise:
    """Return one model for so many planes, which the task can sample under.

    Under a blur, no noise both correlates and varies. Only `opponent` channels can correlate.
    """
    sigmas, small, large = [], [], []
    for plane in planes:
        if plane.min() < plane.max():
            sigmas.append(noise_level(plane, levels, blurred))
            small.append(clean_patches(plane, levels, brightness_fit.SIDE, _SMALL_PATCHES // count))
            large.append(
                clean_patches(plane, levels, correlation_fit.SIDE, _LARGE_PATCHES // count)
            )
    if not sigmas:
        return White(0)
    sigma, fine = median_low(sigmas), _joined(small)
    coarse = unclipped_below(_joined(large), levels)
    level = brightness_fit.varying_level(fine, levels) or White(sigma)
    noise = _strongly_correlated(coarse, level, levels, blurred)
    if noise is None and (sigma or isinstance(level, Varying)):
        noise = _weakly_correlated(coarse, level, levels)
        noise = None if blurred and isinstance(level, Varying) else noise
    if noise is None and isinstance(level, PoissonGaussian):
        return _with_allowances(level, fine, coarse)
    if noise is None:
        return _by_channel(fine, sigma, levels) if isinstance(level, White) else level
    if opponent:
        return noise
    return replace(noise, covariances=noise.covariances.mean(axis=0)[None])


def _joined(patches: list[Floats]) -> Floats:
    """A series in colour may have some grey frames, which are then left out."""
    channels = max(each.shape[1] for each in patches)
    return np.concatenate([each for each in patches if each.shape[1] == channels])


def _is_noise(band: Band) -> bool:
    """Judge a band in grey levels."""
    # A lawn in a JPEG can be as even as noise. Compressed noise of that strength has no slope.
    lawn = band.patchiness > _PATCHY and band.strength > 1.5 * _FAINT and band.slope > 2
    even = band.unevenness < _GAUSSIAN and not lawn
    faint = band.strength * (band.unevenness / _EVEN) ** _FALL < _FAINT
    # Uneven noise comes from a camera, which gives colour. In grey it is more likely a surface.
    faint &= len(band.spectra) == 3 or band.unevenness < _EVEN
    on_a_slope = band.strength < _FAINT * 2 / 3 and band.unevenness < 1.4 * _EVEN
    return (even or faint) and band.kurtosis < _KURTOSIS and (band.slope < _STEEPEST or on_a_slope)


def _strongly_correlated(
    patches: Floats, level: White | Varying, levels: Levels, blurred: bool
) -> Correlated | None:
    """Return the noise of a camera or a JPEG, of which the finest detail shows little."""
    unit = levels.scale()
    bands = flattest_by_band(patches / unit)
    if not (noisy := [band for band in bands if _is_noise(band)]):
        return None
    places, own = np.transpose([(band.brightness, band.strength) for band in noisy])
    brightness, ceiling = np.transpose([(band.brightness, band.strength) for band in bands])
    # A band with texture takes after its neighbours, but cannot hold more noise than detail.
    strength = np.minimum(np.interp(brightness, places, own), ceiling)
    independent = np.sqrt(level.variance(unit * brightness)) / unit
    excess_strength = np.median(own / np.interp(places, brightness, independent + 1e-6))
    compressed = min(band.patchiness for band in noisy) > _PATCHY
    needed = _STRONGER_IF_COMPRESSED if compressed else _STRONGER
    if np.median(strength) < _LEAST_STRENGTH or excess_strength < needed:
        return None
    shapes = np.array([band.spectra / band.strength**2 for band in noisy])
    shape = np.exp(np.log(shapes).mean(axis=0))
    covariances, excess = fit_spectra(shape)
    white = _between_neighbours(covariances[0]) < _LEAST_CORRELATION
    white_on_texture = white or (excess > _PLATEAU and levels_off(shape[0]))
    if (white_on_texture and not compressed) or two_valued(patches[::8, 0]):
        return None
    inflation = np.clip(min(band.unevenness for band in noisy) / _GAUSSIAN, 1, _MOST_INFLATION)
    covariances = np.array([with_white(each) for each in covariances])
    variance = covariances[:, REACH, REACH].mean()
    sigmas = inflation * unit * strength * np.sqrt(variance)
    typical = float(np.sqrt(np.square(sigmas).mean()))
    varies = sigmas.max() > 1.25 * sigmas.min() and (np.diff(brightness) > 0).all() and not blurred
    return Correlated(
        Curve(unit * brightness, sigmas) if varies else White(typical),
        covariances / variance,
        compressed * min(_UNRESOLVED_SHARE * typical, _MOST_UNRESOLVED * unit),
        compressed,
    )


def _weakly_correlated(
    patches: Floats, level: White | Varying, levels: Levels
) -> Correlated | None:
    """Return noise whose spectrum slopes a little and then levels off, as texture's does not."""
    even = level.stabilised(patches) if isinstance(level, Varying) else patches / level.sigma
    bands = [band for band in flattest_by_band(even) if band.unevenness < _EVEN]
    if not bands:
        return None
    flattest = sorted(bands, key=lambda band: band.slope)[: (len(bands) + 1) // 2]
    covariances, excess = fit_spectra(np.mean([band.spectra for band in flattest], axis=0))
    variances, neighbours = covariances[:, REACH, REACH], _between_neighbours(covariances[0])
    if excess > _PLATEAU or (
        neighbours < _LEAST_CORRELATION and variances[0] < _CHANNEL_RATIO * variances[-1]
    ):
        return None
    variance = variances.mean()
    return Correlated(
        _scaled(level, variance), np.array([*map(with_white, covariances / variance)])
    )


def _with_allowances(level: PoissonGaussian, fine: Floats, coarse: Floats) -> PoissonGaussian:
    """A detector may pass a little of each count on to the next pixel, as in a scan.

    The finest detail, which gave the gain, then has less noise than the detail that matters.
    """
    smears = [smear(band.spectra[0]) for band in flattest_by_band(level.stabilised(coarse))]
    factor = 1 + 2 * abs(np.median(smears)) if len(smears) > 2 else 1
    typical = np.sqrt(factor * level.variance(fine.mean(axis=(2, 3))).mean())
    sigma, unresolved = factor**0.5 * level.sigma, _UNRESOLVED_OF_COUNTS * typical
    return PoissonGaussian(factor * level.gain, sigma, level.offset, unresolved)


def _between_neighbours(covariance: Floats) -> float:
    """Return the stronger of the correlations along rows and along columns."""
    return (
        max(covariance[REACH, REACH + 1], covariance[REACH + 1, REACH]) / covariance[REACH, REACH]
    )


def _scaled(level: White | Varying, factor: float) -> White | Varying:
    """Return the level with its variance multiplied."""
    if isinstance(level, PoissonGaussian):
        return PoissonGaussian(factor * level.gain, factor**0.5 * level.sigma, level.offset)
    if isinstance(level, Curve):
        return Curve(level.brightness, factor**0.5 * np.array(level.sigma))
    assert isinstance(level, White)
    return White(factor**0.5 * level.sigma)


def _by_channel(patches: Floats, sigma: float, levels: Levels) -> White:
    """Return one σ for each of R, G and B, if the flattest patches show that they differ."""
    patches = unclipped_below(patches, levels)
    if patches.shape[1] == 1 or len(patches) < 400 or not sigma:
        return White(sigma)
    powers, frequencies = np.square(waves_of(patches).coefficients), radii(brightness_fit.SIDE)
    flattest = np.argsort(powers[..., frequencies < 4].sum(axis=(1, 2)))[: len(patches) // 10]
    variances = powers[flattest][..., frequencies >= 6].mean(axis=(0, 2), dtype=float)
    return White(
        np.sqrt(variances) if variances.max() > _CHANNEL_RATIO * variances.min() else sigma
    )
