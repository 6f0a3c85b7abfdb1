"""Moving tiles between images and vector lanes."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import inline, subroutine
from mrf.simd.vectors import LANES, broadcast, store
from mrf.tiles.banded import back_substitute
from mrf.tiles.step import Tiles, allocate_tiles

Images = NDArray[np.float32]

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


class Sweep(NamedTuple):
    """What the tiles of one sweep read and write. The stacks all have one shape."""

    cells: Cells
    images: Images
    #: The observation: see `mrf.sampling.solver.Evidence`. An empty coupling is none.
    values: Images
    precision: Images
    coupling: NDArray[np.float32]
    #: Each pixel's Q⁻¹g is added to this, unless it is empty.
    drift: Images
    relaxation: float
    #: The precision that pulls every pixel to zero.
    epsilon: float


@subroutine
def _locate(tiles: Tiles, lane: int, sweep: Sweep, index: int) -> None:
    """Give a lane the frame of a cell's tile, its cliques and its random generator."""
    cells, (_, rows, columns) = sweep.cells, sweep.images.shape
    stride, margin = tiles.stride, tiles.size - tiles.stride
    across, down = cells.column_edges.size - 1, cells.row_edges.size - 1
    image, row, column = index // (across * down), index // across % down, index % across
    top = (cells.row_edges[row] + cells.shifts[image, 0]) % rows
    left = (cells.column_edges[column] + cells.shifts[image, 1]) % columns
    height = cells.row_edges[row + 1] - cells.row_edges[row] - margin
    width = cells.column_edges[column + 1] - cells.column_edges[column] - margin
    for n, value in enumerate((image, top, left, height, width)):
        tiles.frames[lane, n] = value
    corner = (left - margin) % columns
    last_row, last_column = (rows, columns) if cells.toroidal else (rows - margin, columns - margin)
    for r in range((height + margin) // stride):
        if (top - margin + r * stride) % rows < last_row:
            x = corner
            for c in range((width + margin) // stride):
                tiles.cliques[r, c, lane] = x < last_column
                x = x + stride if x + stride < columns else 0
    for word in range(4):
        tiles.random_state[word, lane] = cells.seeds[index, word]


@inline
def _frame(tiles: Tiles, lane: Any) -> tuple[Any, int, int, int, int]:
    frame = tiles.frames[lane]
    return numba.uintp(frame[0]), frame[1], frame[2], frame[3], frame[4]


@inline
def _wrap(index: int, length: int) -> Any:
    """Return index % length for 0 <= index < 2 length. Unsigned, it spares numba a sign test."""
    return numba.uintp(index - length if index >= length else index)


@subroutine
def _clear(array: NDArray[np.float32], value: float) -> None:
    for index in range(array.size // LANES):
        store(array, index, broadcast(value))


@inline
def _load_pixels(tiles: Tiles, lane: Any, images: Images, r: Any) -> None:
    """Copy one row of a tile with its margin."""
    image, top, left, height, width = _frame(tiles, lane)
    margin, (_, rows, columns) = tiles.size - tiles.stride, images.shape
    if r < height + 2 * margin:
        y, x = numba.uintp((top - margin + r) % rows), (left - margin) % columns
        for c in range(width + 2 * margin):
            tiles.pixels[numba.uintp(r), numba.uintp(c), lane] = images[image, y, numba.uintp(x)]
            x = x + 1 if x + 1 < columns else 0


@inline
def _load_evidence(tiles: Tiles, lane: Any, sweep: Sweep, r: int) -> None:
    """Set the observation's part of Q and g, for one row of a tile."""
    images, values, precision = sweep.images, sweep.values, sweep.precision
    image, top, left, height, width = _frame(tiles, lane)
    y, epsilon = _wrap(top + r, images.shape[1]), np.float32(sweep.epsilon)
    for c in range(width if r < height else 0):
        x = _wrap(left + c, images.shape[2])
        weight, pixel = precision[image, y, x], images[image, y, x]
        if weight < np.inf:
            place = numba.uintp(tiles.places[numba.uintp(r), numba.uintp(c)])
            tiles.diagonal[place, lane] = weight + epsilon
            tiles.sides[place, 0, lane] = weight * (values[image, y, x] - pixel) - epsilon * pixel


@inline
def _move_row(tiles: Tiles, lane: Any, sweep: Sweep, r: int) -> None:
    images, drift, relaxation = sweep.images, sweep.drift, sweep.relaxation
    image, top, left, height, width = _frame(tiles, lane)
    step_share, noise_share = np.float32(1 + relaxation), np.float32(np.sqrt(1 - relaxation**2))
    y = _wrap(top + r, images.shape[1])
    for c in range(width if r < height else 0):
        place = numba.uintp(tiles.places[numba.uintp(r), numba.uintp(c)])
        if tiles.diagonal[place, lane] != _PINNED:
            x, step = _wrap(left + c, images.shape[2]), tiles.sides[place, 0, lane]
            images[image, y, x] += step_share * step + noise_share * tiles.sides[place, 1, lane]
            if drift.size:
                drift[image, y, x] += step


@subroutine
def load_tiles(tiles: Tiles, sweep: Sweep, first: int, stop: int) -> None:
    """Fill the lanes with the tiles of the cells from `first` on, and before `stop`."""
    # Whatever a tile leaves unfilled is pinned pixels without cliques.
    _clear(tiles.cliques, 0.0)
    _clear(tiles.sides, 0.0)
    _clear(tiles.diagonal, float(_PINNED))
    lanes = min(LANES, stop - first)
    for lane in range(lanes):
        _locate(tiles, lane, sweep, first + lane)
    # Row by row, so that a vector is still in the first-level cache when its next lane is written.
    for r in range(len(tiles.pixels)):
        for lane in range(lanes):
            _load_pixels(tiles, numba.uintp(lane), sweep.images, r)
    for r in range(len(tiles.places)):
        for lane in range(lanes):
            _load_evidence(tiles, numba.uintp(lane), sweep, r)


@subroutine
def move_tiles(tiles: Tiles, sweep: Sweep, first: int, stop: int) -> None:
    """Solve for the step of the same tiles, once they are factorised, and take it."""
    back_substitute(tiles.band, tiles.bandwidth, tiles.lefts, tiles.sides)
    for r in range(len(tiles.places)):
        for lane in range(min(LANES, stop - first)):
            _move_row(tiles, numba.uintp(lane), sweep, r)


def _strided(*, readonly: bool = False) -> numba.types.Array:
    return numba.types.Array(numba.float32, 3, "A", readonly=readonly)


_EDGES = np.zeros(2, np.int64)
_CELLS = numba.typeof(Cells(_EDGES, _EDGES, _EDGES[None], np.zeros((1, 4), np.uint32), True))
_STACKS = _strided(), _strided(readonly=True), _strided(readonly=True)

#: The types of the arguments that a kind's kernel ends with: tiles, sweep, first and last cell.
#: The sweep comes as a plain tuple, since numba lets only such arrays differ in their layout.
TASK_TYPES = (
    numba.typeof(allocate_tiles(1, 1, 1, 1)),
    numba.types.Tuple(
        (_CELLS, *_STACKS, numba.float32[:, ::1], _strided(), numba.float64, numba.float64)
    ),
    numba.intp,
    numba.intp,
)
