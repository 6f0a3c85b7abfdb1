"""PNG. Pixels go through libpng, since Pillow would cut 16-bit colour to 8 bits."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import imagecodecs
from PIL import ExifTags, PngImagePlugin

from mrf.errors import InputError
from mrf.images.formats import pillow
from mrf.images.picture import Picture
from mrf.images.resolution import Resolution, from_whole_metres, stated_resolution

MAX_METADATA_BYTES = 256_000_000

_HEADER_END = 33  # The signature and the IHDR chunk come first, and have fixed lengths.
_COLOUR_CHUNKS = (b"cHRM", b"cICP", b"gAMA", b"sRGB")
_RESOLUTION = struct.Struct(">II?")  # across, down, and whether that is to a metre


def read(path: Path) -> Picture:
    with _room_for_metadata(), pillow.opened(path) as image:
        image.load()  # EXIF may follow the pixels.
        profile, tags = image.info.get("icc_profile"), pillow.exif(image)
    data = path.read_bytes()
    chunks = dict(_chunks(data, (*_COLOUR_CHUNKS, b"pHYs")))
    resolution = _resolution(chunks.pop(b"pHYs")) if b"pHYs" in chunks else None
    # This expands palettes, depths below 8 bits and transparent colours.
    channels = imagecodecs.png_decode(data)
    picture = Picture.from_channels(
        channels, profile=profile, colour_chunks=tuple(chunks.items()), resolution=resolution
    )
    return picture.upright(tags.get(ExifTags.Base.Orientation))


@contextmanager
def _room_for_metadata() -> Iterator[None]:
    """Lift Pillow's limit of 1 MB, which printers' profiles and editors' histories pass."""
    limits = PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_METADATA_BYTES
    try:
        yield
    except ValueError as error:
        if "MAX_TEXT" not in str(error):
            raise
        raise InputError(
            f"it has over {MAX_METADATA_BYTES // 10**6} MB of text or profile, which is the limit"
        ) from error
    finally:
        PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY = limits


def _chunks(data: bytes, names: tuple[bytes, ...]) -> Iterator[tuple[bytes, bytes]]:
    """Yield the name and content of the wanted chunks that precede the pixels."""
    file = io.BytesIO(data)
    file.seek(_HEADER_END)
    chunks = PngImagePlugin.ChunkStream(file)
    while True:
        name, start, length = chunks.read()
        if name == b"IDAT":
            return
        if name in names:
            yield name, data[start : start + length]
        file.seek(start + length + 4)  # past the checksum


def _resolution(chunk: bytes) -> Resolution | None:
    x, y, metric = _RESOLUTION.unpack_from(chunk)
    return from_whole_metres(x, y) if metric else stated_resolution(x, y, None)


def write(file: BinaryIO, picture: Picture) -> None:
    data = memoryview(imagecodecs.png_encode(picture.channels()))
    chunks = dict(picture.colour_chunks)
    if picture.profile:
        chunks.pop(b"sRGB", None)  # A file should not have both.
        chunks[b"iCCP"] = b"ICC profile\0\0" + zlib.compress(picture.profile)
    if resolution := picture.resolution:
        metric = resolution.per("m")
        x, y = map(round, metric or (resolution.x, resolution.y))
        if min(x, y) > 0 and max(x, y) < 2**31:
            chunks[b"pHYs"] = _RESOLUTION.pack(x, y, metric)
    file.write(data[:_HEADER_END])
    for name, content in chunks.items():
        PngImagePlugin.putchunk(file, name, content)
    file.write(data[_HEADER_END:])
