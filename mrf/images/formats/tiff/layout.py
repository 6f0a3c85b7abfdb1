"""What a TIFF file says beyond its planes, and passes on to the file that is made from it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from numpy.typing import NDArray

from mrf.images.formats.tiff import imagej, ome


@dataclass(frozen=True)
class Page:
    """How planes are stored in one page."""

    #: How many planes it holds. Several are the samples of a pixel.
    planes: int = 1
    #: Whether the first three of those are red, green and blue.
    rgb: bool = False
    #: Whether the samples lie one after another, and not pixel by pixel.
    planar: bool = False
    #: A depth such as 12 bits, which is no dtype's.
    packed_bits: int | None = None
    #: For the first page of an array: its shape, axes and other entries, as tifffile notes them.
    array: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Layout:
    """The pages of a file, and the metadata that ties them together."""

    pages: list[Page]
    ome_xml: str | None = None
    imagej_description: str | None = None
    #: ImageJ's labels, display ranges, display tables and regions.
    imagej_extras: dict[str, Any] = field(default_factory=dict)
    #: How a viewer shows the values: through a table, or with 0 as white.
    display_table: NDArray[Any] | None = None
    inverted: bool = False

    def for_other_values(self, dtype: str) -> Self:
        """Keep the axes and the geometry, but nothing that says what a value means."""
        return type(self)(
            [replace(page, packed_bits=None) for page in self.pages],
            self.ome_xml and ome.with_type(self.ome_xml, dtype),
            self.imagej_description and imagej.geometry(self.imagej_description),
        )
