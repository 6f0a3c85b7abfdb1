"""Cholesky factorisation and triangular solves of band matrices, one matrix a lane.

Entry (i, j) of a lower triangle is vector i × (bandwidth + 4) + j + bandwidth of `band`, so that
any block of it is a strided matrix. The order and the bandwidth are multiples of 4, and all the
work is done on 4 × 4 blocks. The factor's diagonal is stored as its reciprocal.

`lefts` holds, for each block of rows, its first column that is not zero. It never decreases, so the
factor is zero before it too.
"""

import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import inline, subroutine
from mrf.simd.products import block_product
from mrf.simd.vectors import Vector, fma, load, sqrt, store

Vectors = NDArray[np.float32]

_subtract_4x4 = block_product(4, 4, "-=")
_subtract_4x2 = block_product(4, 2, "-=")
_subtract_4x1 = block_product(4, 1, "-=")


@inline
def entry(bandwidth: int, row: int, column: int) -> int:
    """Return where an entry of the lower triangle is stored."""
    return row * (bandwidth + 4) + column + bandwidth


@inline
def _triangle(band: Vectors, corner: int, stride: int) -> tuple[Vector, ...]:
    """Load a diagonal block's lower triangle, row by row."""
    second, third, fourth = corner + stride, corner + 2 * stride, corner + 3 * stride
    return (
        load(band, corner),
        load(band, second), load(band, second + 1),
        load(band, third), load(band, third + 1), load(band, third + 2),
        load(band, fourth), load(band, fourth + 1), load(band, fourth + 2), load(band, fourth + 3),
    )  # fmt: skip


@inline
def _substitute(triangle: tuple[Vector, ...], values: Vectors, start: int, step: int) -> None:
    """Solve a 4 × 4 lower-triangular system in place."""
    d0, l10, d1, l20, l21, d2, l30, l31, l32, d3 = triangle
    x0 = load(values, start) * d0
    x1 = (load(values, start + step) - l10 * x0) * d1
    x2 = (load(values, start + 2 * step) - l20 * x0 - l21 * x1) * d2
    x3 = (load(values, start + 3 * step) - l30 * x0 - l31 * x1 - l32 * x2) * d3
    store(values, start, x0)
    store(values, start + step, x1)
    store(values, start + 2 * step, x2)
    store(values, start + 3 * step, x3)


@inline
def _factor_block(band: Vectors, corner: int, stride: int) -> None:
    for row in range(4):
        for column in range(row + 1):
            here, above = corner + row * stride, corner + column * stride
            value = load(band, here + column)
            for j in range(column):
                value = fma(load(band, here + j) * -1, load(band, above + j), value)
            value = 1 / sqrt(value) if row == column else value * load(band, above + column)
            store(band, here + column, value)


@subroutine
def factor_rows(
    band: Vectors, bandwidth: int, lefts: NDArray[np.int64], first: int, stop: int, sides: Vectors
) -> None:
    """Turn rows `first` to `stop` of Q into those of L, and of `sides[:, 0]` into L⁻¹ of it.

    The rows above must be done. The rows below are not read, so they may still be incomplete.
    """
    stride = bandwidth + 4
    for row in range(first, stop, 4):
        left = lefts[row // 4]
        these_rows = (band, entry(bandwidth, row, left), stride, 1)
        for column in range(left, row + 4, 4):
            block = entry(bandwidth, row, column)
            earlier_rows = (band, entry(bandwidth, column, left), stride, 1)
            _subtract_4x4((band, block, stride, 1), these_rows, earlier_rows, column - left)
            if column < row:
                triangle = _triangle(band, entry(bandwidth, column, column), stride)
                for r in range(4):
                    _substitute(triangle, band, block + r * stride, 1)
        corner = entry(bandwidth, row, row)
        _factor_block(band, corner, stride)
        _subtract_4x1((sides, 2 * row, 2, 1), these_rows, (sides, 2 * left, 1, 2), row - left)
        _substitute(_triangle(band, corner, stride), sides, 2 * row, 2)


@subroutine
def back_substitute(
    band: Vectors, bandwidth: int, lefts: NDArray[np.int64], sides: Vectors
) -> None:
    """Multiply both columns of `sides` by L⁻ᵀ, in place."""
    stride = bandwidth + 4
    for row in range(4 * lefts.size - 4, -1, -4):
        d0, l10, d1, l20, l21, d2, l30, l31, l32, d3 = _triangle(
            band, entry(bandwidth, row, row), stride
        )
        # Read from its last row up, the transposed block is lower-triangular too.
        for side in range(2):
            _substitute(
                (d3, l32, d2, l31, l21, d1, l30, l20, l10, d0), sides, 2 * row + 6 + side, -2
            )
        for column in range(lefts[row // 4], row, 4):
            transposed = (band, entry(bandwidth, row, column), 1, stride)
            _subtract_4x2((sides, 2 * column, 2, 1), transposed, (sides, 2 * row, 1, 2), 4)
