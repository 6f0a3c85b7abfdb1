"""A Field of Experts' part of the step on tiles. The cliques are taken a row at a time."""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.model.base import TileStep
from mrf.model.experts.scales import SCALE_TABLE_TYPE, ScaleTable, draw_precision
from mrf.simd.compilation import kernel, subroutine
from mrf.simd.products import add_4x4, assign_4x4, whole_blocks
from mrf.simd.vectors import LANES, broadcast, load, store, vector_array
from mrf.tiles.banded import entry
from mrf.tiles.cells import TASK_TYPES, Sweep, load_tiles, move_tiles
from mrf.tiles.step import Tiles, finish_rows


class _Filters(NamedTuple):
    """Flat matrices, padded with zeros, and arranged so that the step reads them in order."""

    #: [filter, tap row, tap column], for the responses.
    taps: NDArray[np.float32]
    #: [tap row, (tap column from the right, filter)], for the gradient.
    adjoint: NDArray[np.float32]
    #: [pair, (left tap's column from the right, filter)]: products of two taps, for Q.
    products: NDArray[np.float32]
    #: For each pair: the left tap's row, the right tap's row, and the columns between them.
    #: Each block of four pairs has one distance. Padding has rows that no tile reaches.
    pairs: NDArray[np.int64]


class _Row(NamedTuple):
    """Memory for a row of cliques."""

    #: (cliques, filters): the precisions λ, and the responses, which become λ × response.
    precisions: NDArray[np.float32]
    pulls: NDArray[np.float32]
    odds: NDArray[np.float32]
    block: NDArray[np.float32]


def _arranged(filters: NDArray[np.float64]) -> _Filters:
    count, size, _ = filters.shape
    taps = np.zeros((whole_blocks(count), size, size), np.float32)
    taps[:count] = filters
    adjoint = np.zeros((whole_blocks(size), size, len(taps)), np.float32)
    adjoint[:size] = taps.transpose(1, 2, 0)[:, ::-1]
    products, pairs = [], []
    for gap in range(size):
        left, right = np.triu_indices(size) if gap == 0 else np.indices((size, size)).reshape(2, -1)
        products.append(np.zeros((whole_blocks(left.size), *adjoint.shape[1:]), np.float32))
        products[-1][: left.size, : size - gap] = adjoint[left, gap:] * adjoint[right, : size - gap]
        pairs.append(np.full((len(products[-1]), 3), (-(2**20), -(2**20), gap)))
        pairs[-1][: left.size, 0], pairs[-1][: left.size, 1] = left, right
    return _Filters(
        taps.ravel(), adjoint.ravel(), np.concatenate(products).ravel(), np.concatenate(pairs)
    )


def _row(columns: int, experts: int, scales: int) -> _Row:
    # The last block of the gradient may read, and ignore, three cliques more.
    experts = whole_blocks(experts)
    shapes = (columns, experts), (columns + 3, experts), (scales,), (4, 4)
    return _Row(*(vector_array(*shape) for shape in shapes))


@subroutine
def _clear_row(tiles: Tiles, top: int) -> None:
    """Set Q to zero for one row of pixels."""
    length = tiles.places.shape[1] * (tiles.bandwidth + 5)
    for index in range(top * length, (top + 1) * length):
        store(tiles.band, index, broadcast(0))


@subroutine
def _draw_precisions(
    tiles: Tiles, filters: _Filters, scales: ScaleTable, row: _Row, number: int
) -> None:
    """Draw the precisions of the row of cliques of that number, and find their pulls."""
    size, pitch = tiles.size, tiles.pixels.shape[1]
    columns, experts, _ = row.precisions.shape
    for column in range(0, columns, 4):
        for expert in range(0, experts, 4):
            responses = (row.pulls, column * experts + expert, 1, experts)
            for tap_row in range(size):
                taps = (filters.taps, (expert * size + tap_row) * size, size * size, 1)
                pixels = (tiles.pixels, (number + tap_row) * pitch + column, 1, 1)
                if tap_row == 0:
                    assign_4x4(responses, taps, pixels, size)
                else:
                    add_4x4(responses, taps, pixels, size)
    for column in range(tiles.places.shape[1] + size - 1):
        exists = load(tiles.cliques, number * columns + column)
        for expert in range(len(scales.heights)):
            index = column * experts + expert
            response = load(row.pulls, index)
            drawn = draw_precision(scales, expert, response, row.odds, tiles.random_state)
            store(row.precisions, index, drawn * exists)
            store(row.pulls, index, drawn * exists * response)


