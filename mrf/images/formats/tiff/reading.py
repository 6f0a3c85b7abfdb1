"""Opening a TIFF file as a stack of planes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from numpy.typing import NDArray
from tifffile import PHOTOMETRIC, PLANARCONFIG, RESUNIT, TiffFile, TiffPage

from mrf.images.formats.tiff import imagej, ome, samples
from mrf.images.formats.tiff.layout import Layout, Page
from mrf.images.formats.tiff.pages import content_pages, page_at
from mrf.images.formats.tiff.series import Series, find_series
from mrf.images.picture import SIDEWAYS, Picture
from mrf.images.resolution import Resolution, stated_resolution
from mrf.images.stack import Stack

_UNITS: dict[int, str] = {
    RESUNIT.INCH: "inch",
    RESUNIT.CENTIMETER: "cm",
    RESUNIT.MILLIMETER: "mm",
    RESUNIT.MICROMETER: "µm",
}


@contextmanager
def opened(path: Path, planar_planes: bool) -> Iterator[Stack]:
    """Open a file. See `find_series` for `planar_planes`."""
    # With these flags tifffile would bring in the planes of other files.
    with TiffFile(path, is_mmstack=False, is_ndtiff=False) as tiff:
        forms = content_pages(tiff)
        document = None
        if xml := tiff.ome_metadata:
            with suppress(ParseError):  # The pages are good without it.
                document = ome.Document(xml, path, len(tiff.pages))
        found = find_series(tiff, forms, document, planar_planes)
        planes = [
            (series, page, depth, sample)
            for series in found
            for page in series.pages
            for depth in range(forms[page[0]].depth)
            for sample in range(series.split)
        ]

        @lru_cache(maxsize=1)
        def decoded(number: int, skipped: int) -> tuple[TiffPage, NDArray[Any]]:
            page = page_at(tiff, number)
            return page, samples.decode(page, skipped)

        def read(number: int) -> Picture:
            series, place, depth, sample = planes[number]
            page, stored = decoded(*place)
            values = stored[depth, ..., sample, None] if series.split > 1 else stored[depth]
            return _picture(samples.to_pixels(values, page), page, series, document)

        alike = len({(series.shape, forms[series.pages[0][0]]) for series in found}) == 1
        shape = tuple(size for size in (len(found), *found[0].shape) if size > 1) if alike else None
        channels = [channel for series in found for channel in series.channels]
        yield Stack(read, channels, shape, tiff=_layout(tiff, found, document))


def _picture(
    values: NDArray[Any], page: TiffPage, series: Series, document: ome.Document | None
) -> Picture:
    resolution, bits = _resolution(page), None
    if document and series.ome_image is not None:
        bits = document.bits(series.ome_image)
        # The XML carries the size of a pixel to another TIFF, and this to other formats.
        resolution = resolution or document.resolution(series.ome_image)
    picture = Picture.from_channels(
        values,
        profile=page.iccprofile if series.split == 1 else None,
        resolution=resolution,
        ceiling=_ceiling(values, page, bits),
    )
    return picture.upright(_orientation(page))


def _orientation(page: TiffPage) -> object:
    """ImageJ and OME calibrate the pixels as they are stored, and ignore the tag."""
    return None if page.parent.is_imagej or page.parent.is_ome else page.tags.valueof("Orientation")


def _resolution(page: TiffPage) -> Resolution | None:
    if "XResolution" not in page.tags:
        return None
    unit = _UNITS.get(page.resolutionunit) or (page.parent.imagej_metadata or {}).get("unit")
    return stated_resolution(*page.resolution, unit=unit)


def _ceiling(values: NDArray[Any], page: TiffPage, significant_bits: int | None) -> int | None:
    """Return the largest value of the declared depth, if it is deep and the values respect it."""
    if values.dtype.kind != "u" or values.dtype.itemsize == 1:
        return None
    largest = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
    # That tag may also hold the largest value that happens to occur.
    tagged_bits = largest.bit_length() if largest & (largest + 1) == 0 else None
    depths = filter(None, (page.bitspersample, significant_bits, tagged_bits))
    ceilings = [2**bits - 1 for bits in depths if 8 < bits < 8 * values.dtype.itemsize]
    return min((ceiling for ceiling in ceilings if ceiling >= values.max()), default=None)


def _layout(tiff: TiffFile, found: list[Series], document: ome.Document | None) -> Layout:
    pages = [page for series in found for page in _pages(tiff, series)]
    first = page_at(tiff, found[0].pages[0][0])
    layout = Layout(pages)
    if samples.meaning(first) == PHOTOMETRIC.MINISBLACK and first.bitspersample >= 8:
        inverted = first.photometric == PHOTOMETRIC.MINISWHITE
        layout = replace(layout, display_table=first.colormap, inverted=inverted)
    if document:
        placed = [n for series in found if series.ome_image is not None for n, _ in series.pages]
        return replace(layout, ome_xml=document.cut_to(placed)) if placed else layout
    if first.imagej_description:
        extras = imagej.extras(tiff.imagej_metadata or {})
        return replace(layout, imagej_description=first.imagej_description, imagej_extras=extras)
    return layout


def _pages(tiff: TiffFile, series: Series) -> list[Page]:
    first = page_at(tiff, series.pages[0][0])
    assert first.dtype is not None
    bits = first.bitspersample
    packed = (
        first.dtype.kind == "u" and isinstance(bits, int) and 8 < bits < 8 * first.dtype.itemsize
    )
    page = Page(
        planes=series.split,
        rgb=samples.meaning(first) == PHOTOMETRIC.RGB and not samples.is_one_picture(first),
        planar=first.planarconfig == PLANARCONFIG.SEPARATE,
        packed_bits=bits if packed else None,
    )
    reshaped = _orientation(first) in SIDEWAYS or samples.meaning(first) == PHOTOMETRIC.PALETTE
    rest = [page] * (len(series.pages) * first.imagedepth - 1)
    return [replace(page, array=None if reshaped else series.array), *rest]
