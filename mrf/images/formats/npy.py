"""NumPy's .npy files."""

import math
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.picture import Picture, check_size
from mrf.images.stack import Stack

#: A plane may be spread over the whole file, of which this much is mapped at a time.
_MAPPED_BYTES = 2**23


def read(path: Path, axis: int | None) -> Stack:
    """Read one image or, given an axis, the planes along it."""
    # Mapping reads the header alone, and refuses pickled objects.
    stored = np.lib.format.open_memmap(path, mode="r")
    if stored.dtype.kind not in "buif":
        raise InputError(f"it holds values of type {stored.dtype}, not real numbers")
    if axis is None:
        _check_plane(stored.shape, f"its shape is {stored.shape}", "; for a stack, give --axis")
        return Stack.of(_picture(np.array(stored)))
    if not -stored.ndim <= axis < stored.ndim:
        raise InputError(f"its shape is {stored.shape}, so it has no axis {axis}")
    axis %= stored.ndim
    plane = stored.shape[:axis] + stored.shape[axis + 1 :]
    _check_plane(plane, f"its planes along axis {axis} have the shape {plane}")
    count = stored.shape[axis]
    if count == 0:
        raise InputError("it has no pixels")
    return Stack(partial(_read_plane, path, stored, axis), [0] * count, (count,), axis)


def _check_plane(shape: tuple[int, ...], fact: str, remedy: str = "") -> None:
    if len(shape) != 2 and not (len(shape) == 3 and 1 <= shape[2] <= 4):
        raise InputError(
            f"{fact}, but one image has the shape (rows, columns) or "
            f"(rows, columns, 1 to 4 channels){remedy}"
        )
    check_size(*shape[:2])


def _picture(values: NDArray[Any]) -> Picture:
    return Picture.from_channels(values * np.uint8(255) if values.dtype == bool else values)


def _read_plane(path: Path, stored: np.memmap[Any, Any], axis: int, number: int) -> Picture:
    transposed = not stored.flags.c_contiguous
    shape, axis = (
        (stored.shape[::-1], stored.ndim - 1 - axis) if transposed else (stored.shape, axis)
    )
    plane = np.empty((math.prod(shape[:axis]), math.prod(shape[axis + 1 :])), stored.dtype)
    stride = shape[axis] * plane[0].nbytes
    step = max(_MAPPED_BYTES // stride, 1)
    for start in range(0, len(plane), step):
        runs = plane[start : start + step]
        block = len(runs), shape[axis], plane.shape[1]
        runs[:] = np.memmap(path, stored.dtype, "r", stored.offset + start * stride, block)[
            :, number
        ]
    values = plane.reshape(shape[:axis] + shape[axis + 1 :])
    return _picture(values.T if transposed else values)


def write(file: BinaryIO, stack: Stack) -> None:
    assert stack.shape is not None
    first = stack.read(0).channels()
    axis = min(stack.axis, first.ndim)
    # In Fortran's order, planes along the last axis follow one another.
    transposed = axis == first.ndim
    header = {
        "descr": np.lib.format.dtype_to_descr(first.dtype),
        "fortran_order": transposed,
        "shape": first.shape[:axis] + stack.shape + first.shape[axis:],
    }
    np.lib.format.write_array_header_1_0(file, header)
    start = file.tell()
    for number, picture in enumerate(stack):
        values = picture.channels()
        runs = (
            values.T.reshape(1, -1)
            if transposed
            else values.reshape(math.prod(first.shape[:axis]), -1)
        )
        for row, run in enumerate(runs):
            file.seek(start + (row * len(stack) + number) * run.nbytes)
            file.write(np.ascontiguousarray(run).data)
