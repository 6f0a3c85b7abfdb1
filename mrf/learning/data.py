"""The training images, as a source of random cliques and patches."""

import hashlib
from collections.abc import Iterable
from copy import copy

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.sampling.cliques import Cliques


class TrainingSet:
    """Grey images of any sizes, held in one array. With `mirror`, their mirror images too."""

    def __init__(self, images: Iterable[ArrayLike], mirror: bool = False) -> None:
        arrays = [np.asarray(image) for image in images]
        if not arrays or any(array.ndim != 2 or array.dtype.kind not in "uif" for array in arrays):
            raise InputError("training needs a sequence of grey images, each of shape (H, W)")
        if mirror:
            arrays += [array[:, ::-1] for array in arrays]
        self._shapes = np.array([array.shape for array in arrays])
        self._starts = np.cumsum([0, *self._shapes.prod(axis=1)])
        self._pixels = np.concatenate([array.ravel() for array in arrays], dtype=np.float32)
        if bad := np.count_nonzero(~np.isfinite(self._pixels)):
            raise InputError(f"the training images have {bad} NaN or infinite pixels")
        low, high = self._pixels.min(), self._pixels.max()
        if not 1 < high - low < 4 * 255:
            raise InputError(
                f"the training images span {low:g} to {high:g}; scale them to grey levels 0-255"
            )

    def digest(self) -> str:
        """Return a hash of the images."""
        digest = hashlib.sha256(self._shapes.tobytes())
        digest.update(self._pixels.data)
        return digest.hexdigest()

    def dithered(self, sigma: float, seed: int) -> TrainingSet:
        """Return the images plus Gaussian noise."""
        noisy = copy(self)
        if sigma:
            noise = np.random.default_rng([seed, 1]).standard_normal(self._pixels.size, np.float32)
            noisy._pixels = self._pixels + np.float32(sigma) * noise
        return noisy

    def cliques(self, size: int, count: int, rng: np.random.Generator, batches: int = 1) -> Cliques:
        """Draw `count` squares for each batch, with every place in every image equally likely."""
        places = np.maximum(self._shapes - size + 1, 0)
        ends = np.cumsum(places.prod(axis=1))
        if ends[-1] == 0:
            raise InputError(f"training needs an image of at least {size}×{size} pixels")
        # In order, the draws read memory front to back.
        drawn = np.sort(rng.integers(ends[-1], size=batches * count))
        image = np.repeat(np.arange(len(ends)), np.diff(np.searchsorted(drawn, ends), prepend=0))
        row, column = np.divmod(ends[image] - 1 - drawn, places[image, 1])
        widths = self._shapes[image, 1]
        corners = self._starts[image] + row * widths + column
        return Cliques(self._pixels, corners.reshape(batches, -1), widths.reshape(batches, -1))

    def patches(self, size: int, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
        """Draw squares in the same way, as (count, size, size)."""
        return self.cliques(size, count, rng).matrix(size).reshape(count, size, size)
