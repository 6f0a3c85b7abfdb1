"""Groups of similar patches. A patch is named by its top-left pixel's index in the flat image."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import cached

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Groups:
    """Group g is the patches corners[starts[g] : starts[g + 1]]."""

    corners: Indices
    starts: Indices

    @classmethod
    def singletons(cls, shape: tuple[int, ...], size: int) -> Self:
        """Return every patch of an image, each in a group of its own."""
        rows, columns = (np.arange(side - size + 1, dtype=np.int64) for side in shape)
        corners = (rows[:, None] * shape[1] + columns).ravel()
        return cls(corners, np.arange(len(corners) + 1))

    @property
    def sizes(self) -> Indices:
        """The number of patches in each group."""
        return np.diff(self.starts)

    def batches(self, patches: int, order: Indices | None = None) -> Iterator[Groups]:
        """Yield all the groups, or those in `order`, with about that many patches at a time."""
        sizes = self.sizes
        if order is None:
            order = np.arange(len(sizes))
        batch_numbers = (np.cumsum(sizes[order]) - 1) // patches
        for batch in np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1):
            starts = np.r_[0, np.cumsum(sizes[batch])]
            offsets = np.repeat(self.starts[batch] - starts[:-1], sizes[batch])
            yield Groups(self.corners[offsets + np.arange(starts[-1])], starts)


@cached(fastmath=True)
def cluster(
    guide: NDArray[np.float32], size: int, threshold: float, radius: int
) -> tuple[Indices, Indices]:
    """Return the corners and starts of disjoint groups that together hold every patch.

    In reading order, each free patch founds a group. It takes the free patches that lie within
    `radius` rows and columns of it, and within a squared distance of `threshold`.
    """
    height, width = guide.shape
    rows, columns = height - size + 1, width - size + 1
    taken = np.zeros((rows, columns), np.bool_)
    corners, starts = np.empty(taken.size, np.int64), np.zeros(taken.size + 1, np.int64)
    distances = np.empty(2 * radius + 1, np.float32)
    patches = groups = 0
    for row, column in np.ndindex(rows, columns):
        if taken[row, column]:
            continue
        left = max(column - radius, 0)
        span = min(column + radius + 1, columns) - left
        # The rows above are all taken. A row of candidates is compared at once, in vector lanes.
        for other_row in range(row, min(row + radius + 1, rows)):
            distances[:] = 0
            for i in range(size):
                for j in range(size):
                    pixel, others = guide[row + i, column + j], guide[other_row + i, left + j :]
                    for n in range(span):
                        distances[n] += (others[n] - pixel) * (others[n] - pixel)
            for n in range(span):
                if distances[n] <= threshold and not taken[other_row, left + n]:
                    taken[other_row, left + n] = True
                    corners[patches] = other_row * width + left + n
                    patches += 1
        groups += 1
        starts[groups] = patches
    return corners, starts[: groups + 1]
