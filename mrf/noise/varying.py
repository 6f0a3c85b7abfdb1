"""Noise whose variance follows the brightness, and the transforms that even it out."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.arguments import as_floats, as_positive
from mrf.errors import InputError
from mrf.noise.base import Noise

Floats = NDArray[np.float64]

_STEPS_A_SEGMENT = 32


class Varying(Noise):
    """Independent noise whose variance is a function of the clean value."""

    @abstractmethod
    def stabilised(self, values: Floats) -> Floats:
        """Return noisy values through a rising function, after which the noise has variance 1."""

    @abstractmethod
    def brightness_at(self, stabilised: Floats) -> Floats:
        """Return the clean value whose noisy copies have this mean once they are stabilised."""

    def spills_below(self, value: float) -> bool:
        """Return whether noise reaches below `value`, so that a pile of pixels there is clipped."""
        return True


@dataclass(frozen=True)
class PoissonGaussian(Varying):
    """Photon counts with read noise: `offset` + `gain` × Poisson + Gaussian noise of `sigma`.

    The clean image is the mean of that, so it keeps the offset. `unresolved` is as in `Correlated`.

    Examples
    --------
    >>> noise = PoissonGaussian(gain=2, sigma=3, offset=100)
    >>> noise.variance(np.array([100, 108])).tolist()
    [9.0, 25.0]
    """

    KIND = "poisson-gaussian"

    gain: float
    sigma: float = 0.0
    offset: float = 0.0
    unresolved: float = 0.0

    def __post_init__(self) -> None:
        sigma, offset = as_floats("sigma", self.sigma), as_floats("offset", self.offset)
        if sigma.ndim or offset.ndim or not (0 <= sigma < np.inf and np.isfinite(offset)):
            raise InputError("sigma and offset must be finite numbers, and sigma not negative")
        self._keep(unresolved=self.unresolved and as_positive("unresolved", self.unresolved))
        self._keep(gain=as_positive("gain", self.gain), sigma=float(sigma), offset=float(offset))

    def variance(self, brightness: NDArray[Any]) -> Floats:
        """See `Noise.variance`."""
        return (
            self.gain * np.maximum(np.asarray(brightness, float) - self.offset, 0) + self.sigma**2
        )

    def stabilised(self, values: Floats) -> Floats:
        """Return the generalised Anscombe transform."""
        counts = (values - self.offset) / self.gain + (self.sigma / self.gain) ** 2
        return 2 * np.sqrt(np.maximum(counts + 3 / 8, 0))

    def brightness_at(self, stabilised: Floats) -> Floats:
        """Return Mäkitalo and Foi's (2013) closed form of the exact unbiased inverse."""
        root = np.sqrt(1.5)
        mean = np.maximum(stabilised, root)
        counts = mean**2 / 4 - 1 / 8 + np.polyval([5 / 8 * root, -11 / 8, root / 4, 0], 1 / mean)
        return self.offset + self.gain * np.maximum(counts, 0) - self.sigma**2 / self.gain

    def spills_below(self, value: float) -> bool:
        """See `Varying.spills_below`. Without read noise, the lowest pixels counted no photon."""
        return self.sigma > self.gain / 2 or value > self.offset + self.gain / 2

    def __str__(self) -> str:
        offset = f" above {self.offset:.4g}" * bool(self.offset)
        return f"photon noise of gain {self.gain:.3g}{offset} with read noise {self.sigma:.3g}"


@dataclass(frozen=True)
class Curve(Varying):
    """Gaussian noise that has the standard deviation `sigma` at each rising `brightness`.

    It is linear between them and constant beyond. In colour, each channel follows its own value.

    Examples
    --------
    >>> print(Curve([20, 100, 240], [4, 9, 2]))
    sigma 4 in the shadows, 9 at most and 2 in the highlights
    """

    KIND = "curve"

    brightness: Any
    sigma: Any

    def __post_init__(self) -> None:
        places, sigmas = as_floats("brightness", self.brightness), as_floats("sigma", self.sigma)
        if places.ndim != 1 or places.shape != sigmas.shape or places.size < 2:
            raise InputError("brightness and sigma must be lists of one length, of at least 2")
        if not (np.isfinite([places, sigmas]).all() and (np.diff(places) > 0).all()):
            raise InputError("brightness must rise, and it and sigma must be finite")
        if sigmas.min() <= 0:
            raise InputError(f"each sigma of a curve must be positive, not {sigmas.min():g}")
        self._keep(brightness=tuple(places.tolist()), sigma=tuple(sigmas.tolist()))

    def variance(self, brightness: NDArray[Any]) -> Floats:
        """See `Noise.variance`."""
        return np.interp(brightness, self.brightness, self.sigma) ** 2

    def stabilised(self, values: Floats) -> Floats:
        """Return the integral of 1 / σ up to each value."""
        return _extended(values, *self._table)

    def brightness_at(self, stabilised: Floats) -> Floats:
        """Return the inverse. Its bias is σ times half the curve's slope, which is left in."""
        return _extended(stabilised, *self._table[::-1])

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        ends = self.brightness[0] - self.sigma[0], self.brightness[-1] + self.sigma[-1]
        knots = np.array([ends[0], *self.brightness, ends[1]])
        steps = np.linspace(knots[:-1], knots[1:], _STEPS_A_SEGMENT, endpoint=False, axis=1)
        places = np.append(steps, ends[1])
        rises = np.diff(places) / np.sqrt(self.variance((places[1:] + places[:-1]) / 2))
        return places, np.cumulative_sum(rises, include_initial=True)

    def __str__(self) -> str:
        first, last, most = self.sigma[0], self.sigma[-1], max(self.sigma)
        peak = f", {most:.3g} at most" * (most > 1.1 * max(first, last))
        return f"sigma {first:.3g} in the shadows{peak} and {last:.3g} in the highlights"


def _extended(x: Floats, places: Floats, values: Floats) -> Floats:
    """Interpolate, and continue the first and the last segment."""
    first, last = (np.diff(values) / np.diff(places))[[0, -1]]
    beyond = first * np.minimum(x - places[0], 0) + last * np.maximum(x - places[-1], 0)
    return np.interp(x, places, values) + beyond
