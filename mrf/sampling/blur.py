"""An observation of a blurred image.

The likelihood's curvature KᵀK/σ² reaches as far as the kernel K, which is too far for a tile. So
we take a stencil P ⪰ KᵀK that reaches no further than the prior's own, and an auxiliary variable
v ~ N((P - KᵀK) x / σ², (P - KᵀK) / σ²). Given v the curvature is P/σ², and the chain stays exact.
The closer P is to KᵀK, the less v holds x back.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from mrf.sampling.observations import Observation
from mrf.sampling.solver import Evidence, Images

# A typical posterior variance of fine detail. Curvature well below its inverse slows nothing.
_DETAIL_VARIANCE = 200.0


def transfer_function(
    kernel: NDArray[np.floating], shape: tuple[int, ...]
) -> NDArray[np.complex128]:
    """Return the real FFT of a convolution on a torus, centred as `scipy.signal`'s "same" is."""
    spread = np.zeros(shape)
    rows, columns = (
        (np.arange(side) - (side - 1) // 2) % n for side, n in zip(kernel.shape, shape, strict=True)
    )
    np.add.at(spread, np.ix_(rows, columns), kernel)
    return fft.rfft2(spread)


def bounding_stencil(
    kernel: NDArray[np.float64], sigma: float, reach: int, shape: tuple[int, ...]
) -> NDArray[np.float64]:
    """Return a tight symmetric stencil P of that reach with P ⪰ KᵀK on a torus of `shape`."""
    from scipy.optimize import linprog  # It is slow to import, and only a blur needs it.

    side = 2 * reach + 1
    grid = (min(max(48, 3 * max(kernel.shape)), 96),) * 2
    power = np.abs(transfer_function(kernel, grid)).ravel() ** 2
    impulses = np.eye(side**2).reshape(-1, side, side)[: side**2 // 2 + 1]
    basis = impulses + impulses[:, ::-1, ::-1]
    waves = np.array([transfer_function(stencil, grid).real.ravel() for stencil in basis]).T
    # Minimise Σ log(P + floor) over frequencies, as a few linear programmes.
    floor, spectrum = sigma**2 / _DETAIL_VARIANCE, np.ones_like(power)
    for _ in range(3):
        costs = 1 / (spectrum + floor)
        coefficients = linprog(costs @ waves / costs.sum(), -waves, -power, bounds=(None, None)).x
        spectrum = waves @ coefficients
    stencil = np.tensordot(coefficients, basis, axes=1)
    shortfall = (
        np.abs(transfer_function(kernel, shape)) ** 2 - transfer_function(stencil, shape).real
    )
    stencil[reach, reach] += max(shortfall.max(), 0) + 1e-6
    return stencil


class Blurred:
    """An observation of K x, where K is a convolution on a torus.

    Parameters
    ----------
    sensor : Observation
        How the blurred image is seen. Its precision is 1/σ², or 0 where it sees nothing.
    kernel : 2-D array
    sigma : float
    shape : (H, W)
    reach : int
        The overlap of the prior's cliques.
    """

    def __init__(
        self,
        sensor: Observation,
        kernel: NDArray[np.float64],
        sigma: float,
        shape: tuple[int, int],
        reach: int,
    ) -> None:
        self._sensor, self._sigma, self._shape = sensor, np.float32(sigma), shape
        stencil = bounding_stencil(kernel, sigma, reach, shape)
        transfer = transfer_function(kernel, shape)
        slack = transfer_function(stencil, shape).real - np.abs(transfer) ** 2
        self._transfer = transfer.astype(np.complex64)
        self._noise_gain = (sigma * np.sqrt(slack)).astype(np.float32)
        self._centre = np.float32(stencil[reach, reach])
        stencil[reach, reach] = 0
        self._coupling = (stencil / self._centre).astype(np.float32)

    def draw(self, images: Images, rng: np.random.Generator) -> Evidence:
        """See `Observation.draw`."""
        blurred = fft.irfft2(fft.rfft2(images) * self._transfer, self._shape)
        seen = self._sensor.draw(blurred, rng)
        residual = seen.values - blurred
        # What the sensor did not see is drawn too, which makes the curvature the same everywhere.
        unseen = np.broadcast_to(seen.precision == 0, images.shape)
        residual[unseen] = self._sigma * rng.standard_normal(np.count_nonzero(unseen), np.float32)
        pull = fft.rfft2(residual) * self._transfer.conj()
        pull += fft.rfft2(rng.standard_normal(images.shape, np.float32)) * self._noise_gain
        values = images + fft.irfft2(pull, self._shape) / self._centre
        return Evidence(values, np.asarray(self._centre / self._sigma**2), self._coupling)
