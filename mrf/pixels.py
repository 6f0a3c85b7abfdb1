"""Checking the arguments that describe an image."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array
from mrf.errors import InputError
from mrf.levels import Levels, find_levels
from mrf.limits import MAX_PIXELS

#: (H, W), (H, W, 1) or (H, W, 3) values, masked in every channel where a pixel is missing.
type Pixels = np.ma.MaskedArray[Any, Any]


def read_pixels(image: ArrayLike, mask: ArrayLike | None = None) -> Pixels:
    """Check an image, and join `mask` to any mask of its own."""
    pixels = as_array("the image", image)
    if pixels.ndim < 2 or pixels.shape[2:] not in [(), (1,), (3,)] or pixels.size == 0:
        remedy = "; for a stack, give its axis" if pixels.ndim > 2 and pixels.size else ""
        raise InputError(
            f"the image must have shape (H, W) or (H, W, 3), not {pixels.shape}{remedy}"
        )
    height, width = pixels.shape[:2]
    if height * width > MAX_PIXELS:
        raise InputError(
            f"the image is {width}×{height}; the limit is {MAX_PIXELS // 10**6} megapixels"
        )
    values, missing = np.asarray(pixels), _in_any_channel(np.ma.getmaskarray(pixels))
    if mask is not None:
        missing |= _read_mask(mask, (height, width))
    if missing.all():
        raise InputError("the mask marks every pixel as missing; known pixels must be 0 in it")
    if bad := np.count_nonzero(_in_any_channel(~np.isfinite(values)) & ~missing):
        raise InputError(
            f"the image has {bad} NaN or infinite pixels; replace them, or inpaint them"
        )
    if not missing.any():
        return np.ma.masked_array(values)
    return np.ma.masked_array(values, np.broadcast_to(missing.T, values.T.shape).T)


def missing_pixels(pixels: Pixels) -> NDArray[np.bool_] | None:
    """Return the (H, W) mask, or None if every pixel is known."""
    return _in_any_channel(np.ma.getmaskarray(pixels)) if np.ma.is_masked(pixels) else None


def _in_any_channel(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(np.atleast_3d(flags).any(axis=2))


def _read_mask(mask: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    marks = np.asarray(as_array("the mask", mask, "buif"))
    if marks.shape[:2] != shape or marks.shape[2:] not in [(), (1,), (3,)]:
        raise InputError(f"the mask has shape {marks.shape}, but the image is {shape}")
    if not ((marks == 0) | (marks == marks.max())).all():
        raise InputError("the mask must be 0 where pixels are known and one other value elsewhere")
    return _in_any_channel(marks != 0)


def read_levels(
    planes: Any, levels: Levels | None, data_range: float | None, clipped: bool | None
) -> Levels:
    """Return the caller's levels, or else those of an iterable of images."""
    if levels is None:
        return find_levels(planes, data_range, clipped)
    if not isinstance(levels, Levels):
        raise InputError(f"levels must come from mrf.levels.find_levels, and not be {levels!r}")
    if data_range is not None or clipped is not None:
        raise InputError("give data_range and clipped to find_levels, and not beside levels")
    return levels


def check_fit(pixels: Pixels, levels: Levels) -> None:
    """Refuse values that contradict the levels."""
    least, most = float(pixels.min()), float(pixels.max())
    if pixels.dtype.kind != "f" and max(-least, most) >= 2**53:
        raise InputError("the image has integers too large to compute with: convert it to floats")
    # Unclipped noise may leave a stated range, but not by several times its length.
    slack = np.inf if levels.measured else 4 * levels.span
    if least < max(levels.low, levels.black - slack) or most > min(
        levels.high, levels.white + slack
    ):
        stated = f"{levels}" if levels.measured else f"a data_range of {levels.span:g}"
        clipping = pixels.dtype.kind == "f" and levels.high < np.inf
        raise InputError(
            f"the image's values span {least:g} to {most:g}, which does not fit {stated}"
            + " with clipping at its ends" * clipping
        )


def distinct_channels(pixels: Pixels) -> NDArray[Any]:
    """Return a view as (channels, H, W), in which grey stored as RGB has one channel."""
    values = np.moveaxis(np.atleast_3d(pixels.data), -1, 0)
    same = values[1:] == values[0]
    if (missing := missing_pixels(pixels)) is not None:
        same |= missing
    return values[:1] if same.all() else values
