"""Which pixels a pixel depends on (Figure 1.5 of the chapter)."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

Offset = tuple[int, int]
Indices = NDArray[np.intp]


def window(reach: int) -> list[Offset]:
    """Return the (down, right) offsets of the square about a pixel, the nearest first."""
    offsets = [(down, right) for down, right in product(range(-reach, reach + 1), repeat=2)]
    return sorted(offsets, key=lambda offset: offset[0] ** 2 + offset[1] ** 2)


def causal(reach: int) -> list[Offset]:
    """Return those of the `window` that are above the pixel, or in its row and to its left.

    >>> causal(1)
    [(-1, 0), (0, -1), (-1, -1), (-1, 1)]
    """
    return [offset for offset in window(reach) if offset < (0, 0)]
