"""Named images in one .npz file. Names stay out of paths, so any text can be a name."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def write_images(path: Path, images: Mapping[str, NDArray[Any]]) -> None:
    """Write `images` as `arr_0`, `arr_1` and so on, beside the array `names`."""
    np.savez(path, *images.values(), names=np.array(list(images), dtype=str))


def read_images(path: Path, names: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
    """Return the images with these names, or all of them."""
    with np.load(path) as archive:
        keys = {name: f"arr_{index}" for index, name in enumerate(archive["names"].tolist())}
        return {name: archive[keys[name]] for name in (keys if names is None else names)}
