"""The planes of an image file, read one at a time."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from mrf.images.picture import Picture

if TYPE_CHECKING:
    from mrf.images.formats.tiff.layout import Layout


@dataclass(frozen=True, eq=False)
class Stack:
    """One plane or many, with what it takes to write others in the same arrangement.

    Attributes
    ----------
    read : function
        Returns the plane of that number.
    channels : sequence
        A label for each plane. Planes with one label show one channel, in one shape and dtype.
    shape : tuple of int, or None
        The lengths of the axes along which the planes lie. None if they form no single array.
    axis : int
        Where those axes stand among a plane's own, in an array.
    tiff : Layout, optional
        The pages, axes and calibration of a TIFF file.
    """

    read: Callable[[int], Picture]
    channels: Sequence[Hashable] = (0,)
    shape: tuple[int, ...] | None = ()
    axis: int = 0
    tiff: Layout | None = None

    @classmethod
    def of(cls, picture: Picture) -> Self:
        return cls(lambda _: picture)

    def __len__(self) -> int:
        return len(self.channels)

    def __iter__(self) -> Iterator[Picture]:
        return map(self.read, range(len(self)))

    def by_channel(self) -> list[list[int]]:
        """Return the numbers of each channel's planes."""
        planes: dict[Hashable, list[int]] = {}
        for number, channel in enumerate(self.channels):
            planes.setdefault(channel, []).append(number)
        return list(planes.values())
