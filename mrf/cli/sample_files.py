"""Writing samples of a prior."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.util import montage

from mrf.files import atomic_file
from mrf.images import Picture, write_image


def write_samples(path: Path, samples: NDArray[Any]) -> None:
    """Write (count, H, W) samples as they are to .npy, or as a grid to an image file."""
    if path.suffix.lower() == ".npy":
        with atomic_file(path) as file:
            np.save(file, samples)
        return
    # The prior leaves brightness free, and its samples differ widely in contrast.
    levels = samples - samples.min(axis=(1, 2), keepdims=True)
    levels *= 255 / levels.max(axis=(1, 2), keepdims=True).clip(1e-12)
    columns = math.ceil(math.sqrt(len(samples)))
    grid = montage(
        levels.round().astype(np.uint8),
        fill=255,
        grid_shape=(math.ceil(len(samples) / columns), columns),
        padding_width=2 if len(samples) > 1 else 0,
    )
    write_image(path, Picture(grid))
