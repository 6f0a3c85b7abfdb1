"""Reading an image file of any supported format."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.grey import luma, to_grey
from mrf.images.picture import Picture, implied_range
from mrf.images.stack import Stack

_log = logging.getLogger(__name__)


@contextmanager
def open_stack(path: str | os.PathLike[str], axis: int | None = None) -> Iterator[Stack]:
    """Open a file of one plane or many, each of which is read at its full depth, turned upright.

    The content decides the format, not the extension. Palettes become RGB, and depths below
    8 bits become 0-255. Values are otherwise as stored.

    Parameters
    ----------
    path : path
    axis : int, optional
        The axis along which the planes lie, in an array that does not name its axes.

    Raises
    ------
    InputError
        If the file is missing or damaged, or a plane is larger than `MAX_PIXELS`.
    """
    with ExitStack() as resources:
        with _explained(path):
            stack = resources.enter_context(_opened(Path(path), axis))
        yield replace(stack, read=_explained(path)(stack.read))


def read_image(path: str | os.PathLike[str]) -> Picture:
    """Read a file of one plane; see `open_stack`."""
    with open_stack(path) as stack:
        if len(stack) > 1:
            raise InputError(f"{path} is a stack of {len(stack)} planes, but one image is needed")
        return stack.read(0)


def _opened(path: Path, axis: int | None) -> AbstractContextManager[Stack]:
    with path.open("rb") as file:
        signature = file.read(2)
    # Each format's library takes a while to load, so only the one that is needed does.
    match signature:
        case b"II" | b"MM":
            from mrf.images.formats.tiff import reading

            return reading.opened(path, planar_planes=axis == 0)
        case b"\x93N":
            from mrf.images.formats import npy

            return nullcontext(npy.read(path, axis))
        case b"\x89P":
            from mrf.images.formats import png

            picture = png.read(path)
        case b"P2" | b"P3" | b"P5" | b"P6":
            from mrf.images.formats import netpbm

            picture = netpbm.read(path)
        case _:
            from mrf.images.formats import pillow

            picture = pillow.read(path)
    return nullcontext(Stack.of(picture))


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn a decoder's failure into an `InputError` that names the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # On damaged files, the decoders raise errors of almost any type.
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        raise InputError(f"cannot read {path}: it is truncated or damaged ({error})") from error


def read_grey(path: str | os.PathLike[str], data_range: float | None = None) -> NDArray[np.float32]:
    """Read an image as grey levels 0-255, the units of a model. Alpha is ignored.

    Parameters
    ----------
    path : path
        8-bit colour becomes exactly what `to_grey` gives. Deeper data is not rounded.
    data_range : float, optional
        The value of white. Floats need it. For 16-bit files, it defaults to the smallest of 8, 10,
        12, 14 and 16 bits that holds every value. 8-bit files always span 0-255.

    Returns
    -------
    (H, W) array of float32
    """
    pixels = read_image(path).pixels
    if pixels.dtype == np.uint8:
        return (to_grey(pixels) if pixels.ndim == 3 else pixels).astype(np.float32)
    if count := np.count_nonzero(~np.isfinite(pixels)):
        raise InputError(f"{path} has {count} NaN or infinite values")
    if data_range is None:
        data_range = implied_range(pixels)
        if data_range is None:
            raise InputError(f"{path} holds {pixels.dtype} values: give data_range, their white")
        if data_range != 65535:
            _log.warning("%s: no range was stated, and its values imply 0-%d", path, data_range)
    if not 0 < data_range < np.inf:
        raise InputError(f"data_range must be positive and finite, not {data_range}")
    # Noise may take floats past their range, but not by as much as the range itself.
    margin = data_range if pixels.dtype.kind == "f" else 0
    low, high = float(pixels.min()), float(pixels.max())
    if low < -margin or high > data_range + margin:
        raise InputError(f"{path} spans {low:g} to {high:g}, but data_range is {data_range:g}")
    grey = luma(pixels) if pixels.ndim == 3 else pixels
    return (grey / np.float64(data_range / 255)).astype(np.float32)
