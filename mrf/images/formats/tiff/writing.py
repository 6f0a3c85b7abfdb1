"""Writing a stack of planes as an uncompressed TIFF file."""

import json
from itertools import islice
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray
from tifffile import TiffWriter, imagej_metadata_tag

from mrf.images.formats.tiff.layout import Layout, Page
from mrf.images.picture import Picture
from mrf.images.resolution import Resolution
from mrf.images.stack import Stack

type ByteOrder = Literal["<", ">"]

#: Plain TIFF ends at 4 GB. This leaves room for the metadata.
_MOST_PLAIN_BYTES = 2**32 - 2**28
_BYTES_A_HEADER = 512
_COLOUR_MAP_TAG = 320


def write(file: BinaryIO, stack: Stack) -> None:
    layout = stack.tiff or Layout([Page()] * len(stack))
    size = sum(
        len(planes) * (stack.read(planes[0]).channels().nbytes + _BYTES_A_HEADER)
        for planes in stack.by_channel()
    )
    # Readers agree on the order of three bytes only in a big-endian file.
    byteorder: ByteOrder = ">" if any(page.packed_bits == 24 for page in layout.pages) else "<"
    pictures = iter(stack)
    previous = None
    with TiffWriter(
        file, bigtiff=size > _MOST_PLAIN_BYTES, byteorder=byteorder, kind="generic"
    ) as tiff:
        for page in layout.pages:
            planes = list(islice(pictures, page.planes))
            values = np.dstack([plane.channels() for plane in planes])
            options = _options(planes[0], page, layout, values.shape[2])
            description = None
            if previous is None:
                description = layout.ome_xml or layout.imagej_description
                options["extratags"] = _extra_tags(layout, options["photometric"], byteorder)
            if page.array and not (layout.ome_xml or layout.imagej_description):
                description = json.dumps(page.array)
            form = values.shape, values.dtype, planes[0].resolution, planes[0].profile, page.planar
            tiff.write(
                _arranged(values, page),
                description=description and description.encode(),
                # ImageJ takes the planes of a stack to follow one another without a gap.
                contiguous=form == previous and not description and not page.packed_bits,
                metadata=None,
                **options,
            )
            previous = form


def _arranged(values: NDArray[Any], page: Page) -> NDArray[Any]:
    if values.shape[2] == 1:
        return values[..., 0]
    return np.moveaxis(values, 2, 0) if page.planar else values


def _options(picture: Picture, page: Page, layout: Layout, samples: int) -> dict[str, Any]:
    options: dict[str, Any] = {
        "photometric": "miniswhite" if layout.inverted else "minisblack",
        "planarconfig": None if samples == 1 else "separate" if page.planar else "contig",
        "extrasamples": None if picture.alpha is None else ["unassalpha"],
        "bitspersample": page.packed_bits,
        "iccprofile": picture.profile,
    }
    if picture.pixels.ndim == 3:
        options["photometric"] = "rgb"
    if page.rgb:
        options |= {"photometric": "rgb", "extrasamples": ["unspecified"] * (samples - 3)}
    table = layout.display_table
    if samples == 1 and table is not None and table.shape[1] == 256**picture.pixels.itemsize:
        options |= {"photometric": "palette", "colormap": table}
    if picture.resolution:
        options |= _resolution_options(picture.resolution, layout)
    return options


def _resolution_options(resolution: Resolution, layout: Layout) -> dict[str, Any]:
    x, y, unit = resolution
    if unit not in ("inch", "cm"):
        # ImageJ's description names the unit.
        metric = None if layout.imagej_description else resolution.per("cm")
        (x, y), unit = (metric, "cm") if metric else ((x, y), None)
    if max(x, y) >= 2**32:
        return {}
    return {"resolution": (x, y), "resolutionunit": {"inch": 2, "cm": 3, None: 1}[unit]}


def _extra_tags(layout: Layout, photometric: str, byteorder: ByteOrder) -> list[Any]:
    tags: list[Any] = list(imagej_metadata_tag(layout.imagej_extras, byteorder))
    if layout.display_table is not None and photometric != "palette":
        table = layout.display_table.ravel().tolist()
        tags.append((_COLOUR_MAP_TAG, "H", len(table), table, True))
    return tags
