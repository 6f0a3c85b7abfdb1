"""What an image file holds, whatever its format."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.resolution import Resolution
from mrf.limits import MAX_PIXELS

TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} megapixels, which is the limit"

#: The orientations that swap rows and columns.
SIDEWAYS = (5, 6, 7, 8)


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright pixels, and what is carried from an input file to its output unchanged.

    Attributes
    ----------
    pixels : (H, W) or (H, W, 3) array
    alpha : (H, W) array of the same dtype, optional
        Opacity. The pixels are not multiplied by it.
    profile : bytes, optional
        An ICC colour profile.
    colour_chunks : tuple of (name, content)
        A PNG file's other ways to state its colour space, such as its gamma.
    resolution : Resolution, optional
    ceiling : int, optional
        The largest value of the depth that the file declares, if the dtype holds more.
    """

    pixels: NDArray[Any]
    alpha: NDArray[Any] | None = None
    profile: bytes | None = None
    colour_chunks: tuple[tuple[bytes, bytes], ...] = ()
    resolution: Resolution | None = None
    ceiling: int | None = None

    @classmethod
    def from_channels(cls, channels: NDArray[Any], **metadata: Any) -> Self:
        """Split (H, W) or (H, W, C) values: grey, grey and alpha, RGB, or RGB and alpha."""
        channels = np.atleast_3d(channels.astype(channels.dtype.newbyteorder("="), copy=False))
        count = channels.shape[2]
        pixels = channels[..., :3] if count >= 3 else channels[..., 0]
        return cls(pixels, channels[..., -1] if count in (2, 4) else None, **metadata)

    def channels(self) -> NDArray[Any]:
        """Return the pixels with alpha, if any, as their last channel."""
        if self.alpha is None:
            return np.ascontiguousarray(self.pixels)
        return np.dstack([self.pixels, self.alpha])

    def upright(self, orientation: object) -> Self:
        """Apply an EXIF or TIFF orientation. Like viewers, ignore any that is not from 2 to 8."""
        sideways = orientation in SIDEWAYS

        def turn(plane: NDArray[Any]) -> NDArray[Any]:
            plane = plane.swapaxes(0, 1) if sideways else plane
            plane = plane[::-1] if orientation in (3, 4, 7, 8) else plane
            return plane[:, ::-1] if orientation in (2, 3, 6, 7) else plane

        alpha = None if self.alpha is None else turn(self.alpha)
        resolution = self.resolution
        if resolution and sideways:
            resolution = resolution._replace(x=resolution.y, y=resolution.x)
        return replace(self, pixels=turn(self.pixels), alpha=alpha, resolution=resolution)


def check_size(height: int, width: int) -> None:
    """Refuse an image by the size that its header states."""
    if height * width > MAX_PIXELS:
        raise InputError(TOO_LARGE)
    if height * width == 0:
        raise InputError("it has no pixels")
