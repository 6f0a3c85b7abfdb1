"""Reading an image file of any supported format."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from mrf.errors import InputError
from mrf.images.picture import Picture
from mrf.images.stack import Stack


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
