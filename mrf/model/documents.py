"""Writing a model file."""

import json
import os
from typing import Any

import numpy as np

from mrf.arguments import as_path
from mrf.errors import InputError
from mrf.files import atomic_path

FORMAT_VERSION = 1


def write_document(
    path: str | os.PathLike[str], kind: str, settings: dict[str, Any], arrays: dict[str, Any]
) -> None:
    """Write a model as JSON, atomically."""
    document = {"format": kind, "format_version": FORMAT_VERSION, "settings": settings} | arrays
    try:
        text = json.dumps(document, indent=1, default=_as_json)
    except (TypeError, ValueError) as error:
        raise InputError(f"the model's settings cannot be stored as JSON: {error}") from error
    with atomic_path(as_path("path", path)) as partial:
        partial.write_text(text + "\n")


def _as_json(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"they hold a {type(value).__name__}")
