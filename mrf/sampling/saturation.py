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
    *[numba.float32[:, ::1]] * 3,
    numba.int32[::1],
    *[numba.float32[::1]] * 2,
    numba.typeof(np.random.default_rng(0)),
)
def _draw_unclipped(
    values: Images,
    means: Images,
    basis: NDArray[np.float32],
    where: NDArray[np.int32],
    ends: NDArray[np.float32],
    steps: NDArray[np.float32],
    rng: np.random.Generator,
) -> None:
    """Draw values beyond their `ends`. A step is σ, with the sign that leads out of the range."""
    side = len(basis)
    for i, index in enumerate(where):
        plane, pixel = divmod(index, values.shape[1])
        first, channel = plane - plane % side, plane % side
        mean = old = 0.0
        for k in range(side):
            mean += basis[k, channel] * means[first + k, pixel]
            old += basis[k, channel] * values[first + k, pixel]
        new = mean + steps[i] * normal_tail((ends[i] - mean) / steps[i], rng)
        for k in range(side):
            values[first + k, pixel] += basis[k, channel] * (new - old)


class Saturated:
    """Gaussian noise, after which a value at a limit says only that it was at least that far out.

    The auxiliary variables are the values before clipping.

    Parameters
    ----------
    values : (chains, H, W) array
        The observation, repeated for each chain.
    precision : array that broadcasts to it
        1/σ², or 0 where nothing was seen. The channels of one image share it.
    limits : (low, high)
        Each broadcasts to `values`, and may be infinite.
    basis : (3, 3) array, optional
        The rotation from the sensor's three channels to those that the chains hold.
    """

    def __init__(
        self,
        values: Images,
        precision: Images,
        limits: tuple[ArrayLike, ArrayLike] = (0, 255),
        basis: NDArray[np.float32] | None = None,
    ) -> None:
        self._basis = np.ones((1, 1), np.float32) if basis is None else np.ascontiguousarray(basis)
        rotated = self._basis @ values.reshape(-1, len(self._basis), values[0].size)
        self._evidence = Evidence(rotated.reshape(values.shape), precision)
        low, high = (np.broadcast_to(limit, values.shape) for limit in limits)
        clipped = ((values <= low) | (values >= high)) & (precision > 0) & (precision < np.inf)
        above = values[clipped] >= high[clipped]
        self._where = np.flatnonzero(clipped).astype(np.int32)
        self._ends = np.where(above, high[clipped], low[clipped]).astype(np.float32)
        sigmas = np.broadcast_to(precision, values.shape)[clipped] ** np.float32(-0.5)
        self._steps = np.where(above, sigmas, -sigmas)

    def draw(self, images: Images, rng: np.random.Generator) -> Evidence:
        """See `Observation.draw`."""
        values, means = (each.reshape(len(each), -1) for each in (self._evidence.values, images))
        _draw_unclipped(values, means, self._basis, self._where, self._ends, self._steps, rng)
        return self._evidence
