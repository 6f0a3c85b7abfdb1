"""OME's XML, which places each page in an image of several channels, depths and times."""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import tifffile

from mrf.images.resolution import Resolution, stated_resolution

_AXES = "CZT"


class Place(NamedTuple):
    """Where a page belongs."""

    image: int
    C: int
    Z: int
    T: int


class Document:
    """The XML of one file, which may describe a series that is spread over many."""

    def __init__(self, xml: str, path: Path, page_count: int) -> None:
        self._root = ElementTree.fromstring(xml)
        uuid = self._root.get("UUID")
        if (pointer := self._root.find("{*}BinaryOnly")) is not None:
            self._root = _shared_metadata(
                path.with_name(Path(pointer.get("MetadataFile", "")).name)
            )
        self._images = self._root.findall("{*}Image")
        names = {link.get("FileName") for link in self._root.iterfind(".//{*}TiffData/{*}UUID")}
        # XML that names a single file is about this one, even after a renaming.
        alone = pointer is None and len(names) <= 1
        #: The place of each page of this file, by its number.
        self.places: dict[int, Place] = {}
        for number in range(len(self._images)):
            blocks = self._pixels(number).findall("{*}TiffData")
            if not blocks and len(self._images) == 1:
                blocks = [Element("TiffData")]
            own = [block for block in blocks if alone or _is_of_file(block, uuid, path.name)]
            self._place_pages(number, own, page_count)

    def _pixels(self, image: int) -> Element:
        return next(self._images[image].iterfind("{*}Pixels"))

    def _place_pages(self, image: int, blocks: list[Element], page_count: int) -> None:
        pixels = self._pixels(image)
        order = pixels.attrib["DimensionOrder"][:1:-1]
        sizes = {axis: int(pixels.attrib[f"Size{axis}"]) for axis in order}
        sizes["C"] //= _samples(pixels)
        shape = list(sizes.values())
        for block in blocks:
            start = int(
                np.ravel_multi_index([int(block.get(f"First{a}", 0)) for a in order], shape)
            )
            first = int(block.get("IFD", 0))
            stated = int(block.get("PlaneCount", block.get("NumPlanes", "IFD" in block.attrib)))
            count = min(stated or page_count, math.prod(shape) - start)
            if first + count > page_count:
                raise ValueError("it has fewer pages than its OME metadata lists")
            for step in range(count):
                index = map(int, np.unravel_index(start + step, shape))
                self.places[first + step] = Place(image, **dict(zip(order, index, strict=True)))

    def position(self, place: Place) -> tuple[int, ...]:
        """Return a place's image and indices, the slowest axis first."""
        order = self._pixels(place.image).attrib["DimensionOrder"][:1:-1]
        return place.image, *(getattr(place, axis) for axis in order)

    def bits(self, image: int) -> int | None:
        """Return the declared depth."""
        return int(self._pixels(image).get("SignificantBits", 0)) or None

    def resolution(self, image: int) -> Resolution | None:
        pixels = self._pixels(image)
        sizes = [float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "XY"]
        unit, other = (pixels.get(f"PhysicalSize{axis}Unit", "µm") for axis in "XY")
        if not all(sizes) or unit != other:
            return None
        return stated_resolution(1 / sizes[0], 1 / sizes[1], unit)

    def cut_to(self, pages: list[int]) -> str:
        """Make this the XML of a file that holds these pages in this order, and needs no other."""
        self._root.attrib.pop("UUID", None)
        places = [self.places[page] for page in pages]
        for number, image in enumerate(self._images):
            if own := {page: place for page, place in enumerate(places) if place.image == number}:
                _cut_pixels(self._pixels(number), own)
            else:
                self._root.remove(image)
                _remove_references(self._root, image)
        return _text(self._root)


def with_type(xml: str, dtype: str) -> str:
    """Return the XML of the same planes in another dtype."""
    root = ElementTree.fromstring(xml)
    for pixels in root.iterfind("{*}Image/{*}Pixels"):
        pixels.set("Type", {"float32": "float", "float64": "double"}.get(dtype, dtype))
        pixels.attrib.pop("SignificantBits", None)
    return _text(root)


def _shared_metadata(path: Path) -> Element:
    """Read the file that describes a whole series. Without it, pages have no place."""
    if not path.is_file():
        return Element("OME")
    if path.suffix.lower() in (".ome", ".xml"):
        return ElementTree.parse(path).getroot()
    with tifffile.TiffFile(path) as tiff:
        return ElementTree.fromstring(tiff.pages.first.description)


def _is_of_file(block: Element, uuid: str | None, name: str) -> bool:
    link = block.find("{*}UUID")
    if link is None:
        return True
    return (link.text or "").strip() == uuid if uuid else link.get("FileName", name) == name


def _samples(pixels: Element) -> int:
    channel = pixels.find("{*}Channel")
    return 1 if channel is None else int(channel.get("SamplesPerPixel", 1))


def _cut_pixels(pixels: Element, places: dict[int, Place]) -> None:
    """Shrink each axis to the indices in use, and point at the pages."""
    renumbered = {}
    for axis in _AXES:
        used = sorted({getattr(place, axis) for place in places.values()})
        renumbered[axis] = {old: str(new) for new, old in enumerate(used)}
        pixels.set(f"Size{axis}", str(len(used) * (_samples(pixels) if axis == "C" else 1)))
    channels = [c for n, c in enumerate(pixels.iterfind("{*}Channel")) if n in renumbered["C"]]
    blocks = [
        Element(
            pixels.tag.removesuffix("Pixels") + "TiffData",
            {f"First{axis}": renumbered[axis][getattr(place, axis)] for axis in _AXES},
            IFD=str(page),
            PlaneCount="1",
        )
        for page, place in places.items()
    ]
    present = {place[1:] for place in places.values()}
    planes = []
    for plane in pixels.iterfind("{*}Plane"):
        index = tuple(int(plane.get(f"The{axis}", 0)) for axis in _AXES)
        if index in present:
            for axis, old in zip(_AXES, index, strict=True):
                plane.set(f"The{axis}", renumbered[axis][old])
            planes.append(plane)
    pixels[:] = channels + blocks + planes


def _remove_references(root: Element, image: Element) -> None:
    for parent in root.iterfind(".//{*}ImageRef/.."):
        parent[:] = [child for child in parent if child.get("ID") != image.get("ID")]


def _text(root: Element) -> str:
    # Readers look for <OME>, and ElementTree would give it a prefix.
    namespace = root.tag.removesuffix("OME")
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace)
    if namespace:
        root.set("xmlns", namespace.strip("{}"))
    return '<?xml version="1.0" encoding="UTF-8"?>' + ElementTree.tostring(root, "unicode")
