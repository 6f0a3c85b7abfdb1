"""JPEG and the other formats that Pillow reads at their full depth."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageFile

from mrf.errors import InputError
from mrf.images.picture import TOO_LARGE, Picture, check_size, stack_error

_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP")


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
                    raise stack_error(frames)
                yield image
        except Image.DecompressionBombError as error:
            raise InputError(TOO_LARGE) from error
        except Image.UnidentifiedImageError as error:
            raise InputError(
                "it is damaged, or not a PNG, TIFF, JPEG, BMP, GIF, PGM, PPM, WebP or .npy file"
            ) from error


def orientation(image: Image.Image) -> object:
    """Return the EXIF orientation, or None where it is missing or cannot be read."""
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError, ValueError, struct.error:
        return None


def read(path: Path) -> Picture:
    with opened(path) as image:
        if image.mode == "CMYK":
            raise InputError("its colour space is CMYK: convert it to RGB")
        if image.format == "PPM" and image.mode == "RGB":
            decoder, _, _, arguments = image.tile[0]
            if decoder != "raw" and isinstance(arguments, tuple) and arguments[-1] > 255:
                raise InputError("colour PPM is read only in 8 bits: save it as PNG or TIFF")
        if image.mode in ("I", "I;16"):
            channels = np.array(image).astype(np.uint16)
        elif image.mode == "F":
            channels = np.array(image)
        else:
            mode = "L" if image.mode in ("1", "L") else "RGB"
            channels = np.array(image.convert(mode + "A" * image.has_transparency_data))
        picture = Picture.from_channels(channels, profile=image.info.get("icc_profile"))
        return picture.upright(orientation(image))


def write(path: Path, picture: Picture) -> None:
    """Write a JPEG that loses little: high quality, and colour at full resolution."""
    image = Image.fromarray(picture.pixels)
    image.save(path, "JPEG", quality=98, subsampling="4:4:4", icc_profile=picture.profile)
