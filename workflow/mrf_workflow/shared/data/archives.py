"""Named images in one .npz file. Names stay out of paths, so any text can be a name."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: Further arrays and numbers that belong to each image, by its name and then by theirs.
Extras = Mapping[str, Mapping[str, Any]]


def write_images(
    path: Path, images: Mapping[str, NDArray[Any]], extras: Extras | None = None
) -> None:
    """Write `images` as `arr_0`, `arr_1` and so on, beside the array `names`.

    An extra such as "std" becomes `std_0`, `std_1` and so on.
    """
    more = {
        f"{key}_{index}": value
        for index, name in enumerate(images)
        for key, value in (extras or {}).get(name, {}).items()
    }
    np.savez(path, *images.values(), names=np.array(list(images), dtype=str), **more)


def image_names(path: Path) -> list[str]:
    with np.load(path) as archive:
        return archive["names"].tolist()


def read_images(path: Path, names: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
    """Return the images with these names, or all of them."""
    keys = {name: f"arr_{index}" for index, name in enumerate(image_names(path))}
    with np.load(path) as archive:
        return {name: archive[keys[name]] for name in (keys if names is None else names)}


def read_extras(path: Path, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return the extras of the images with these names."""
    everyone = image_names(path)
    extras: dict[str, dict[str, Any]] = {name: {} for name in names}
    with np.load(path) as archive:
        for key, _, index in (file.rpartition("_") for file in archive.files):
            if key not in ("", "arr") and (name := everyone[int(index)]) in extras:
                value = archive[f"{key}_{index}"]
                extras[name][key] = value if value.ndim else value.item()
    return extras
