"""Noise that is correlated between pixels and between channels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft, linalg

from mrf.arguments import as_flag, as_floats, as_positive
from mrf.errors import InputError
from mrf.noise.base import Noise
from mrf.noise.varying import Varying
from mrf.noise.white import White

#: Covariances are kept up to this many pixels apart.
REACH = 4
_LAGS = np.arange(-REACH, REACH + 1)
# This share of the variance is white. Without it, the finest detail would count as exact.
_WHITE_SHARE = 0.01
# Compressed noise keeps this share of its spectrum. The rest is white, at the power of these
# frequencies of a 16×16 patch: in brightness, and in each of the two colour channels.
_KEPT, _TELLING = 0.25, ((2.5, 7), (1.5, 5), (1.5, 5))


@dataclass(frozen=True, eq=False)
class Correlated(Noise):
    """Gaussian noise whose level is that of an independent model, and whose pixels correlate.

    Parameters
    ----------
    level : White, PoissonGaussian or Curve
        It gives each value's variance. A map is not supported.
    covariances : (channels, 9, 9) array
        For grey, or for each opponent channel: the covariance of two pixels at each offset, over
        that variance. Of all noises with these, the model is the most random.
    unresolved : float
        The standard deviation of errors that are too smooth to be told from the picture, such as
        a camera's shading. It widens the error bars, but is not in the samples.
    compressed : bool
        Whether JPEG has left the noise's fine detail as a few large spikes. A Gaussian of the same
        power would keep those, so restoration takes such noise to be far whiter than it is.

    Examples
    --------
    >>> print(Correlated.between(White(10), pixels=0.6))
    sigma 10, correlated at 0.59 between neighbours
    """

    KIND = "correlated"

    level: White | Varying
    covariances: Any
    unresolved: float = 0.0
    compressed: bool = False

    def __post_init__(self) -> None:
        mapped = isinstance(self.level, White) and np.ndim(self.level.sigma) == 2
        if mapped or not isinstance(self.level, White | Varying):
            raise InputError("level must be White without a map, PoissonGaussian or a Curve")
        table = as_floats("covariances", self.covariances)
        if table.shape not in [(channels, _LAGS.size, _LAGS.size) for channels in (1, 3)]:
            raise InputError(
                f"covariances must have shape (1, 9, 9) or (3, 9, 9), not {table.shape}"
            )
        if not all(map(_is_covariance, table)):
            raise InputError(
                "covariances must be symmetric about their centre, and positive definite"
            )
        spread = self.unresolved and as_positive("unresolved", self.unresolved)
        self._keep(
            covariances=table.copy(),
            unresolved=float(spread),
            compressed=as_flag("compressed", self.compressed),
        )

    @classmethod
    def between(cls, level: White | Varying, pixels: float = 0.0, channels: float = 0.0) -> Self:
        """Return noise with these correlations between neighbours, and between R, G and B.

        The first falls off with distance as a Gaussian does.
        """
        if not (
            0 <= as_floats("pixels", pixels) < 1 and -0.5 < as_floats("channels", channels) < 1
        ):
            raise InputError("pixels must lie from 0 to under 1, and channels between -0.5 and 1")
        shares = [1 + 2 * channels, 1 - channels, 1 - channels] if channels else [1.0]
        return cls(
            level, np.multiply.outer(shares, with_white(gaussian_covariance(pixels, pixels)))
        )

    @classmethod
    def filtered(cls, level: White | Varying, kernel: ArrayLike) -> Self:
        """Return white noise that is convolved with `kernel`, and then scaled to that level."""
        from scipy.signal import correlate

        taps = as_floats("the kernel", kernel)
        if taps.ndim != 2 or not (np.isfinite(taps).all() and taps.any()):
            raise InputError("the kernel must be 2-D and finite, and not all zero")
        table = correlate(np.pad(taps, REACH), taps, "valid") / np.square(taps).sum()
        return cls(level, with_white(table)[None])

    def variance(self, brightness: NDArray[Any]) -> NDArray[np.floating]:
        """See `Noise.variance`."""
        return self.level.variance(brightness) * self.covariances[:, REACH, REACH].mean()

    @property
    def working_covariances(self) -> NDArray[np.float64]:
        """Those that restoration works with."""
        if not self.compressed:
            return self.covariances
        radii, tables = np.hypot(*np.mgrid[:16, :16]), []
        for table, (low, high) in zip(self.covariances, _TELLING, strict=False):
            power = cosine_powers(table, 16)[(low <= radii) & (radii < high)].mean()
            tables.append(_KEPT * table + (1 - _KEPT) * power * gaussian_covariance(0, 0))
        return np.array(tables)

    def __str__(self) -> str:
        mean = self.covariances.mean(axis=0)
        variance, variances = mean[REACH, REACH], self.covariances[:, REACH, REACH]
        pixels = (mean[REACH, REACH + 1] + mean[REACH + 1, REACH]) / 2 / variance
        channels = (variances[0] / variance - 1) / 2
        colour = f" and {channels:.2f} between colours" if abs(channels) >= 0.005 else ""
        return (
            f"{self.level}, correlated at {pixels:.2f} between neighbours{colour}"
            + ", compressed" * self.compressed
        )


def gaussian_covariance(down: float, across: float) -> NDArray[np.float64]:
    """Return the covariances of noise of variance 1 whose neighbours have these correlations."""
    return np.outer(float(down) ** _LAGS**2, float(across) ** _LAGS**2)


def with_white(covariance: NDArray[np.float64], share: float = _WHITE_SHARE) -> NDArray[np.float64]:
    """Return the covariances with this share of the variance made white."""
    return (1 - share) * covariance + share * covariance[REACH, REACH] * gaussian_covariance(0, 0)


def cosine_powers(covariance: NDArray[np.float64], side: int) -> NDArray[np.float64]:
    """Return the variance of each coefficient in the cosine transform of a square patch."""
    cosines, reach = fft.dct(np.eye(side), norm="ortho", axis=0), len(covariance) // 2
    overlaps = np.array(
        [(cosines @ np.eye(side, k=lag) * cosines).sum(axis=1) for lag in range(-reach, reach + 1)]
    )
    # Covariances that were cut off can give a power below zero.
    return np.maximum(overlaps.T @ covariance @ overlaps, 1e-4 * covariance[reach, reach])


def _is_covariance(table: NDArray[np.float64]) -> bool:
    if not (np.isfinite(table).all() and np.allclose(table, table[::-1, ::-1])):
        return False
    rows, columns = np.indices((REACH + 1, REACH + 1)).reshape(2, -1)
    block = table[REACH + rows[:, None] - rows, REACH + columns[:, None] - columns]
    return bool(linalg.eigvalsh(block)[0] > 1e-6 * table[REACH, REACH] > 0)
