"""Reading clean images in grey levels 0-255, the units of a model."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.grey import luma, to_grey
from mrf.images.picture import Picture
from mrf.images.reading import read_image
from mrf.images.shared_levels import Kind, SharedLevels
from mrf.levels import training_levels


class GreyLevels:
    """Converts the planes of some files alike, as `mrf.train` converts arrays.

    Alpha is ignored. Colour becomes grey unless `colour` is true; in 8 bits, exactly as by
    `to_grey`. `data_range` is the value of white in files that are not of 8 bits.
    """

    def __init__(
        self,
        paths: list[Path],
        data_range: float | None = None,
        axis: int | None = None,
        colour: bool = False,
    ) -> None:
        self._data_range, self._colour = data_range, colour
        self._shared = SharedLevels(paths, axis, self._values, training_levels)

    def convert(self, picture: Picture, kind: Kind, path: Path) -> NDArray[np.float32]:
        """Return one plane of the file `path`."""
        try:
            values = self._values(picture)
            if kind.dtype == np.uint8:
                return values.astype(np.float32)
            if self._data_range is None:
                return self._shared.of(kind).to_grey(values)
            return training_levels([values], self._data_range).to_grey(values)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _values(self, picture: Picture) -> NDArray[Any]:
        pixels = picture.pixels
        if count := np.count_nonzero(~np.isfinite(pixels)):
            raise InputError(f"it has {count} NaN or infinite values")
        if self._colour or pixels.ndim == 2:
            return pixels
        if pixels.dtype == np.uint8:
            return to_grey(pixels)
        grey = luma(pixels)
        return (grey if pixels.dtype.kind == "f" else np.rint(grey)).astype(pixels.dtype)


def read_series(
    paths: Iterable[str | os.PathLike[str]], data_range: float | None = None, colour: bool = False
) -> Iterator[NDArray[np.float32]]:
    """Yield the image of each file in grey levels, under one scale; see `GreyLevels`."""
    files = [Path(path) for path in paths]
    levels = GreyLevels(files, data_range, colour=colour)
    for path in files:
        picture = read_image(path)
        yield levels.convert(picture, Kind(picture.pixels.dtype, 0, 1), path)


def read_grey(path: str | os.PathLike[str], data_range: float | None = None) -> NDArray[np.float32]:
    """Read one image as (H, W) grey levels; see `GreyLevels`."""
    return next(read_series([path], data_range))


def read_colour(
    path: str | os.PathLike[str], data_range: float | None = None
) -> NDArray[np.float32]:
    """Like `read_grey`, but a colour image stays (H, W, 3)."""
    return next(read_series([path], data_range, colour=True))
