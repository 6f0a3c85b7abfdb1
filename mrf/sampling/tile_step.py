"""One Gibbs step on a tile of pixels given all others, with one tile in each vector lane.

Given the scales, a tile is Gaussian with the banded precision Q = Σ_i F_iᵀ Λ_i F_i + D, where Λ
holds the precisions drawn for the responses and D those of the observation. With Q = L Lᵀ and g
the gradient of the log-density at x, its mean is x + Q⁻¹g and its noise is L⁻ᵀ N(0, I). Solving
for the step, not the mean, keeps rounding errors in Q from moving the mean.

The cliques are taken a row at a time, from responses to factorisation, while that row is in cache.
"""

from math import lcm
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.sampling.banded import back_substitute, entry, factor_rows
from mrf.sampling.filter_tables import FilterTable
from mrf.sampling.gates import GateTable, draw_state, measure_states
from mrf.sampling.potentials import Potentials
from mrf.sampling.scales import ScaleTable, draw_precision
from mrf.simd.compilation import subroutine
from mrf.simd.functions import normal_pair
from mrf.simd.products import add_4x4, assign_4x4, whole_blocks
from mrf.simd.vectors import LANES, broadcast, fma, gather, load, sqrt, store, vector_array

#: Q's condition number can pass what float32 can factorise. So each step also conditions on an
#: auxiliary draw u ~ N(x, 1 / (ANCHOR diag Q)). That is one more Gibbs step, so the chain stays
#: exact, and it bounds the condition number of the scaled Q near 1 / ANCHOR.
ANCHOR = 1e-5


class Tiles(NamedTuple):
    """One thread's memory. The last axis of each array is the lane."""

    #: In: the tile, with a margin as wide as the cliques' overlap.
    pixels: NDArray[np.float32]
    #: In: 1 for each clique that exists, else 0.
    cliques: NDArray[np.float32]
    #: In: D.
    diagonal: NDArray[np.float32]
    #: In: the observation's part of g, in [:, :, 0]. Out: Q⁻¹g there, and the noise in [:, :, 1].
    sides: NDArray[np.float32]
    #: In: the random generators.
    random_state: NDArray[np.uint32]
    band: NDArray[np.float32]
    pulls: NDArray[np.float32]
    precisions: NDArray[np.float32]
    odds: NDArray[np.float32]
    block: NDArray[np.float32]
    #: Where the state of each clique in the row has its matrix, and one row of that.
    states: NDArray[np.int64]
    entries: NDArray[np.float32]


