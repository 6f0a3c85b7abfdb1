"""Checks that turn a caller's arguments into plain values, or raise `InputError`."""

import os
from collections.abc import Collection
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mrf.errors import InputError


def _scalar(value: object) -> object:
    return value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value


def as_integer(name: str, value: object, least: int, most: int | None = None) -> int:
    """Return a Python or NumPy integer that lies within these bounds."""
    value = _scalar(value)
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < least or (most is not None and number > most):
        bounds = f"be at least {least}" if most is None else f"lie between {least} and {most}"
        raise InputError(f"{name} must {bounds}, not {number}")
    return number


def as_positive(name: str, value: object) -> float:
    """Return a finite number above zero."""
    value = _scalar(value)
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def as_flag(name: str, value: object) -> bool:
    """Return True or False, and refuse a string such as "no", which would count as true."""
    value = _scalar(value)
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_path(name: str, value: object) -> Path:
    """Return a string or path-like object as a path."""
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise InputError(f"{name} must be a path, not {value!r}")
    return Path(value)


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of these strings."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def as_array(name: str, value: object, kinds: str = "uif") -> NDArray[Any]:
    """Return an array whose dtype is of one of these kinds. A masked array keeps its mask."""
    if isinstance(value, Image.Image):
        value = _shown_by(value, name)
    try:
        holds_masks = isinstance(value, list | tuple) and any(map(np.ma.isMaskedArray, value))
        convert = np.ma.asarray if holds_masks or np.ma.isMaskedArray(value) else np.asarray
        array = convert(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from error
    if array.dtype.kind not in kinds:
        found = array.dtype if array.ndim else type(value).__name__
        raise InputError(f"{name} must hold integers or floats, not {found}")
    return array


def as_floats(name: str, value: object) -> NDArray[np.float64]:
    """Return an array of doubles, none of which was masked."""
    array = as_array(name, value, "buif")
    if np.ma.is_masked(array):
        raise InputError(f"{name} must have no masked values: fill them in")
    return np.asarray(array, dtype=float)


def _shown_by(image: Image.Image, name: str) -> NDArray[Any]:
    """Return a Pillow image's grey or RGB values, where NumPy would see indices or chroma."""
    if image.mode in ("LAB", "HSV", "CMYK"):
        raise InputError(f"{name} is in the colour space {image.mode}: convert it to RGB")
    try:
        if image.mode in ("P", "PA"):
            colours = np.asarray(image.convert("RGBA"))
            return colours if colours[..., 3].min() < 255 else colours[..., :3]
        return np.asarray(image.convert({"1": "L", "YCbCr": "RGB"}.get(image.mode, image.mode)))
    except (OSError, ValueError) as error:
        raise InputError(f"{name} cannot be decoded: {error}") from error
