"""Moving tiles between images and vector lanes: the compiled entry point of a sweep."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.model.base import EPSILON
from mrf.sampling.filter_tables import FilterTable, filter_table
from mrf.sampling.potentials import PLACEHOLDER, Potentials, potential_tables
from mrf.sampling.solver import Images
from mrf.sampling.tile_step import Tiles, allocate_tiles, step_tiles
from mrf.simd.compilation import inline, kernel, subroutine
from mrf.simd.vectors import LANES, broadcast, store

# A pixel that must not move takes part in the solve with a precision that pins it.
_PINNED = np.float32(1e12)


class Cells(NamedTuple):
    """A grid over each image of a stack. A cell is a tile and the gutters below and right of it.

    The grid wraps around every image. Where the boundary is not toroidal, the cliques across the
    seam are left out, so that no lane is spent on the slivers that an unwrapped grid would leave.
    """

    row_edges: NDArray[np.int64]
    column_edges: NDArray[np.int64]
    #: (images, 2): how far each image's grid is shifted.
    shifts: NDArray[np.int64]
    #: (cells, 4): each cell's random generator, so that no result depends on lanes or threads.
    seeds: NDArray[np.uint32]
    toroidal: bool


@inline
def _locate(cells: Cells, index: int, margin: int) -> tuple[Any, int, int, int, int]:
    """Return the image, top, left, height and width of a cell's tile."""
    across, down = cells.column_edges.size - 1, cells.row_edges.size - 1
    image, row, column = index // (across * down), index // across % down, index % across
    top, left = cells.row_edges[row], cells.column_edges[column]
    height = cells.row_edges[row + 1] - top - margin
    width = cells.column_edges[column + 1] - left - margin
    return image, top + cells.shifts[image, 0], left + cells.shifts[image, 1], height, width


@inline
def _wrap(index: int, length: int) -> Any:
    """Return index % length for 0 <= index < 2 length. Unsigned, it spares numba a sign test."""
    return numba.uintp(index - length if index >= length else index)


@subroutine
def _clear(array: NDArray[np.float32], value: float) -> None:
    for index in range(array.size // LANES):
        store(array, index, broadcast(value))


@subroutine
def _gather(
    tiles: Tiles,
    lane: Any,
    cells: Cells,
    index: int,
    margin: int,
    stride: int,
    images: Images,
    values: Images,
    precision: Images,
) -> None:
    image, top, left, height, width = _locate(cells, index, margin)
    _, rows, columns = images.shape
    image, lane = numba.uintp(image), numba.uintp(lane)
    corner = (left - margin) % columns
    last_row, last_column = (rows, columns) if cells.toroidal else (rows - margin, columns - margin)
    for r in range(height + 2 * margin):
        y, x = (top - margin + r) % rows, corner
        for c in range(width + 2 * margin):
            tiles.pixels[r, c, lane] = images[image, numba.uintp(y), numba.uintp(x)]
            x = x + 1 if x + 1 < columns else 0
    for r in range((height + margin) // stride):
        if (top - margin + r * stride) % rows < last_row:
            x = corner
            for c in range((width + margin) // stride):
                tiles.cliques[r, c, lane] = x < last_column
                x = x + stride if x + stride < columns else 0
    left %= columns
    for r in range(height):
        y = numba.uintp((top + r) % rows)
        for c in range(width):
            x = _wrap(left + c, columns)
            weight, pixel = precision[image, y, x], images[image, y, x]
            if weight < np.inf:
                tiles.diagonal[r, c, lane] = weight + np.float32(EPSILON)
                gradient = weight * (values[image, y, x] - pixel) - np.float32(EPSILON) * pixel
                tiles.sides[r, c, 0, lane] = gradient
    for word in range(4):
        tiles.random_state[word, lane] = cells.seeds[index, word]


@subroutine
def _scatter(
    tiles: Tiles,
    lane: Any,
    cells: Cells,
    index: int,
    margin: int,
    images: Images,
    drift: Images,
    relaxation: float,
) -> None:
    image, top, left, height, width = _locate(cells, index, margin)
    _, rows, columns = images.shape
    image, lane = numba.uintp(image), numba.uintp(lane)
    step_share, noise_share = np.float32(1 + relaxation), np.float32(np.sqrt(1 - relaxation**2))
    left %= columns
    for r in range(height):
        y = numba.uintp((top + r) % rows)
        for c in range(width):
            if tiles.diagonal[r, c, lane] != _PINNED:
                x, step = _wrap(left + c, columns), tiles.sides[r, c, 0, lane]
                images[image, y, x] += step_share * step + noise_share * tiles.sides[r, c, 1, lane]
                if drift.size:
                    drift[image, y, x] += step


def _strided(dimensions: int, *, readonly: bool = False) -> numba.types.Array:
    return numba.types.Array(numba.float32, dimensions, "A", readonly=readonly)


_EDGES = np.zeros(2, np.int64)


@kernel(
    numba.typeof(allocate_tiles(1, 1, 1, 1, 1, 1)),
    numba.typeof(filter_table(PLACEHOLDER)),
    numba.typeof(potential_tables(PLACEHOLDER)),
    numba.float32[:, ::1],
    numba.typeof(Cells(_EDGES, _EDGES, _EDGES[None], np.zeros((1, 4), np.uint32), True)),
    _strided(3),
    _strided(3, readonly=True),
    _strided(3, readonly=True),
    _strided(3),
    numba.float64,
    numba.intp,
    numba.intp,
)
def sweep_cells(
    tiles: Tiles,
    filters: FilterTable,
    potentials: Potentials,
    coupling: NDArray[np.float32],
    cells: Cells,
    images: Images,
    values: Images,
    precision: Images,
    drift: Images,
    relaxation: float,
    start: int,
    stop: int,
) -> None:
    """Update the tiles of cells `start` to `stop` in place, and add their Q⁻¹g to `drift`."""
    margin = filters.size - filters.stride
    for first in range(start, stop, LANES):
        lanes = min(LANES, stop - first)
        # Whatever a tile leaves unfilled is pinned pixels without cliques.
        _clear(tiles.cliques, 0.0)
        _clear(tiles.sides, 0.0)
        _clear(tiles.diagonal, float(_PINNED))
        for lane in range(lanes):
            _gather(
                tiles, lane, cells, first + lane, margin, filters.stride, images, values, precision
            )
        step_tiles(tiles, filters, potentials, coupling)
        for lane in range(lanes):
            _scatter(tiles, lane, cells, first + lane, margin, images, drift, relaxation)
