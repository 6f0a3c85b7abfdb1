"""What a restoration returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array
from mrf.levels import Levels
from mrf.noise import Noise


@dataclass(frozen=True)
class Posterior:
    """What is known of the clean image. Arrays have the input's shape, and all is in its units.

    Attributes
    ----------
    mean, std : float arrays
        Each pixel's posterior mean and standard deviation.
    samples : (samples, ...) float array
        Draws from the posterior.
    sigma : float, or one a channel if those differ
        The noise's standard deviation. Where that varies, this is its root mean square.
    noise : Noise
        The model of the noise that was given or estimated. Print it, save it or pass it on.
    hot_pixels : int
        How many were filled in from their neighbours.
    sweeps : int
        Gibbs sweeps, summed over the chains.
    mc_error : float
        The root-mean-square Monte Carlo error of `mean`, from the difference between the chains.
    rhat : float
        Gelman and Rubin's R̂, with the variances between and within chains pooled over pixels.
    converged : bool
        Whether `mc_error` met the quality's tolerance before its limit on sweeps.
    levels : Levels
        Black, white, and where the sensor clips.
    bounds : (float, float)
        What `as_image` clips to.
    """

    mean: NDArray[np.floating]
    std: NDArray[np.floating]
    samples: NDArray[np.floating]
    sigma: Any
    sweeps: int
    mc_error: float
    rhat: float
    converged: bool
    levels: Levels
    dtype: np.dtype[Any]
    bounds: tuple[float, float]
    noise: Noise
    hot_pixels: int

    @property
    def data_range(self) -> float:
        """White less black, as stated or measured."""
        return self.levels.span

    @property
    def image(self) -> NDArray[Any]:
        """The mean, in the input's dtype."""
        return self.as_image(self.mean)

    def as_image(self, values: ArrayLike) -> NDArray[Any]:
        """Convert the mean or samples to the input's dtype. Integers are rounded and clipped."""
        array = as_array("values", values)
        array = array.astype(np.result_type(array, self.dtype, np.float32)).clip(*self.bounds)
        return (array if self.dtype.kind == "f" else np.rint(array)).astype(self.dtype)


def output_bounds(pixels: NDArray[Any], levels: Levels) -> tuple[float, float]:
    """Return the dtype's limits, or a stated range at each end that integer pixels respect."""
    if pixels.dtype.kind == "f":
        largest = float(np.finfo(pixels.dtype).max)
        return -largest, largest
    limits = np.iinfo(pixels.dtype)
    # The largest 64-bit integer rounds up as a float, and would then overflow.
    low, high = float(limits.min), float(limits.max - (limits.max >> 53))
    if levels.measured:
        return low, high
    return (
        levels.black if pixels.min() >= levels.black else low,
        min(levels.white, high) if pixels.max() <= levels.white else high,
    )
