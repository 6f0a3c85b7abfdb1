"""The spectrum of noise, and whether what the flattest patches hold is noise at all.

A texture may have the spectrum of correlated noise. But its contrast differs from patch to patch,
whereas noise is equally strong in all. So the stronger the detail, the more even it must be.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from mrf.colour import TO_OPPONENT
from mrf.noise.correlated import cosine_powers, gaussian_covariance
from mrf.noise.patches import Floats, radii, waves_of

SIDE = 16
_RADII = radii(SIDE)
_COARSE, _MIDDLE = (_RADII > 0) & (_RADII < 2.5), (_RADII >= 2.5) & (_RADII < 9)
_RINGS = np.digitize(_RADII, [0.5, 1.5, 2.5, 3.5, 5, 7, 9, 12, 15])
#: The strength of a noise is its amplitude at these frequencies, which matter most to denoising.
TELLING = (_RADII >= 2.5) & (_RADII < 7)
_CHEQUER = np.indices((SIDE, SIDE)).sum(axis=0).ravel() % 2 == 0
_ROUGHNESS = np.where((_RADII > 0) & (_RADII < 9), _RADII + 1, 0)
_FEWEST_PATCHES, _PATCHES_A_BAND, _MOST_BANDS = 40, 250, 8

# A spectrum is a sum of parts whose neighbours correlate at these values. Brightness has too much
# coarse detail of its own for the broadest parts to be told from it.
_PARTS, _BROAD_PARTS = (0.0, 0.3, 0.55, 0.75), (0.87, 0.94)
# White noise shows as a floor that is level within this factor, with this share of the power.
_LEVEL, _FLOOR = 1.6, 0.05


class Band(NamedTuple):
    """The flattest quarter of the patches of one brightness."""

    brightness: float
    #: (channels, side²): their power, in the opponent channels if they have colour.
    spectra: Floats
    #: The standard deviation over those patches of the logarithm of their power. It errs high
    #: where they are few.
    unevenness: float
    #: The same of the finest detail, which compression leaves in some patches and not in others.
    patchiness: float
    kurtosis: float

    @property
    def strength(self) -> float:
        return float(np.sqrt(self.spectra[0, TELLING].mean()))

    @property
    def slope(self) -> float:
        """The power of the coarse detail over that of the middle frequencies."""
        return float(self.spectra[0, _COARSE].mean()) / self.strength**2


def flattest_by_band(patches: Floats) -> list[Band]:
    """Measure (count, channels, 16, 16) patches."""
    if len(patches) < _FEWEST_PATCHES:
        return []
    waves, brightness = waves_of(patches)
    waves = TO_OPPONENT @ waves if waves.shape[1] == 3 else waves
    count = min(max(len(waves) // _PATCHES_A_BAND, 1), _MOST_BANDS)
    bands = np.array_split(np.argsort(brightness, kind="stable"), count)
    return [_band(waves[band], brightness[band]) for band in bands]


def _band(waves: Floats, brightness: Floats) -> Band:
    powers, quarter = np.square(waves), len(waves) // 4

    def flattest(frequencies: NDArray[np.bool_] | bool) -> NDArray[np.intp]:
        return np.argsort(powers[:, 0] @ (_ROUGHNESS * frequencies), kind="stable")[:quarter]

    # Each half of the frequencies is measured in the patches that the other chose.
    spectra = np.where(
        _CHEQUER, *(powers[flattest(half)].mean(axis=0) for half in (~_CHEQUER, _CHEQUER))
    )
    chosen = flattest(True)
    rings = np.bincount(_RINGS, powers[chosen, 0].mean(axis=0)) / np.bincount(_RINGS)
    white = waves[chosen, 0] * _MIDDLE / np.sqrt(rings[_RINGS] + 1e-12)
    squares = np.square(fft.idctn(white.reshape(-1, SIDE, SIDE), axes=(1, 2), norm="ortho"))
    energy = squares.mean(axis=(1, 2)) + 1e-12
    kurtosis = np.mean(np.square(squares).mean(axis=(1, 2)) / energy**2)
    unevenness = np.log(energy).std() * (1 + 2 / quarter**0.5) / 1.25
    finest = (powers[chosen, 0] / (rings[_RINGS] + 1e-12))[:, _RADII >= 12].mean(axis=1)
    numbers = unevenness, np.log(finest + 1e-3).std(), kurtosis
    return Band(float(np.median(brightness[chosen])), spectra + 1e-12, *map(float, numbers))


def smear(spectrum: Floats) -> float:
    """Return how much more the fine detail correlates along rows than along columns."""
    ripples = 2 * np.cos(np.pi * np.indices((SIDE, SIDE)).reshape(2, -1).T / SIDE)
    design, fine = np.column_stack([np.ones(SIDE**2), ripples]), _RADII >= 7
    variance, down, across = np.linalg.lstsq(design[fine], spectrum[fine])[0]
    return float(np.clip((across - down) / variance, -0.25, 0.25))


def levels_off(spectrum: Floats) -> bool:
    """Return whether the finest detail has the flat spectrum of white noise."""
    fine, finest = spectrum[(_RADII >= 10) & (_RADII < 14)], spectrum[_RADII >= 16]
    return bool(
        fine.mean() < _LEVEL * finest.mean() and finest.mean() > _FLOOR * spectrum[TELLING].mean()
    )


@cache
def _parts(broad: bool) -> tuple[Floats, Floats]:
    """Return the covariances of the parts, and as columns their powers."""
    pairs = [*product(_PARTS, repeat=2), *((each, each) for each in _BROAD_PARTS if broad)]
    covariances = np.array([gaussian_covariance(*pair) for pair in pairs])
    lags = np.arange(1 - SIDE, SIDE)
    whole = (np.outer(down**lags**2, across**lags**2) for down, across in pairs)
    return covariances, np.array([cosine_powers(each, SIDE).ravel() for each in whole]).T


def fit_spectra(spectra: Floats) -> tuple[Floats, float]:
    """Return each channel's covariances, and how far the coarse brightness exceeds its fit."""
    covariances, excess = [], 0.0
    for channel, spectrum in enumerate(spectra):
        tables, powers = _parts(broad=channel > 0)
        used = (0 if channel else 2.4) < _RADII
        design, target = powers[used], spectrum[used]
        # Each step raises the likelihood, and keeps the parts positive.
        shares = np.full(len(tables), target.mean() / len(tables))
        for _ in range(300):
            fitted = design @ shares
            shares *= ((target / fitted**2) @ design) / ((1 / fitted) @ design)
        covariances.append(np.tensordot(shares, tables, axes=1))
        if not channel:
            excess = float(spectrum[_COARSE].mean() / (powers[_COARSE] @ shares).mean())
    return np.array(covariances), excess
