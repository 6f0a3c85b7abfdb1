"""Collect the photographs of BSDS300 or of scikit-image as 8-bit arrays."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage import data

from mrf.images import to_grey
from mrf_workflow.shared.data.archives import write_images


def collect_bsds300(
    archive: Path, photographs: Path, files: dict[str, str], crop: int | None, colour: bool
) -> None:
    """Collect `files`, which maps names to paths in the verified archive."""
    with zipfile.ZipFile(archive) as bundle:
        images = {name: _decode(bundle.open(path), colour) for name, path in files.items()}
    write_cropped(photographs, images, crop)


def collect_bundled(
    photographs: Path, files: dict[str, str], crop: int | None, colour: bool
) -> None:
    """Collect the photographs of these names that are installed with scikit-image."""
    images = {
        name: data.stereo_motorcycle()[0] if name == "motorcycle_left" else getattr(data, name)()
        for name in files
    }
    write_cropped(photographs, {name: _as(colour, images[name]) for name in files}, crop)


def write_cropped(path: Path, images: Mapping[str, NDArray[Any]], crop: int | None) -> None:
    """Write the central `crop` × `crop` pixels of each image, or all of them."""
    write_images(path, {name: centre(image, crop) for name, image in images.items()})


def centre(image: NDArray[Any], side: int | None) -> NDArray[Any]:
    """Return the central square of this side, or the whole image."""
    if side is None:
        return image
    top, left = (max(length - side, 0) // 2 for length in image.shape[:2])
    return image[top : top + side, left : left + side]


def _decode(stream: IO[bytes], colour: bool) -> NDArray[np.uint8]:
    with stream, Image.open(stream) as image:
        return _as(colour, np.asarray(image))


def _as(colour: bool, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return pixels if colour or pixels.ndim == 2 else to_grey(pixels)
