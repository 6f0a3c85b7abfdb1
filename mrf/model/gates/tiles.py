"""A gated field's part of the step on tiles.

A state's part of Q is tabulated, so a clique costs the same whatever the number of filters. Q is
built in blocks, each between two squares of the stride's side. A block is the sum of the tables of
the few cliques that hold both squares, and only that sum is moved into the lanes.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.model.base import TileStep
from mrf.model.gates.states import GateTable, draw_state, gate_table, measure_states
from mrf.simd.compilation import kernel, subroutine
from mrf.simd.products import assign_4x4, whole_blocks
from mrf.simd.vectors import LANES, broadcast, gather, load, store, vector_array
from mrf.tiles.banded import entry
from mrf.tiles.cells import TASK_TYPES, Sweep, load_tiles, move_tiles
from mrf.tiles.step import Tiles, allocate_tiles, finish_rows


class _Filters(NamedTuple):
    """Flat tables, padded with zeros. Taps are in the order of Q's rows: square by square."""

    #: [filter, tap]
    taps: NDArray[np.float32]
    #: [state, block, entry]: Σ_i λ_gi f_ia f_ib, and a last state of zeros.
    matrices: NDArray[np.float32]
    #: Where a state's block between two squares of the clique starts, and the length of a state.
    blocks: NDArray[np.int64]
    length: int


class _Scratch(NamedTuple):
    """Memory for four cliques, and for a tile's states."""

    taps: NDArray[np.float32]
    #: The responses, which become λ × response.
    pulls: NDArray[np.float32]
    squares: NDArray[np.float32]
    odds: NDArray[np.float32]
    #: (cliques, lanes)
    states: NDArray[np.int64]
    #: (cliques of a pixel, lanes): where to read a table.
    starts: NDArray[np.int64]
    #: What was read.
    entries: NDArray[np.float32]


