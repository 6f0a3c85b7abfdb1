"""JPEG and the other formats that Pillow reads at their full depth."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base as Tag

from mrf.errors import InputError
from mrf.images.picture import TOO_LARGE, Picture, check_size
from mrf.images.resolution import METRES_AN_INCH, Resolution, from_whole_metres, stated_resolution

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP")
_EXIF_UNITS = {2: "inch", 3: "cm"}
_JFIF_UNITS = {1: "inch", 2: "cm"}
_MAX_JFIF_DENSITY = 65535
_MAX_EXIF_NUMBER = 2**32 - 1


@contextmanager
def opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Open a file, and check from its header that it is one image within the size limit."""
    with warnings.catch_warnings():
        # Pillow warns of damaged metadata, and of sizes that are within our limit.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        try:
            with Image.open(path, formats=_FORMATS) as image:
                check_size(image.height, image.width)
                # The further frames of a phone's JPEG ("MPO") are previews and gain maps.
                if image.format != "MPO" and (frames := getattr(image, "n_frames", 1)) > 1:
                    raise InputError(
                        f"it is an animation of {frames} frames: save them as a TIFF stack"
                    )
                yield image
        except Image.DecompressionBombError as error:
            raise InputError(TOO_LARGE) from error
        except Image.UnidentifiedImageError as error:
            raise InputError(
                "it is damaged, or not a PNG, TIFF, JPEG, BMP, GIF, PGM, PPM, WebP or .npy file"
            ) from error


def exif(image: Image.Image) -> dict[int, Any]:
    """Return the main EXIF tags, or none if they cannot be read."""
    try:
        return dict(image.getexif())
    except SyntaxError, ValueError, struct.error:
        return {}


def read(path: Path) -> Picture:
    with opened(path) as image:
        if image.mode == "CMYK":
            raise InputError("its colour space is CMYK: convert it to RGB")
        if image.mode == "F":
            channels = np.array(image)
        else:
            mode = "L" if image.mode in ("1", "L") else "RGB"
            channels = np.array(image.convert(mode + "A" * image.has_transparency_data))
        tags = exif(image)
        picture = Picture.from_channels(
            channels, profile=image.info.get("icc_profile"), resolution=_resolution(image, tags)
        )
        return picture.upright(tags.get(Tag.Orientation))


def _resolution(image: Image.Image, tags: dict[int, Any]) -> Resolution | None:
    """Read the fields themselves, since Pillow's "dpi" is 72 for a JPEG that states none."""
    if image.format == "BMP":
        x, y = image.info.get("dpi", (0, 0))
        return from_whole_metres(round(x / METRES_AN_INCH), round(y / METRES_AN_INCH))
    x, y = image.info.get("jfif_density", (0, 0))
    jfif = stated_resolution(x, y, _JFIF_UNITS.get(image.info.get("jfif_unit", 0)))
    x, y = tags.get(Tag.XResolution), tags.get(Tag.YResolution)
    if (jfif and jfif.unit) or not (isinstance(x, Real) and isinstance(y, Real)):
        return jfif
    return stated_resolution(float(x), float(y), _EXIF_UNITS.get(tags.get(Tag.ResolutionUnit, 2)))


def write(file: BinaryIO, picture: Picture) -> None:
    """Write a JPEG that loses little: high quality, and colour at full resolution."""
    Image.fromarray(picture.pixels).save(
        file,
        "JPEG",
        quality=98,
        subsampling="4:4:4",
        icc_profile=picture.profile,
        **_resolution_options(picture.resolution),
    )


def _resolution_options(resolution: Resolution | None) -> dict[str, Any]:
    """Use JPEG's own field for the small whole numbers that it holds, and EXIF for the rest."""
    if resolution is None:
        return {}
    dpi = resolution.per("inch")
    x, y = dpi or (resolution.x, resolution.y)
    if dpi and all(0.5 < n <= _MAX_JFIF_DENSITY and abs(n - round(n)) < 0.01 for n in dpi):
        return {"dpi": dpi}
    if max(x, y) > _MAX_EXIF_NUMBER:
        return {}
    tags = Image.Exif()
    tags.update({Tag.XResolution: x, Tag.YResolution: y, Tag.ResolutionUnit: 2 if dpi else 1})
    return {"exif": tags}
