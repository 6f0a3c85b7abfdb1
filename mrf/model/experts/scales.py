"""The scale of a Gaussian scale mixture given a response: p(k | r) ∝ w_k N(r; 0, v_k)."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import inline
from mrf.simd.functions import EXP2_FLOOR, exp2, uniform
from mrf.simd.vectors import Vector, broadcast, fma, if_less, load, store


class ScaleTable(NamedTuple):
    """The potentials' components, in the form

    w_ik N(r; 0, v_k) = exp(log_factors_i - tail_precisions_i r²/2) 2^(heights_ik + slopes_ik r²).

    The first factor is that of the filter's widest component, so that the second never underflows
    for all components at once, however large the response.
    """

    heights: NDArray[np.float32]
    slopes: NDArray[np.float32]
    precisions: NDArray[np.float32]
    log_factors: NDArray[np.float32]
    tail_precisions: NDArray[np.float32]


def scale_table(variances: NDArray[np.float64], weights: NDArray[np.float64]) -> ScaleTable:
    """Arrange the potentials for the kernels."""
    precisions = 1 / variances
    densities = weights / np.sqrt(2 * np.pi * variances)
    factors = densities.max(axis=1, keepdims=True) * 2.0**-40
    used = densities > factors * 2.0 ** (EXP2_FLOOR + 30)
    tails = np.where(used, precisions, np.inf).min(axis=1, keepdims=True)
    heights = np.log2(np.where(used, densities / factors, 2.0**EXP2_FLOOR))
    slopes = np.where(used, (tails - precisions) / (2 * np.log(2)), 0)
    parts = heights, slopes, precisions, np.log(factors[:, 0]), tails[:, 0]
    return ScaleTable(*(np.ascontiguousarray(part, np.float32) for part in parts))


SCALE_TABLE_TYPE = numba.typeof(scale_table(np.ones(1), np.ones((1, 1))))


@inline
def weigh_scales(
    table: ScaleTable, expert: int, response: Vector, odds: NDArray[np.float32]
) -> Vector:
    """Fill `odds` with multiples of p(k | response), and return their sum."""
    square = response * response
    total = broadcast(0)
    for k in range(table.precisions.size):
        value = exp2(fma(table.slopes[expert, k], square, table.heights[expert, k]))
        store(odds, k, value)
        total += value
    return total


@inline
def draw_precision(
    table: ScaleTable,
    expert: int,
    response: Vector,
    odds: NDArray[np.float32],
    random_state: NDArray[np.uint32],
) -> Vector:
    """Draw k from p(k | response), and return 1/v_k. `odds` is scratch space."""
    threshold = uniform(random_state) * weigh_scales(table, expert, response, odds)
    precision = broadcast(table.precisions[0])
    below = broadcast(0)
    for k in range(table.precisions.size - 1):
        below += load(odds, k)
        precision = if_less(below, threshold, table.precisions[k + 1], precision)
    return precision
