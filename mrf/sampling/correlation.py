"""An observation through correlated noise.

The noise is a Gaussian Markov field, whose precision is a stencil that reaches no further than the
prior's cliques. A tile's precision then holds it exactly, at no extra cost. The auxiliary variables
are the noisy values that were not seen, or were clipped.
"""

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.sampling.fourier import symmetric_stencils, transfer_function
from mrf.sampling.saturation import normal_tail
from mrf.sampling.solver import Evidence, Images
from mrf.simd.compilation import inline, kernel

_GRID = (64, 65)
_MOST_STEPS = 200
# Between the grid's frequencies a fit may dip. It is held above this share of its mean.
_LEAST_PRECISION = 2e-4


def precision_stencil(covariance: NDArray[np.float64], reach: int) -> NDArray[np.float64]:
    """Return the precision of the most random field that has these covariances, up to `reach`.

    That minimises tr(P C) - log det P over stencils P, which is convex.
    """
    centre = len(covariance) // 2
    reach = min(reach, centre)
    known = covariance[centre - reach : centre + reach + 1, centre - reach : centre + reach + 1]
    basis, waves = symmetric_stencils(reach, _GRID)
    # A real FFT holds all but its first column once for two frequencies.
    weights = np.tile(np.append(1, np.full(_GRID[1] // 2, 2)), _GRID[0]) / np.prod(_GRID)
    moments, terms = np.tensordot(basis, known / known[reach, reach]), np.eye(len(basis))[-1] / 2
    for _ in range(_MOST_STEPS):
        scaled = waves / (waves @ terms)[:, None]
        gradient = moments - weights @ scaled
        step = np.linalg.solve(scaled.T @ (weights[:, None] * scaled), gradient)
        # No frequency loses more than half of its precision in one step.
        terms = terms - step / max(1, 2 * (scaled @ step).max())
        if gradient @ step < 1e-12:
            break
    else:
        raise InputError("no stationary noise has these covariances")
    stencil = np.tensordot(terms, basis, axes=1)
    least = transfer_function(stencil, (256, 256)).real.min()
    stencil[reach, reach] += max(_LEAST_PRECISION * stencil[reach, reach] - least, 0)
    return stencil / known[reach, reach]


@inline
def _pull(noise: Images, stencils: Images, channel: int, row: int, column: int) -> float:
    """Return one element of P n, on the torus."""
    _, height, width = noise.shape
    reach, total = stencils.shape[1] // 2, 0.0
    for r in range(2 * reach + 1):
        line, x = noise[channel, (row + r - reach) % height], (column - reach) % width
        for c in range(2 * reach + 1):
            total += stencils[channel, r, c] * line[x]
            x = x + 1 if x + 1 < width else 0
    return total


@kernel(
    *[numba.float32[:, :, ::1]] * 3,
    numba.float32[:, ::1],
    numba.int32[::1],
    *[numba.float32[::1]] * 2,
    numba.typeof(np.random.default_rng(0)),
)
def _draw_hidden(
    values: Images,
    noise: Images,
    stencils: Images,
    basis: NDArray[np.float32],
    where: NDArray[np.int32],
    ends: NDArray[np.float32],
    signs: NDArray[np.float32],
    rng: np.random.Generator,
) -> None:
    """Draw each hidden value given all others: beyond its end, or freely if its sign is 0."""
    channels, height, width = values.shape
    reach = stencils.shape[1] // 2
    for i, index in enumerate(where):
        own, row, column = index // (height * width), index // width % height, index % width
        precision, pull, old = 0.0, 0.0, 0.0
        for k in range(channels):
            weight = basis[k, own]
            if weight != 0:
                precision += weight**2 * stencils[k, reach, reach]
                pull += weight * _pull(noise, stencils, k, row, column)
                old += weight * values[k, row, column]
        mean, spread = old - pull / precision, precision**-0.5
        if signs[i] != 0:
            step = signs[i] * spread
            new = mean + step * normal_tail((ends[i] - mean) / step, rng)
        else:
            new = mean + spread * rng.standard_normal()
        for k in range(channels):
            values[k, row, column] += basis[k, own] * (new - old)
            noise[k, row, column] += basis[k, own] * (new - old)


@kernel(*[numba.float32[:, :, ::1]] * 3)
def _add_correlations(totals: Images, padded: Images, stencils: Images) -> None:
    """Correlate each padded channel with its stencil. Row by row, the loop is vectorised."""
    (channels, height, width), side = totals.shape, stencils.shape[1]
    for channel in range(channels):
        for row in range(height):
            total = totals[channel, row]
            for r in range(side):
                for c in range(side):
                    line, weight = padded[channel, row + r, c:], stencils[channel, r, c]
                    for x in range(width):
                        total[x] += weight * line[x]


class Correlated:
    """One image's channels on a torus, each seen through its own stationary Gaussian noise.

    Parameters
    ----------
    values : (channels, H, W) array
        The observation, as the sensor has it.
    seen : (H, W) array
        False where there is none.
    stencils : (channels, side, side) array
        The noise's precision in each channel that the chains hold.
    limits : (low, high)
        Where the sensor clips. Each broadcasts to `values`, and may be infinite.
    basis : (3, 3) array, optional
        The rotation from the sensor's channels to those of the chains.
    """

    def __init__(
        self,
        values: Images,
        seen: NDArray[np.bool_],
        stencils: NDArray[np.float64],
        limits: tuple[ArrayLike, ArrayLike] = (-np.inf, np.inf),
        basis: NDArray[np.float32] | None = None,
    ) -> None:
        self._basis = np.ascontiguousarray(np.eye(len(values)) if basis is None else basis, "f4")
        self._values = np.tensordot(self._basis, values, axes=1)
        low, high = (np.broadcast_to(limit, values.shape) for limit in limits)
        hidden = (values <= low) | (values >= high) | ~seen
        above = values[hidden] >= high[hidden]
        self._where = np.flatnonzero(hidden).astype(np.int32)
        self._ends = np.where(above, high[hidden], low[hidden]).astype(np.float32)
        known = np.broadcast_to(seen, values.shape)[hidden]
        self._signs = (np.where(above, 1, -1) * known).astype(np.float32)
        self._reach = reach = stencils.shape[1] // 2
        self._stencils = np.ascontiguousarray(stencils, np.float32)
        self._precision = self._stencils[:, reach, reach, None, None].copy()
        self._relative = self._stencils / self._precision
        self._coupling = self._relative.copy()
        self._coupling[:, reach, reach] = 0

    def draw(self, images: Images, rng: np.random.Generator) -> Evidence:
        """See `Observation.draw`."""
        noise, hidden = self._values - images, (self._where, self._ends, self._signs)
        _draw_hidden(self._values, noise, self._stencils, self._basis, *hidden, rng)
        noise = np.pad(noise, [(0, 0), *[(self._reach, self._reach)] * 2], "wrap")
        values = np.array(images, order="C")
        _add_correlations(values, noise, self._relative)
        return Evidence(values, self._precision, self._coupling)
