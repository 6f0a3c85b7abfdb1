"""The state of a gated clique given its responses: p(g | r) ∝ exp(b_g - Σ_i λ_gi r_i² / 2)."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import inline, subroutine
from mrf.simd.functions import exp2, uniform
from mrf.simd.products import assign_4x4, whole_blocks
from mrf.simd.vectors import LANES, Vector, broadcast, fma, if_less, load, maximum, store

Vectors = NDArray[np.float32]


class GateTable(NamedTuple):
    """The states, padded to whole blocks with ones that are never drawn."""

    states: int
    #: b_g / log 2.
    heights: NDArray[np.float32]
    #: λ, flat as [state, filter]. State number `states` is zero, for a clique that does not exist.
    precisions: NDArray[np.float32]


def gate_table(precisions: NDArray[np.float64], log_weights: NDArray[np.float64]) -> GateTable:
    """Arrange the states for the kernel."""
    states, count = precisions.shape
    heights = np.full(whole_blocks(states), -np.inf, np.float32)
    heights[:states] = log_weights / np.log(2)
    # Whole vectors are read, so the last may reach past the zero state.
    padded = np.zeros((heights.size + 1 + LANES // 4, whole_blocks(count)), np.float32)
    padded[:states, :count] = precisions
    return GateTable(states, heights, padded.ravel())


@subroutine
def measure_states(gate: GateTable, responses: Vectors, squares: Vectors, odds: Vectors) -> None:
    """Put Σ_i λ_gi r_i² in `odds`, for the responses of four cliques."""
    experts, states = responses.shape[1], odds.shape[1]
    for index in range(4 * experts):
        response = load(responses, index)
        store(squares, index, response * response)
    for state in range(0, states, 4):
        assign_4x4(
            (odds, state, 1, states),
            (gate.precisions, state * experts, experts, 1),
            (squares, 0, experts, 1),
            experts,
        )


@inline
def _exponent(gate: GateTable, odds: Vectors, start: int, state: int) -> Vector:
    exponent = fma(load(odds, start + state), -0.5 / np.log(2), gate.heights[numba.uintp(state)])
    store(odds, start + state, exponent)
    return exponent


@inline
def _below(odds: Vectors, index: int, threshold: Vector) -> Vector:
    return if_less(load(odds, index), threshold, 1, 0)


@subroutine
def draw_state(
    gate: GateTable, odds: Vectors, row: int, random_state: NDArray[np.uint32]
) -> Vector:
    """Draw g from a measured row of `odds`, which is overwritten."""
    start, highest, total = row * odds.shape[1], broadcast(-np.inf), broadcast(0)
    # Four at a time, so that no loop waits for its running maximum or sum.
    for g in range(0, gate.heights.size, 4):
        first = maximum(_exponent(gate, odds, start, g), _exponent(gate, odds, start, g + 1))
        second = maximum(_exponent(gate, odds, start, g + 2), _exponent(gate, odds, start, g + 3))
        highest = maximum(maximum(first, second), highest)
    for state in range(start, start + gate.heights.size):
        total += exp2(load(odds, state) - highest)
        store(odds, state, total)
    threshold, drawn = uniform(random_state) * total, broadcast(0)
    for g in range(start, start + gate.heights.size, 4):
        first = _below(odds, g, threshold) + _below(odds, g + 1, threshold)
        drawn += first + (_below(odds, g + 2, threshold) + _below(odds, g + 3, threshold))
    return drawn
