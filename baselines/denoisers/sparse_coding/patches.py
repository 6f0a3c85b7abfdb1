"""Take mean-free patches out of an image, and add patches back into one."""

import numpy as np
from numpy.typing import NDArray

from mrf.simd.compilation import cached


def extract(
    image: NDArray[np.float32], corners: NDArray[np.int64], size: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the patches at these flat indices as rows without their means, and the means."""
    windows = np.lib.stride_tricks.sliding_window_view(image, (size, size))
    patches = windows[np.divmod(corners, image.shape[1])].reshape(len(corners), -1)
    means = patches.mean(axis=1, keepdims=True)
    return patches - means, means


@cached()
def accumulate(
    patches: NDArray[np.float32],
    corners: NDArray[np.int64],
    size: int,
    total: NDArray[np.float64],
    count: NDArray[np.float64],
) -> None:
    """Add each patch to its place in `total`, and 1 to the same pixels of `count`."""
    for n, corner in enumerate(corners):
        top, left = divmod(corner, total.shape[1])
        for i in range(size):
            for j in range(size):
                total[top + i, left + j] += patches[n, i * size + j]
                count[top + i, left + j] += 1
