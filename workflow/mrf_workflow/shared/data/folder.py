"""Collect the images in a user's folder as 8-bit arrays."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images import read_grey, read_image
from mrf.images.picture import implied_range
from mrf_workflow.shared.data.photographs import write_cropped

#: SSIM needs room for its window of 11 pixels.
SMALLEST_SIDE = 11


def collect(
    photographs: Path,
    files: dict[str, str],
    crop: int | None,
    colour: bool,
    data_range: float | None = None,
) -> None:
    """Collect `files`, which maps names to paths."""
    images = {name: _read(path, colour, data_range) for name, path in files.items()}
    write_cropped(photographs, images, crop)


def _read(path: str, colour: bool, data_range: float | None) -> NDArray[np.uint8]:
    levels = read_grey(path, data_range)
    if min(levels.shape) < SMALLEST_SIDE:
        raise InputError(
            f"{path} is less than {SMALLEST_SIDE} pixels high or wide, which is too small to "
            "score: take it out of the folder"
        )
    if colour and (pixels := read_image(path).pixels).ndim == 3:
        white = 255 if pixels.dtype == np.uint8 else data_range or implied_range(pixels)
        levels = np.divide(255.0 * pixels, np.float32(white))
    return levels.round().clip(0, 255).astype(np.uint8)
