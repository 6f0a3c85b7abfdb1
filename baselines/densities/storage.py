"""Model files: the fields of a dataclass as the arrays of an .npz file, with no pickle."""

import dataclasses
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from mrf.errors import InputError
from mrf.files import atomic_path

FORMAT_VERSION = 1


def save(model: Any, kind: str, path: str | os.PathLike[str]) -> None:
    """Write the dataclass `model`. Nested fields get dotted names, such as `model.layers.0.w`."""
    arrays: dict[str, Any] = {"kind": kind, "format_version": FORMAT_VERSION}
    arrays |= _flattened(model, "model")
    with atomic_path(path) as partial, partial.open("wb") as stream:
        np.savez(stream, **arrays)


def load[Model](cls: type[Model], kind: str, path: str | os.PathLike[str]) -> Model:
    """Read what `save` wrote, which must be of this `kind`."""
    if (found := stored_kind(path)) != kind:
        raise InputError(f"{path} holds a model of kind {found!r}, not {kind!r}")
    with _opened(path) as arrays:
        return _rebuilt(cls, "model", arrays)


def stored_kind(path: str | os.PathLike[str]) -> str:
    """Return the kind of the model in a file."""
    with _opened(path) as arrays:
        kind, version = str(arrays["kind"]), int(arrays["format_version"])
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade mrf-priors"
        )
    return kind


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Mapping[str, Any]]:
    try:
        with Path(path).open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            yield arrays
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or not a density model: {error}") from error


def _flattened(value: Any, name: str) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, list | tuple):
        parts = {"length": len(value)} | {str(index): part for index, part in enumerate(value)}
    elif np.asarray(value).dtype == object:
        raise TypeError(f"{name} is a {type(value).__name__}, which a model file cannot hold")
    else:
        return {name: value}
    return {
        leaf: array
        for key, part in parts.items()
        for leaf, array in _flattened(part, f"{name}.{key}").items()
    }


def _rebuilt(hint: Any, name: str, arrays: Mapping[str, Any]) -> Any:
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints = get_type_hints(hint)
        keys = [field.name for field in dataclasses.fields(hint)]
        return hint(**{key: _rebuilt(hints[key], f"{name}.{key}", arrays) for key in keys})
    if (sequence := get_origin(hint)) in (list, tuple):
        indices = range(int(arrays[f"{name}.length"]))
        return sequence(_rebuilt(get_args(hint)[0], f"{name}.{index}", arrays) for index in indices)
    array = arrays[name]
    return array.item() if array.ndim == 0 else array
