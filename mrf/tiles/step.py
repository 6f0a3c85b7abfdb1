"""One Gibbs step on a tile of pixels given all others, with one tile in each vector lane.

Given the hidden components, a tile is Gaussian with the banded precision Q = Σ_i F_iᵀ Λ_i F_i + D,
where Λ holds the precisions drawn for the responses and D those of the observation. With Q = L Lᵀ
and g the gradient of the log-density at x, its mean is x + Q⁻¹g and its noise is L⁻ᵀ N(0, I).
Solving for the step, not the mean, keeps rounding errors in Q from moving the mean.

A kind of field draws its components and adds its part to g. It writes its part of Q a few rows at a
time, and calls `finish_rows` on them, so that they are factorised while still in cache.
"""

from math import lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import subroutine
from mrf.simd.functions import normal_pair
from mrf.simd.products import whole_blocks
from mrf.simd.vectors import LANES, fma, load, sqrt, store, vector_array
from mrf.tiles.banded import entry, factor_rows

#: Q's condition number can pass what float32 can factorise. So each step also conditions on an
#: auxiliary draw u ~ N(x, 1 / (ANCHOR diag Q)). That is one more Gibbs step, so the chain stays
#: exact, and it bounds the condition number of the scaled Q near 1 / ANCHOR.
ANCHOR = 1e-5


class Tiles(NamedTuple):
    """One thread's memory. The last axis of each array of floats is the lane.

    Q's rows take the pixels in squares of the stride's side, since the same cliques hold all the
    pixels of a square.
    """

    size: int
    stride: int
    bandwidth: int
    #: (height, width): each pixel's row of Q.
    places: NDArray[np.int64]
    #: For every four rows of Q, the column before which they are zero.
    lefts: NDArray[np.int64]
    #: (lanes, 5): each tile's image, top, left, height and width.
    frames: NDArray[np.int64]
    #: In: the tile, with a margin as wide as the cliques' overlap.
    pixels: NDArray[np.float32]
    #: In: 1 for each clique that exists, else 0.
    cliques: NDArray[np.float32]
    #: In: D, by place.
    diagonal: NDArray[np.float32]
    #: In: the observation's part of g, in [place, 0]. Out: Q⁻¹g there, and the noise in [place, 1].
    sides: NDArray[np.float32]
    #: In: the random generators.
    random_state: NDArray[np.uint32]
    band: NDArray[np.float32]


def allocate_tiles(height: int, width: int, size: int, stride: int) -> Tiles:
    """Return the memory for tiles of up to `height` × `width` pixels."""
    margin, width = size - stride, width + -width % lcm(4, stride)
    clique_columns = whole_blocks((width + margin) // stride)
    order, reach = np.arange(height * width), margin // stride
    places = order.reshape(-1, width // stride, stride, stride).swapaxes(1, 2).reshape(-1, width)
    row, column = np.divmod(order[::4] // stride**2, width // stride)
    corner = np.maximum(row - reach, 0) * (width // stride) + np.maximum(column - reach, 0)
    lefts = np.minimum.accumulate((corner * stride**2 // 4 * 4)[::-1])[::-1].copy()
    bandwidth = int((order[::4] - lefts).max())
    return Tiles(
        size,
        stride,
        bandwidth,
        np.ascontiguousarray(places),
        lefts,
        frames=np.zeros((LANES, 5), np.int64),
        pixels=vector_array(height + 2 * margin, stride * clique_columns + margin),
        cliques=vector_array((height + margin) // stride, clique_columns),
        diagonal=vector_array(height * width),
        sides=vector_array(height * width, 2),
        random_state=vector_array(4, dtype=np.uint32),
        band=vector_array(height * width, bandwidth + 5),
    )


@subroutine
def _add_coupling(tiles: Tiles, coupling: NDArray[np.float32], top: int) -> None:
    """Add the observation's stencil to `stride` rows of pixels."""
    width, bottom = tiles.places.shape[1], top + tiles.stride
    reach, precision = len(coupling) // 2, load(tiles.diagonal, 0)
    for row in range(top, bottom):
        for column in range(width):
            pixel = tiles.places[row, column]
            for r in range(max(row - reach, 0), min(row + reach + 1, bottom)):
                for c in range(max(column - reach, 0), min(column + reach + 1, width)):
                    if tiles.places[r, c] <= pixel:
                        index = entry(tiles.bandwidth, pixel, tiles.places[r, c])
                        weight = coupling[reach + r - row, reach + c - column]
                        store(tiles.band, index, fma(precision, weight, load(tiles.band, index)))


@subroutine
def finish_rows(tiles: Tiles, coupling: NDArray[np.float32], top: int) -> None:
    """Add the observation and the anchor to `stride` rows of pixels with all their cliques.

    Then factorise them. An empty coupling is none.
    """
    if coupling.size:
        _add_coupling(tiles, coupling, top)
    width, bandwidth = tiles.places.shape[1], tiles.bandwidth
    first, stop = top * width, (top + tiles.stride) * width
    for pixel in range(first, stop):
        index = entry(bandwidth, pixel, pixel)
        diagonal = load(tiles.band, index) + load(tiles.diagonal, pixel)
        store(tiles.band, index, fma(diagonal, ANCHOR, diagonal))
        anchor_noise, noise = normal_pair(tiles.random_state)
        gradient = fma(sqrt(diagonal * ANCHOR), anchor_noise, load(tiles.sides, 2 * pixel))
        store(tiles.sides, 2 * pixel, gradient)
        store(tiles.sides, 2 * pixel + 1, noise)
    factor_rows(tiles.band, bandwidth, tiles.lefts, first, stop, tiles.sides)
