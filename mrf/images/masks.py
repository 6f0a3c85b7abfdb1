"""Reading the mask of missing pixels."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.reading import read_image

_LOSSY_SUFFIXES = (".jpg", ".jpeg", ".webp")
#: A painted mask has no more values than this.
_MOST_INKS = 16


def read_mask(path: str | os.PathLike[str], is_the_image: bool = False) -> NDArray[np.bool_]:
    """Read a mask, as (H, W) booleans that are True where pixels are missing.

    Black or fully transparent means known. Any other value or colour means missing, so the soft
    edge of a brush stroke does too. Lossy formats have no clean black, and are cut at half of
    their largest value.

    In a photograph, or a file that `is_the_image` to be restored, the missing pixels are those that
    were erased to transparency.
    """
    picture = read_image(path)
    levels, alpha = np.atleast_3d(picture.pixels).max(axis=2), picture.alpha
    if alpha is not None and np.ptp(alpha) > 0:
        erased = alpha < alpha.max()
        if is_the_image or _is_photograph(levels[~erased], levels.size):
            return erased
    if is_the_image:
        raise InputError(f"{path} is the image itself, and no part of it is erased to transparency")
    if not np.isfinite(levels).all() or levels.min() < 0:
        raise InputError(f"{path} is not a mask: it has negative, NaN or infinite values")
    if alpha is not None and alpha.any():
        levels = np.where(alpha > 0, levels, 0)
        if not alpha.all() and not levels.any():
            raise InputError(
                f"{path} is black and transparent, so either could mean missing: paint the missing "
                "pixels white"
            )
    if _mostly_shades(levels):
        raise InputError(
            f"{path} is mostly shades of grey, but a mask is black with the missing pixels in "
            "white. Is it the image itself?"
        )
    return levels > (levels.max() / 2 if Path(path).suffix.lower() in _LOSSY_SUFFIXES else 0)


def _is_photograph(opaque: NDArray[Any], size: int) -> bool:
    """Judge the opaque values of an image. A dark sky or a bright page has few middle shades."""
    varied = np.count_nonzero(opaque) > size / 2 and len(np.unique(opaque)) > _MOST_INKS
    return bool(varied) or _mostly_shades(opaque)


def _mostly_shades(levels: NDArray[Any]) -> bool:
    peak = float(levels.max())
    return bool(np.count_nonzero((levels > 0.1 * peak) & (levels < 0.9 * peak)) > levels.size / 2)
