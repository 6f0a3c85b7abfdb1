"""From the samples that a TIFF page stores to pixels: black at 0, and not multiplied by alpha."""

import mmap
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffPage

from mrf.errors import InputError
from mrf.images.picture import Picture

_COLOUR_SAMPLES = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
}

#: Neighbouring entries of a display table differ by less than this. A palette's colours jump.
_GRADUAL_STEP = 16


def is_one_picture(page: TiffPage) -> bool:
    """Return whether the samples are grey or colour, with alpha, rather than separate channels."""
    if page.dtype is None or page.dtype.kind not in "buif":
        raise InputError("its samples are not real numbers of a depth that can be read")
    photometric = PHOTOMETRIC(page.photometric)
    if photometric not in _COLOUR_SAMPLES:
        name = "CMYK" if photometric == PHOTOMETRIC.SEPARATED else photometric.name
        raise InputError(f"its colour space is {name}: convert it to RGB")
    if photometric == PHOTOMETRIC.YCBCR and page.bitspersample != 8 and not _is_jpeg(page):
        raise InputError("YCbCr is read only in 8 bits: convert it to RGB")
    extras = page.samplesperpixel - _COLOUR_SAMPLES[photometric]
    return extras in (0, 1) and EXTRASAMPLE.UNSPECIFIED not in page.extrasamples


def meaning(page: TiffPage) -> PHOTOMETRIC:
    """Return what the decoded samples stand for, which is not always how a viewer shows them."""
    photometric = PHOTOMETRIC(page.photometric)
    measured = page.parent.is_imagej or page.parent.is_ome
    if photometric == PHOTOMETRIC.YCBCR:
        return PHOTOMETRIC.RGB
    if photometric == PHOTOMETRIC.PALETTE:
        steps = np.abs(np.diff(_palette(page).astype(int), axis=0)).max(axis=1)
        gradual = np.median(steps[: np.flatnonzero(steps).max(initial=0) + 1]) < _GRADUAL_STEP
        if page.bitspersample > 8 or (measured and gradual):
            return PHOTOMETRIC.MINISBLACK
    # tifffile labels a saved boolean array min-is-white, though its author means True as white.
    boolean = page.bitspersample == 1 and page.parent.is_shaped
    if photometric == PHOTOMETRIC.MINISWHITE and (measured or boolean):
        return PHOTOMETRIC.MINISBLACK
    return photometric


def decode(page: TiffPage, skipped: int = 0) -> NDArray[Any]:
    """Return (depth, rows, columns, samples) values.

    A large stack may list only its first page. `skipped` counts the pages' worth of values that
    lie between that one's and those wanted.
    """
    tiff = page.parent
    if page.photometric == PHOTOMETRIC.YCBCR and not _is_jpeg(page):
        return _decode_ycbcr(page)[None]
    if skipped:
        assert page.dtype is not None
        tiff.filehandle.seek(page.dataoffsets[0] + skipped * page.nbytes)
        stored = tiff.filehandle.read_array(tiff.byteorder + page.dtype.char, page.size)
    else:
        stored = page.asarray(maxworkers=1)
    # Planar and interleaved samples both come last.
    stored = np.moveaxis(stored.reshape(page.shaped), 0, -1).reshape(*page.shaped[1:4], -1)
    # tifffile reads and writes 24 bits high byte first. Other programs use the file's byte order.
    low_first = tiff.byteorder == "<" and not tiff.is_shaped
    if page.bitspersample == 24 and stored.dtype.kind == "u" and low_first:
        stored = stored.byteswap() >> 8
    return stored


def _is_jpeg(page: TiffPage) -> bool:
    """Return whether the JPEG decoder has already turned YCbCr into RGB."""
    jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    return jpeg and page.planarconfig == PLANARCONFIG.CONTIG


def _decode_ycbcr(page: TiffPage) -> NDArray[np.uint8]:
    """libtiff knows the subsampling, the coefficients and the reference black and white."""
    with (
        Path(page.parent.filehandle.path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        rgba = imagecodecs.tiff_decode(data, page.index, asrgb=True)
    # It applies an orientation's flips but not its turn, so the flips are undone.
    flips = (page.tags.valueof("Orientation", 1) - 1) % 4 + 1
    return Picture(rgba[..., : page.samplesperpixel]).upright(flips).pixels


def _palette(page: TiffPage) -> NDArray[np.uint8]:
    palette = np.asarray(page.colormap).T
    # Entries have 16 bits, but some programs fill only the low 8.
    return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)


def to_pixels(stored: NDArray[Any], page: TiffPage) -> NDArray[Any]:
    """Convert the (rows, columns, samples) values of one plane."""
    photometric = meaning(page)
    if photometric == PHOTOMETRIC.PALETTE:
        colours = _palette(page)[stored[..., 0].astype(np.uint16)]
        return np.dstack([colours, stored[..., 1:].astype("u1")])
    white: float = 1.0 if stored.dtype.kind == "f" else 2**page.bitspersample - 1
    stored = stored.copy()
    if page.bitspersample < 8:
        stored, white = (stored.astype(np.uint16) * 255 // white).astype(np.uint8), 255
    if photometric == PHOTOMETRIC.MINISWHITE:
        if stored.dtype.kind != "u":
            raise InputError("it stores white as 0 and has no value for black: save black as 0")
        stored[..., 0] = white - stored[..., 0]
    if EXTRASAMPLE.ASSOCALPHA in page.extrasamples and stored.shape[2] > 1:
        partial = (stored[..., -1] > 0) & (stored[..., -1] < white)
        samples = stored[partial]
        colours = samples[:, :-1] / (samples[:, -1:] / white)
        stored[partial, :-1] = (
            colours if stored.dtype.kind == "f" else colours.round().clip(0, white)
        )
    return stored
