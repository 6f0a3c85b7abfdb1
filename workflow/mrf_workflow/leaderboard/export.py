"""A problem's inputs as ordinary files, for a method that runs elsewhere."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from mrf_workflow.shared.grid.restore import read_inputs
from mrf_workflow.shared.planning.jobs import slug


def export(observed: Path, bundle: Path, folder: str) -> None:
    """Write a zip file that unpacks to `folder`, with a TIFF of each input and `facts.json`.

    A fact that is an array, such as a mask, is a TIFF too, and `facts.json` has that file's name.
    """
    facts: dict[str, dict[str, Any]] = {}
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for given in read_inputs(observed):
            stem = slug(given.name)
            archive.writestr(f"{folder}/{stem}.tif", _tiff(given.pixels))
            facts[stem] = dict(given.facts)
            for key, value in given.facts.items():
                if isinstance(value, np.ndarray):
                    facts[stem][key] = f"{key}/{stem}.tif"
                    archive.writestr(f"{folder}/{key}/{stem}.tif", _tiff(value))
        archive.writestr(f"{folder}/facts.json", json.dumps(facts, indent=1))


def _tiff(values: NDArray[Any]) -> bytes:
    stream = io.BytesIO()
    pixels = values.astype(np.float32 if values.dtype.kind == "f" else np.uint8)
    tifffile.imwrite(stream, pixels, photometric="rgb" if pixels.ndim == 3 else "minisblack")
    return stream.getvalue()