def allocate_tiles(
    height: int, width: int, size: int, stride: int, experts: int, components: int
) -> Tiles:
    """Return the memory for tiles of up to `height` × `width` pixels."""
    margin, width = size - stride, width + -width % lcm(4, stride)
    clique_columns = whole_blocks((width + margin) // stride)
    bandwidth = (size - 1) * width + whole_blocks(size - 1)
    return Tiles(
        pixels=vector_array(height + 2 * margin, stride * clique_columns + margin),
        cliques=vector_array((height + margin) // stride, clique_columns),
        diagonal=vector_array(height, width),
        sides=vector_array(height, width, 2),
        random_state=vector_array(4, dtype=np.uint32),
        band=vector_array(height * width, bandwidth + 5),
        # The last block of the gradient may read, and ignore, three cliques more.
        pulls=vector_array(clique_columns + 3, whole_blocks(experts)),
        precisions=vector_array(clique_columns, whole_blocks(experts)),
        odds=vector_array(4, whole_blocks(components)),
        block=vector_array(4, 4),
        states=np.zeros((clique_columns, LANES), np.int64),
        entries=vector_array(size * size + LANES),
    )


@subroutine
def _respond(tiles: Tiles, filters: FilterTable, row: int) -> None:
    """Put the responses of one row of cliques in `pulls`."""
    size, stride, pulls = filters.size, filters.stride, tiles.pulls
    columns, experts, _ = tiles.precisions.shape
    for column in range(0, columns, 4):
        for expert in range(0, experts, 4):
            responses = (pulls, column * experts + expert, 1, experts)
            for tap_row in range(size):
                taps = (filters.taps, (expert * size + tap_row) * size, size * size, 1)
                corner = (stride * row + tap_row) * tiles.pixels.shape[1] + stride * column
                if tap_row == 0:
                    assign_4x4(responses, taps, (tiles.pixels, corner, stride, 1), size)
                else:
                    add_4x4(responses, taps, (tiles.pixels, corner, stride, 1), size)


@subroutine
def _draw_scales(tiles: Tiles, scales: ScaleTable, columns: int) -> None:
    """Draw a precision for each response of the first `columns` cliques."""
    for column in range(columns):
        for expert in range(len(scales.heights)):
            index = column * tiles.pulls.shape[1] + expert
            response = load(tiles.pulls, index)
            precision = draw_precision(scales, expert, response, tiles.odds, tiles.random_state)
            store(tiles.precisions, index, precision)


@subroutine
def _draw_states(
    tiles: Tiles, filters: FilterTable, gate: GateTable, row: int, columns: int
) -> None:
    """Draw a state for each of the first `columns` cliques, and take its precisions."""
    experts, absent = tiles.pulls.shape[1], gate.heights.size
    for column in range(columns):
        if column % 4 == 0:
            measure_states(gate, tiles.pulls, column, tiles.precisions, tiles.odds)
        store(tiles.block, 0, draw_state(gate, tiles.odds, column % 4, tiles.random_state))
        for lane in range(LANES):
            state = int(tiles.block[0, 0, lane])
            exists = tiles.cliques[row, column, lane]
            tiles.states[column, lane] = (state if exists else absent) * filters.matrices.shape[1]
            for expert in range(experts):
                precision = gate.precisions[numba.uintp(state * experts + expert)]
                tiles.precisions[column, expert, lane] = precision


@subroutine
def _draw_precisions(tiles: Tiles, filters: FilterTable, potentials: Potentials, row: int) -> None:
    """Draw the precisions λ of one row of cliques, and leave λ × response in `pulls`."""
    _respond(tiles, filters, row)
    columns = (tiles.diagonal.shape[1] + filters.size) // filters.stride - 1
    if potentials.gate.heights.size:
        _draw_states(tiles, filters, potentials.gate, row, columns)
    else:
        _draw_scales(tiles, potentials.scales, columns)
    for column in range(columns):
        exists = load(tiles.cliques, row * tiles.cliques.shape[1] + column)
        for expert in range(filters.experts):
            index = column * tiles.pulls.shape[1] + expert
            precision = load(tiles.precisions, index) * exists
            store(tiles.precisions, index, precision)
            store(tiles.pulls, index, precision * load(tiles.pulls, index))


@subroutine
def _add_gradient(tiles: Tiles, filters: FilterTable, top: int, height: int) -> None:
    """Add to g the row of cliques whose first pixels are in row `top` of the tile."""
    width, experts, stride = tiles.diagonal.shape[1], tiles.pulls.shape[1], filters.stride
    span = filters.size // stride * experts
    for phase in range(stride):
        for first in range(0, filters.size, 4):
            adjoint = (
                filters.adjoint,
                phase * filters.adjoint.size // stride + first * span,
                span,
                1,
            )
            for clique in range(0, width // stride, 4):
                pulls = (tiles.pulls, clique * experts, experts, 1)
                assign_4x4((tiles.block, 0, 4, 1), adjoint, pulls, span)
                for r in range(min(4, filters.size - first)):
                    row = top + first + r
                    for s in range(min(4, width // stride - clique) if 0 <= row < height else 0):
                        index = 2 * (row * width + (clique + s) * stride + phase)
                        gradient = load(tiles.sides, index) - load(tiles.block, 4 * r + s)
                        store(tiles.sides, index, gradient)


@subroutine
def _add_precision(tiles: Tiles, filters: FilterTable, top: int, height: int) -> None:
    """Add the same row of cliques to Q."""
    width, experts = tiles.diagonal.shape[1], tiles.pulls.shape[1]
    band, bandwidth = tiles.band, tiles.band.shape[1] - 5
    span, pairs = filters.size * experts, filters.pairs
    for first in range(0, len(pairs), 4):
        gap = pairs[first, 2]
        for column in range(0, width - gap, 4):
            products = (filters.products, first * span, span, 1)
            precisions = (tiles.precisions, (column + gap) * experts, experts, 1)
            assign_4x4((tiles.block, 0, 4, 1), products, precisions, span - gap * experts)
            for r in range(4):
                left_row, right_row = top + pairs[first + r, 0], top + pairs[first + r, 1]
                if 0 <= left_row < height and 0 <= right_row < height:
                    left, right = left_row * width + column, right_row * width + column + gap
                    index = entry(bandwidth, max(left, right), min(left, right))
                    for s in range(min(4, width - gap - column)):
                        store(band, index, load(band, index) + load(tiles.block, 4 * r + s))
                        index += bandwidth + 5


@subroutine
def _add_states(tiles: Tiles, filters: FilterTable, top: int, height: int) -> None:
    """Do the same for gated cliques, whose few possible parts of Q are tabulated."""
    size, width = filters.size, tiles.diagonal.shape[1]
    band, bandwidth = tiles.band, tiles.band.shape[1] - 5
    for column in range((width + size) // filters.stride - 1):
        left = (column + 1) * filters.stride - size
        first_row, first_column = max(-top, 0), max(-left, 0)
        last_column = min(size, width - left)
        for row in range(first_row, min(size, height - top)):
            for tap_column in range(first_column, last_column):
                tap, skipped = row * size + tap_column, first_row * size
                for other in range(skipped, tap + 1, LANES):
                    offset = tap * (tap + 1) // 2 + other
                    gather(tiles.entries, other, filters.matrices, tiles.states[column], offset)
                pixel = (top + row) * width + left + tap_column
                for other_row in range(first_row, row + 1):
                    start = entry(bandwidth, pixel, (top + other_row) * width + left)
                    for c in range(
                        first_column, last_column if other_row < row else tap_column + 1
                    ):
                        value = load(tiles.entries, other_row * size + c)
                        store(band, start + c, load(band, start + c) + value)


@subroutine
def _start_row(tiles: Tiles, coupling: NDArray[np.float32], row: int) -> None:
    """Set Q, for one row of pixels, to the observation's stencil. An empty one stands for zero."""
    width, bandwidth = tiles.diagonal.shape[1], tiles.band.shape[1] - 5
    for index in range(row * width * (bandwidth + 5), (row + 1) * width * (bandwidth + 5)):
        store(tiles.band, index, broadcast(0))
    reach, precision = len(coupling) // 2, load(tiles.diagonal, 0)
    for column in range(width if coupling.size else 0):
        pixel = row * width + column
        for up in range(min(reach, row) + 1):
            for right in range(
                -min(reach, column), min(reach, width - 1 - column) + 1 if up else 1
            ):
                other = pixel - up * width + right
                value = precision * coupling[reach - up, reach + right]
                store(tiles.band, entry(bandwidth, pixel, other), value)


@subroutine
def _finish_row(tiles: Tiles, row: int) -> None:
    """Add D and the anchor to a row of pixels that has all its cliques, and factorise it."""
    width, bandwidth = tiles.diagonal.shape[1], tiles.band.shape[1] - 5
    for pixel in range(row * width, (row + 1) * width):
        index = entry(bandwidth, pixel, pixel)
        diagonal = load(tiles.band, index) + load(tiles.diagonal, pixel)
        store(tiles.band, index, fma(diagonal, ANCHOR, diagonal))
        anchor_noise, noise = normal_pair(tiles.random_state)
        gradient = fma(sqrt(diagonal * ANCHOR), anchor_noise, load(tiles.sides, 2 * pixel))
        store(tiles.sides, 2 * pixel, gradient)
        store(tiles.sides, 2 * pixel + 1, noise)
    factor_rows(tiles.band, bandwidth, row * width, (row + 1) * width, tiles.sides)


@subroutine
def step_tiles(
    tiles: Tiles, filters: FilterTable, potentials: Potentials, coupling: NDArray[np.float32]
) -> None:
    """Draw the precisions of every clique that touches the tiles, then solve for their step."""
    height, width, _ = tiles.diagonal.shape
    stride, margin = filters.stride, filters.size - filters.stride
    for first in range(0, height + margin, stride):
        for row in range(first, min(first + stride, height)):
            _start_row(tiles, coupling, row)
        _draw_precisions(tiles, filters, potentials, first // stride)
        top = first - margin
        _add_gradient(tiles, filters, top, height)
        if filters.matrices.size:
            _add_states(tiles, filters, top, height)
        else:
            _add_precision(tiles, filters, top, height)
        for row in range(max(top, 0), top + stride):
            _finish_row(tiles, row)
    back_substitute(tiles.band, tiles.band.shape[1] - 5, height * width, tiles.sides)
