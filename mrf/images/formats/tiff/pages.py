"""Which pages of a TIFF file are its content, as opposed to previews of it."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tifffile import FILETYPE, TiffFile, TiffPage

from mrf.errors import InputError
from mrf.images.formats.tiff import samples
from mrf.images.picture import check_size

#: A page no larger than this, beside one of four times its sides, is a thumbnail on sight.
_THUMBNAIL_SIDE = 256
#: Others must correlate with the large page by this much, when both are shrunk to a few pixels.
_LIKENESS = 0.8
_LIKENESS_SIDE = 8


class Form(NamedTuple):
    """What pages must share to be planes of one array."""

    height: int
    width: int
    depth: int
    samples: int
    dtype: Any
    photometric: int


def page_at(tiff: TiffFile, number: int) -> TiffPage:
    return tiff.pages.get(number).aspage()


def content_pages(tiff: TiffFile) -> dict[int, Form]:
    """Return the pages to read, by number, once the headers show that the file is whole."""
    if not tiff.pages:
        raise ValueError("it ends before its first page")
    full, reduced = {}, {}
    for number in range(len(tiff.pages)):
        page = page_at(tiff, number)
        check_size(page.imagedepth * page.imagelength, page.imagewidth)
        if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
            raise ValueError("it ends before its pixels do")
        form = Form(
            page.imagelength,
            page.imagewidth,
            page.imagedepth,
            page.samplesperpixel,
            page.dtype,
            page.photometric,
        )
        if page.subfiletype & (FILETYPE.REDUCEDIMAGE | FILETYPE.MASK):
            reduced[number] = form
        else:
            full[number] = form
    _check_last_link(tiff)
    if not full and tiff.pages.first.subifds:
        raise InputError("it is a camera's raw file: develop it to a PNG or plain TIFF")
    forms = full or reduced
    largest = max(forms, key=lambda number: forms[number].height * forms[number].width)
    large = [number for number, form in forms.items() if form == forms[largest]]
    return {
        number: form
        for number, form in forms.items()
        if not _is_thumbnail(tiff, number, form, large, forms[largest])
    }


def _check_last_link(tiff: TiffFile) -> None:
    """tifffile skips a link to a page beyond the file's end, as in a stack that was cut short."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    link = tiff.filehandle.read(tiff.tiff.offsetsize)
    if struct.unpack(tiff.tiff.offsetformat, link)[0] >= tiff.filehandle.size:
        raise ValueError("it ends before its next page")


def _is_thumbnail(tiff: TiffFile, number: int, form: Form, large: list[int], full: Form) -> bool:
    """Judge a page that is not flagged as one. A small page of other content is kept."""
    if form[:2] == full[:2] or 2 * form.height > full.height + 1 or 2 * form.width > full.width + 1:
        return False
    if max(form[:2]) <= min(_THUMBNAIL_SIDE, max(full[:2]) / 4):
        return True
    small = _sketch(page_at(tiff, number))
    nearest = sorted(large, key=lambda other: abs(other - number))[:2]
    return not small.any() or any(
        small @ _sketch(page_at(tiff, other)) > _LIKENESS for other in {large[0], *nearest}
    )


def _sketch(page: TiffPage) -> NDArray[np.float64]:
    """Return a few pixels of a page, with zero mean and unit length."""
    grey = samples.to_pixels(samples.decode(page)[0], page)[..., :3].mean(axis=2, dtype=np.float32)
    image = Image.fromarray(np.nan_to_num(grey))
    values = np.array(image.resize((_LIKENESS_SIDE,) * 2, Image.Resampling.BOX), float).ravel()
    values -= values.mean()
    return values / (np.linalg.norm(values) or 1)
