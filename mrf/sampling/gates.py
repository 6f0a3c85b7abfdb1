"""The state of a gated clique given its responses: p(g | r) ∝ exp(b_g - Σ_i λ_gi r_i² / 2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.model.gated import GatedField
from mrf.simd.compilation import inline
from mrf.simd.functions import exp2, uniform
from mrf.simd.products import assign_4x4, whole_blocks
from mrf.simd.vectors import Vector, broadcast, if_less, load, maximum, store

Vectors = NDArray[np.float32]


class GateTable(NamedTuple):
    """The states, padded to whole blocks with zeros. It is empty for a model without a gate."""

    #: b_g / log 2, without padding.
    heights: NDArray[np.float32]
    #: λ, flat as [state, filter].
    precisions: NDArray[np.float32]


NO_GATE = GateTable(np.zeros(0, np.float32), np.zeros(0, np.float32))


def gate_table(model: GatedField) -> GateTable:
    """Arrange the model's states for the kernels."""
    precisions = np.zeros((whole_blocks(model.states), whole_blocks(model.count)), np.float32)
    precisions[: model.states, : model.count] = model.precisions
    return GateTable((model.log_weights / np.log(2)).astype(np.float32), precisions.ravel())


@inline
def measure_states(
    gate: GateTable, responses: Vectors, first: int, squares: Vectors, odds: Vectors
) -> None:
    """Square four rows of `responses` from `first` on, and put Σ_i λ_gi r_i² in `odds`."""
    experts, states = responses.shape[1], odds.shape[1]
    for index in range(first * experts, (first + 4) * experts):
        response = load(responses, index)
        store(squares, index, response * response)
    for state in range(0, states, 4):
        assign_4x4(
            (odds, state, 1, states),
            (gate.precisions, state * experts, experts, 1),
            (squares, first * experts, experts, 1),
            experts,
        )


@inline
def draw_state(
    gate: GateTable, odds: Vectors, row: int, random_state: NDArray[np.uint32]
) -> Vector:
    """Draw g from a measured row of `odds`, which is overwritten."""
    start, highest, total = row * odds.shape[1], broadcast(-np.inf), broadcast(0)
    for state in range(gate.heights.size):
        exponent = gate.heights[state] - load(odds, start + state) * (0.5 / np.log(2))
        store(odds, start + state, exponent)
        highest = maximum(exponent, highest)
    for state in range(gate.heights.size):
        total += exp2(load(odds, start + state) - highest)
        store(odds, start + state, total)
    threshold, drawn = uniform(random_state) * total, broadcast(0)
    for state in range(gate.heights.size - 1):
        drawn = if_less(load(odds, start + state), threshold, state + 1, drawn)
    return drawn
