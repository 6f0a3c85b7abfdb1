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

#: The depths that cameras and instruments store in 16-bit files without scaling them.
_SENSOR_BITS = (8, 10, 12, 14, 16)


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

    @property
    def opaque(self) -> float:
        """The value of alpha that hides what is behind."""
        dtype = self.pixels.dtype
        if dtype.kind == "f":
            # Floats state no range, and arrays that were bytes once keep 255.
            return 1.0 if self.alpha is None else max(1.0, float(self.alpha.max()))
        return self.ceiling or np.iinfo(dtype).max


def check_size(height: int, width: int) -> None:
    """Refuse an image by the size that its header states."""
    if height * width > MAX_PIXELS:
        raise InputError(TOO_LARGE)
    if height * width == 0:
        raise InputError("it has no pixels")


def implied_range(pixels: NDArray[Any]) -> int | None:
    """Return the value of white that integer pixels imply, or None where it has to be stated.

    Files do not say that their 16 bits hold 12-bit data. Read as 0-65535, such data would look to
    the prior like a nearly flat image, and lose its detail. So the range is that of the smallest
    sensor depth that holds every value.
    """
    if pixels.dtype == np.uint8:
        return 255
    if pixels.dtype != np.uint16:
        return None
    peak = int(pixels.max(initial=0))
    # Multiples of 257 are an 8-bit picture scaled to 16 bits, however dark it is.
    if peak == pixels.min(initial=peak) or not (pixels % 257).any():
        return 65535
    return next(2**bits - 1 for bits in _SENSOR_BITS if peak < 2**bits)
