"""The training images, as a source of random cliques and patches."""

import hashlib
from collections.abc import Iterable
from copy import copy

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array
from mrf.errors import InputError
from mrf.levels import training_levels
from mrf.model.batches import Cliques


def _in_grey_levels(
    images: Iterable[ArrayLike], data_range: float | None
) -> list[NDArray[np.float32]]:
    """Check the images, and convert all those of one dtype alike."""
    arrays = (
        [as_array("a training image", image) for image in images] if np.iterable(images) else []
    )
    if not arrays or any(array.ndim != 2 or array.size == 0 for array in arrays):
        raise InputError("training needs a sequence of grey images, each of shape (H, W)")
    if any(map(np.ma.is_masked, arrays)):
        raise InputError("training needs whole images, but one has masked pixels: crop them away")
    if bad := sum(np.count_nonzero(~np.isfinite(array)) for array in arrays):
        raise InputError(f"the training images have {bad} NaN or infinite pixels")
    levels = {
        dtype: training_levels(
            (array for array in arrays if array.dtype == dtype),
            None if dtype == np.uint8 else data_range,
        )
        for dtype in {array.dtype for array in arrays}
    }
    return [levels[array.dtype].to_grey(array) for array in arrays]


class TrainingSet:
    """Grey images of any sizes, held in one array. With `mirror`, their mirror images too."""

    def __init__(
        self, images: Iterable[ArrayLike], mirror: bool = False, data_range: float | None = None
    ) -> None:
        arrays = _in_grey_levels(images, data_range)
        if mirror:
            arrays += [array[:, ::-1] for array in arrays]
        self._shapes = np.array([array.shape for array in arrays])
        self._starts = np.cumsum([0, *self._shapes.prod(axis=1)])
        self._pixels = np.concatenate([array.ravel() for array in arrays], dtype=np.float32)
        if (span := np.ptp(self._pixels)) <= 1:
            raise InputError(
                f"the training images are all but flat: they span {span:g} grey levels"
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