@cache
def _block_taps(squares: int, area: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where each block starts, and the two taps of every entry of a state."""
    blocks = np.zeros((squares, squares), np.int64)
    taps: list[NDArray[np.int64]] = []
    for own, other in zip(*np.tril_indices(squares), strict=True):
        blocks[own, other] = sum(part.shape[1] for part in taps)
        within = np.tril_indices(area) if own == other else np.indices((area, area)).reshape(2, -1)
        taps.append(np.add(within, [[own * area], [other * area]]))
        # Each block is whole vectors, so that no read straddles two cache lines.
        taps[-1] = np.pad(taps[-1], [(0, 0), (0, -taps[-1].shape[1] % LANES)])
    return blocks, np.hstack(taps)


def _arranged(
    filters: NDArray[np.float64], precisions: NDArray[np.float64], stride: int
) -> _Filters:
    count, span = len(filters), filters.shape[1] // stride
    taps = np.zeros((whole_blocks(count), whole_blocks(filters[0].size)), np.float32)
    squared = filters.reshape(count, span, stride, span, stride).swapaxes(2, 3)
    taps[:count, : filters[0].size] = squared.reshape(count, -1)
    blocks, (first, second) = _block_taps(span**2, stride**2)
    matrices = vector_array(len(precisions) + 1, first.size // LANES).reshape(-1, first.size)
    columns = taps[:count].T.copy()
    products = columns[first] * columns[second]
    np.matmul(precisions.astype(np.float32), products.T, out=matrices[:-1])
    return _Filters(taps.ravel(), matrices.ravel(), blocks, matrices.shape[1])


def _scratch(tiles: Tiles, experts: int, states: int) -> _Scratch:
    entries = tiles.stride**4 + -(tiles.stride**4) % LANES
    return _Scratch(
        vector_array(4, whole_blocks(tiles.size**2)),
        vector_array(4, experts),
        vector_array(4, experts),
        vector_array(4, states),
        np.zeros((tiles.cliques[..., 0].size, LANES), np.int64),
        np.zeros(((tiles.size // tiles.stride) ** 2, LANES), np.int64),
        vector_array(max(entries, experts + LANES)),
    )


@subroutine
def _respond(tiles: Tiles, filters: _Filters, work: _Scratch, first: int, count: int) -> None:
    """Put in `pulls` the responses of `count` cliques from number `first` on."""
    stride, span, pitch = tiles.stride, tiles.size // tiles.stride, tiles.pixels.shape[1]
    across = tiles.places.shape[1] // stride + span - 1
    area, experts = work.taps.shape[1], work.pulls.shape[1]
    for clique in range(count):
        row, column = divmod(first + clique, across)
        index = clique * area
        for top in range(row * stride, (row + span) * stride, stride):
            for left in range(column * stride, (column + span) * stride, stride):
                for start in range(top * pitch + left, (top + stride) * pitch + left, pitch):
                    for c in range(stride):
                        store(work.taps, index + c, load(tiles.pixels, start + c))
                    index += stride
    for expert in range(0, experts, 4):
        taps = (filters.taps, expert * area, area, 1)
        assign_4x4((work.pulls, expert, 1, experts), taps, (work.taps, 0, area, 1), area)


@subroutine
def _draw_states(tiles: Tiles, gate: GateTable, work: _Scratch, first: int, count: int) -> None:
    """Draw the states of the same cliques, and turn their responses into pulls."""
    across, experts = (tiles.places.shape[1] + tiles.size) // tiles.stride - 1, work.pulls.shape[1]
    measure_states(gate, work.pulls, work.squares, work.odds)
    for clique in range(count):
        row, column = divmod(first + clique, across)
        store(work.entries, 0, draw_state(gate, work.odds, clique, tiles.random_state))
        for lane in range(LANES):
            state = int(work.entries[0, lane]) if tiles.cliques[row, column, lane] else gate.states
            work.states[first + clique, lane], work.starts[0, lane] = state, state * experts
        for expert in range(0, experts, LANES):
            gather(work.entries, expert, gate.precisions, work.starts, expert, 1)
        for expert in range(experts):
            index = clique * experts + expert
            store(work.pulls, index, load(work.pulls, index) * load(work.entries, expert))


@subroutine
def _add_gradient(tiles: Tiles, filters: _Filters, work: _Scratch, first: int, count: int) -> None:
    """Add the same cliques to g."""
    stride, span = tiles.stride, tiles.size // tiles.stride
    rows, columns = tiles.places.shape[0] // stride, tiles.places.shape[1] // stride
    area, experts = work.taps.shape[1], work.pulls.shape[1]
    for tap in range(0, area, 4):
        pulls = (work.pulls, 0, experts, 1)
        assign_4x4((work.taps, tap, 1, area), (filters.taps, tap, 1, area), pulls, experts)
    for clique in range(count):
        row, column = divmod(first + clique, columns + span - 1)
        for a in range(max(span - 1 - row, 0), min(span, rows + span - 1 - row)):
            for b in range(max(span - 1 - column, 0), min(span, columns + span - 1 - column)):
                place = tiles.places[
                    (row + a - span + 1) * stride, (column + b - span + 1) * stride
                ]
                tap = clique * area + (a * span + b) * stride**2
                for n in range(stride**2):
                    index = 2 * (place + n)
                    store(tiles.sides, index, load(tiles.sides, index) - load(work.taps, tap + n))


@subroutine
def _sum_block(tiles: Tiles, filters: _Filters, work: _Scratch, own: int, other: int) -> None:
    """Put in `entries` the block of Q between two squares, which are counted row by row."""
    span, area = tiles.size // tiles.stride, tiles.stride**2
    columns = tiles.places.shape[1] // tiles.stride
    row, column = divmod(own, columns)
    up, right, terms = row - other // columns, other % columns - column, 0
    for a in range(up, span):
        for b in range(max(-right, 0), min(span, span - right)):
            clique = (row + span - 1 - a) * (columns + span - 1) + column + span - 1 - b
            block = filters.blocks[a * span + b, (a - up) * span + b + right]
            for lane in range(LANES):
                work.starts[terms, lane] = work.states[clique, lane] * filters.length + block
            terms += 1
    if terms:
        for n in range(0, area * (area + 1) // 2 if own == other else area * area, LANES):
            gather(work.entries, n, filters.matrices, work.starts, n, terms)
    else:
        for n in range(area * area):
            store(work.entries, n, broadcast(0))


@subroutine
def _write_square(tiles: Tiles, filters: _Filters, work: _Scratch, own: int) -> None:
    """Write one square's rows of Q, from where they stop being zero to the diagonal."""
    area = tiles.stride**2
    for other in range(tiles.lefts[own * area // 4] // area, own + 1):
        _sum_block(tiles, filters, work, own, other)
        taken = 0
        for r in range(area):
            row, count = own * area + r, r + 1 if own == other else area
            start = entry(tiles.bandwidth, row, other * area)
            for c in range(max(tiles.lefts[row // 4] - other * area, 0), count):
                store(tiles.band, start + c, load(work.entries, taken + c))
            taken += count


_ONE = np.ones((1, 1))


@kernel(
    numba.typeof(_arranged(_ONE[None], _ONE, 1)),
    numba.typeof(gate_table(_ONE, _ONE[0])),
    numba.typeof(_scratch(allocate_tiles(1, 1, 1, 1), 4, 4)),
    *TASK_TYPES,
)
def _sweep(
    filters: _Filters,
    gate: GateTable,
    work: _Scratch,
    tiles: Tiles,
    fields: tuple[Any, ...],
    start: int,
    stop: int,
) -> None:
    sweep = Sweep(*fields)
    stride, reach = tiles.stride, tiles.size // tiles.stride - 1
    rows, columns = tiles.places.shape[0] // stride, tiles.places.shape[1] // stride
    cliques = (rows + reach) * (columns + reach)
    for first in range(start, stop, LANES):
        load_tiles(tiles, sweep, first, stop)
        for clique in range(0, cliques, 4):
            count = min(4, cliques - clique)
            _respond(tiles, filters, work, clique, count)
            _draw_states(tiles, gate, work, clique, count)
            _add_gradient(tiles, filters, work, clique, count)
        for row in range(rows):
            for square in range(row * columns, (row + 1) * columns):
                _write_square(tiles, filters, work, square)
            finish_rows(tiles, sweep.coupling, row * stride)
        move_tiles(tiles, sweep, first, stop)


def _step(
    filters: _Filters, gate: GateTable, tiles: Tiles, sweep: Sweep, start: int, stop: int
) -> None:
    experts = filters.taps.size // whole_blocks(tiles.size**2)
    _sweep(
        filters, gate, _scratch(tiles, experts, gate.heights.size), tiles, tuple(sweep), start, stop
    )


def tile_step(
    filters: NDArray[np.float64],
    precisions: NDArray[np.float64],
    log_weights: NDArray[np.float64],
    stride: int,
) -> TileStep:
    """Return the step of the gated field with these parameters."""
    return partial(
        _step, _arranged(filters, precisions, stride), gate_table(precisions, log_weights)
    )
