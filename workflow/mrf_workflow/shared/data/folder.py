"""Collect the images in a user's folder as 8-bit arrays."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images import read_series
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
    series = read_series(list(files.values()), data_range, colour=colour)
    images = {
        name: _as_bytes(path, levels)
        for (name, path), levels in zip(files.items(), series, strict=True)
    }
    write_cropped(photographs, images, crop)


def _as_bytes(path: str, levels: NDArray[np.float32]) -> NDArray[np.uint8]:
    if min(levels.shape[:2]) < SMALLEST_SIDE:
        raise InputError(
            f"{path} is less than {SMALLEST_SIDE} pixels high or wide, which is too small to "
            "score: take it out of the folder"
        )
    return levels.round().clip(0, 255).astype(np.uint8)