@subroutine
def _add_gradient(tiles: Tiles, filters: _Filters, row: _Row, top: int) -> None:
    """Add to g the row of cliques whose first pixels are in row `top` of the tile."""
    (height, width), experts = tiles.places.shape, row.pulls.shape[1]
    span = tiles.size * experts
    for first in range(0, tiles.size, 4):
        adjoint = (filters.adjoint, first * span, span, 1)
        for column in range(0, width, 4):
            pulls = (row.pulls, column * experts, experts, 1)
            assign_4x4((row.block, 0, 4, 1), adjoint, pulls, span)
            for r in range(max(-top - first, 0), min(4, tiles.size - first, height - top - first)):
                for s in range(4):
                    index = 2 * ((top + first + r) * width + column + s)
                    store(tiles.sides, index, load(tiles.sides, index) - load(row.block, 4 * r + s))


@subroutine
def _add_precision(tiles: Tiles, filters: _Filters, row: _Row, top: int) -> None:
    """Add the same row of cliques to Q."""
    (height, width), experts = tiles.places.shape, row.pulls.shape[1]
    band, bandwidth = tiles.band, tiles.bandwidth
    span, pairs = tiles.size * experts, filters.pairs
    for first in range(0, len(pairs), 4):
        gap = pairs[first, 2]
        for column in range(0, width - gap, 4):
            products = (filters.products, first * span, span, 1)
            precisions = (row.precisions, (column + gap) * experts, experts, 1)
            assign_4x4((row.block, 0, 4, 1), products, precisions, span - gap * experts)
            for r in range(4):
                left_row, right_row = top + pairs[first + r, 0], top + pairs[first + r, 1]
                if 0 <= left_row < height and 0 <= right_row < height:
                    left, right = left_row * width + column, right_row * width + column + gap
                    index = entry(bandwidth, max(left, right), min(left, right))
                    for s in range(min(4, width - gap - column)):
                        store(band, index, load(band, index) + load(row.block, 4 * r + s))
                        index += bandwidth + 5


@kernel(
    numba.typeof(_arranged(np.ones((1, 1, 1)))),
    SCALE_TABLE_TYPE,
    numba.typeof(_row(1, 1, 1)),
    *TASK_TYPES,
)
def _sweep(
    filters: _Filters,
    scales: ScaleTable,
    row: _Row,
    tiles: Tiles,
    fields: tuple[Any, ...],
    start: int,
    stop: int,
) -> None:
    sweep = Sweep(*fields)
    height, margin = len(tiles.places), tiles.size - 1
    for first in range(start, stop, LANES):
        load_tiles(tiles, sweep, first, stop)
        for number in range(height + margin):
            if number < height:
                _clear_row(tiles, number)
            _draw_precisions(tiles, filters, scales, row, number)
            _add_gradient(tiles, filters, row, number - margin)
            _add_precision(tiles, filters, row, number - margin)
            if number >= margin:
                finish_rows(tiles, sweep.coupling, number - margin)
        move_tiles(tiles, sweep, first, stop)


def _step(
    filters: _Filters, scales: ScaleTable, tiles: Tiles, sweep: Sweep, start: int, stop: int
) -> None:
    row = _row(tiles.cliques.shape[1], *scales.heights.shape)
    _sweep(filters, scales, row, tiles, tuple(sweep), start, stop)


def tile_step(filters: NDArray[np.float64], scales: ScaleTable) -> TileStep:
    """Return the step of the field with these filters and potentials."""
    return partial(_step, _arranged(filters), scales)
