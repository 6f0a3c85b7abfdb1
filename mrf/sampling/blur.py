"""An observation of a blurred image.

With a noise of precision N, the likelihood's curvature KᵀNK reaches as far as the kernel K, which
is too far for a tile. So we take a stencil P ⪰ KᵀNK that reaches no further than the prior's own,
and an auxiliary variable v ~ N((P - KᵀNK) x, P - KᵀNK). Given v the curvature is P, and the chain
stays exact. The closer P is to KᵀNK, the less v holds x back.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from mrf.sampling.fourier import symmetric_stencils, transfer_function
from mrf.sampling.observations import Observation
from mrf.sampling.solver import Evidence, Images

# A typical posterior variance of fine detail. Curvature well below its inverse slows nothing.
_DETAIL_VARIANCE = 200.0


class Blur:
    """A convolution on a torus, with the bound on its curvature. Chains can share one.

    Parameters
    ----------
    kernel : 2-D array
    precisions : (channels, side, side) array
        The stencil of the noise's precision N, for each channel or one for all. For independent
        noise that is its largest precision, with a side of 1.
    shape : (H, W)
    reach : int
        The overlap of the prior's cliques.
    """

    def __init__(
        self,
        kernel: NDArray[np.float64],
        precisions: NDArray[np.float64],
        shape: tuple[int, int],
        reach: int,
    ) -> None:
        def curvature(noise: NDArray[np.float64], grid: tuple[int, ...]) -> NDArray[np.float64]:
            return (
                np.abs(transfer_function(kernel, grid)) ** 2 * transfer_function(noise, grid).real
            )

        grid = (min(max(48, 3 * max(kernel.shape)), 96),) * 2
        stencils, slacks = [], []
        for noise in precisions:
            unit = noise[len(noise) // 2, len(noise) // 2]
            stencil = unit * _tight_bound(curvature(noise, grid) / unit, unit, reach, grid)
            slack = transfer_function(stencil, shape).real - curvature(noise, shape)
            lift = max(-slack.min(), 0) + 1e-6 * unit
            stencil[reach, reach] += lift
            stencils.append(stencil)
            slacks.append(slack + lift)
        self.shape, middle = shape, precisions.shape[1] // 2
        self.transfer = transfer_function(kernel, shape).astype(np.complex64)
        self.slack_gain = np.sqrt(slacks, dtype=np.float32)
        self.most_precision = precisions[:, middle, middle, None, None].astype(np.float32)
        self.coupling = np.array(stencils, np.float32)
        self.centre = self.coupling[:, reach, reach, None, None].copy()
        self.coupling[:, reach, reach] = 0
        self.coupling /= self.centre

    def __call__(self, images: Images) -> Images:
        return fft.irfft2(fft.rfft2(images) * self.transfer, self.shape)


def _tight_bound(
    power: NDArray[np.float64], unit: float, reach: int, grid: tuple[int, ...]
) -> NDArray[np.float64]:
    """Return a symmetric stencil whose spectrum is above `power`, a curvature in that `unit`."""
    from scipy.optimize import linprog  # It is slow to import, and only a blur needs it.

    (basis, waves), power = symmetric_stencils(reach, grid), power.ravel()
    # Minimise Σ log(P + floor) over frequencies, as a few linear programmes.
    floor, spectrum = 1 / (unit * _DETAIL_VARIANCE), np.ones_like(power)
    for _ in range(3):
        costs = 1 / (spectrum + floor)
        coefficients = linprog(costs @ waves / costs.sum(), -waves, -power, bounds=(None, None)).x
        spectrum = waves @ coefficients
    return np.tensordot(coefficients, basis, axes=1)


class Blurred:
    """An observation of a `blur` of the image, by a `sensor` whose noise that blur was told."""

    def __init__(self, sensor: Observation, blur: Blur) -> None:
        self._sensor, self._blur = sensor, blur

    def draw(self, images: Images, rng: np.random.Generator) -> Evidence:
        """See `Observation.draw`."""
        blur = self._blur
        seen = self._sensor.draw(blurred := blur(images), rng)
        gradient = seen.precision * (seen.values - blurred)
        # What the sensor saw less well is drawn too, which makes the curvature the same everywhere.
        lacking = np.broadcast_to(blur.most_precision - seen.precision, images.shape)
        where = lacking > 0
        gradient[where] += np.sqrt(lacking[where]) * rng.standard_normal(where.sum(), np.float32)
        pull = fft.rfft2(gradient) * blur.transfer.conj()
        pull += fft.rfft2(rng.standard_normal(images.shape, np.float32)) * blur.slack_gain
        values = images + fft.irfft2(pull, blur.shape) / blur.centre
        return Evidence(values, blur.centre, blur.coupling)
