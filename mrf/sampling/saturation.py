"""Noisy pixels that were clipped at the ends of a range."""

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.sampling.solver import Evidence, Images
from mrf.simd.compilation import inline, kernel


@inline
def normal_tail(bound: float, rng: np.random.Generator) -> float:
    """Draw a standard normal that is conditioned to exceed `bound`."""
    if bound < 0.4:
        value = rng.standard_normal()
        while value < bound:
            value = rng.standard_normal()
        return value
    # Rejection from the exponential whose rate accepts most often.
    rate = (bound + np.sqrt(bound * bound + 4)) / 2
    value = bound + rng.standard_exponential() / rate
    while (value - rate) ** 2 > 2 * rng.standard_exponential():
        value = bound + rng.standard_exponential() / rate
    return value


@kernel(
    *[numba.float32[::1]] * 2,
    numba.int32[::1],
    *[numba.float64[::1]] * 2,
    numba.typeof(np.random.default_rng(0)),
)
def _draw_unclipped(
    values: Images,
    means: Images,
    where: NDArray[np.int32],
    ends: NDArray[np.float64],
    steps: NDArray[np.float64],
    rng: np.random.Generator,
) -> None:
    """Draw values beyond their `ends`. A step is σ, with the sign that leads out of the range."""
    for i, index in enumerate(where):
        bound = (ends[i] - means[index]) / steps[i]
        values[index] = means[index] + steps[i] * normal_tail(bound, rng)


class Saturated:
    """Gaussian noise, after which a value at a limit says only that it was at least that far out.

    The auxiliary variables are the values before clipping.

    Parameters
    ----------
    values : (chains, H, W) array
        The observation, repeated for each chain. It is overwritten.
    precision : array that broadcasts to it
        1/σ², or 0 where nothing was seen.
    sigma : float
    limits : (low, high)
        Each broadcasts to `values`, and may be infinite.
    """

    def __init__(
        self,
        values: Images,
        precision: Images,
        sigma: float,
        limits: tuple[ArrayLike, ArrayLike] = (0, 255),
    ) -> None:
        self._evidence = Evidence(values, precision)
        low, high = (np.broadcast_to(limit, values.shape) for limit in limits)
        clipped = ((values <= low) | (values >= high)) & (precision > 0)
        above = values[clipped] >= high[clipped]
        self._where = np.flatnonzero(clipped).astype(np.int32)
        self._ends = np.where(above, high[clipped], low[clipped]).astype(float)
        self._steps = np.where(above, float(sigma), -float(sigma))

    def draw(self, images: Images, rng: np.random.Generator) -> Evidence:
        """See `Observation.draw`."""
        values = self._evidence.values.ravel()
        _draw_unclipped(values, images.ravel(), self._where, self._ends, self._steps, rng)
        return self._evidence
