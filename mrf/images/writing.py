"""Writing an image file, in the format that its extension names."""

import os
from pathlib import Path

import numpy as np

from mrf.errors import InputError
from mrf.files import atomic_file
from mrf.images.picture import Picture
from mrf.images.stack import Stack

#: The extensions whose formats hold any depth.
DEEP_SUFFIXES = (".tif", ".tiff", ".npy")

_FORMATS = {
    ".png": "png",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".npy": "npy",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
}
_MAX_SIDE = {"png": 1_000_000, "jpeg": 65_500}  # the limits of libpng and libjpeg


def check_format(path: str | os.PathLike[str], stack: Stack) -> None:
    """Raise `InputError` unless the format of `path` holds the planes, their depth and alpha."""
    kind = _FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        raise InputError(f"cannot write {path}: its extension must be one of {', '.join(_FORMATS)}")
    if kind == "npy" and stack.shape is None:
        raise InputError(f"{path} cannot hold pages that form several arrays: use .tif")
    if kind not in _MAX_SIDE:
        return
    if len(stack) > 1:
        raise InputError(f"{path} cannot hold a stack of {len(stack)} planes: use .tif or .npy")
    picture = stack.read(0)
    dtype = picture.pixels.dtype
    if dtype not in (np.uint8, np.uint16):
        raise InputError(f"{path} cannot hold {dtype} values: use .tif or .npy")
    if max(picture.pixels.shape) > _MAX_SIDE[kind]:
        raise InputError(f"{path} cannot hold a side of over {_MAX_SIDE[kind]} pixels: use .tif")
    if kind == "jpeg" and dtype == np.uint16:
        raise InputError(f"{path} cannot hold 16 bits: use .png or .tif")
    if kind == "jpeg" and picture.alpha is not None and picture.alpha.min() < 255:
        raise InputError(f"{path} cannot hold transparency: use .png or .tif")


def write_stack(path: str | os.PathLike[str], stack: Stack) -> None:
    """Write PNG, TIFF, JPEG or .npy atomically, refusing a format that `check_format` refuses."""
    check_format(path, stack)
    with atomic_file(path) as file:
        # Each format's library takes a while to load, so only the one that is needed does.
        match _FORMATS[Path(path).suffix.lower()]:
            case "tiff":
                from mrf.images.formats.tiff import writing

                writing.write(file, stack)
            case "npy":
                from mrf.images.formats import npy

                npy.write(file, stack)
            case "png":
                from mrf.images.formats import png

                png.write(file, stack.read(0))
            case "jpeg":
                from mrf.images.formats import pillow

                pillow.write(file, stack.read(0))


def write_image(path: str | os.PathLike[str], picture: Picture) -> None:
    """Write a file of one plane; see `write_stack`."""
    write_stack(path, Stack.of(picture))
