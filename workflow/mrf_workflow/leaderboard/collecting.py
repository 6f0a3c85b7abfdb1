"""Collect a data set into one archive: its clean images, with any captures and kernels."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mrf.errors import InputError
from mrf.evaluation import matched_in_gain
from mrf.images import read_image, read_series
from mrf.images.grey import luma
from mrf.levels import training_levels
from mrf_workflow.shared.data.archives import write_images
from mrf_workflow.shared.data.kernels import read_levin, read_own
from mrf_workflow.shared.data.photographs import centre

#: By name, the `clean` image and any `capture` and `kernel`: as paths or as arrays.
Parts = dict[str, dict[str, Any]]

# The means of a pair may differ by this factor. Two depths differ by 4 or more.
_MOST_MISMATCH = 2


def collect_public(
    archive: Path,
    photographs: Path,
    files: Parts,
    crop: int | None,
    colour: bool,
    match_gain: bool = False,
    kernels: Path | None = None,
) -> None:
    """Collect 8-bit `files` from a verified archive. A `kernel` is an index into Levin's."""
    images: Parts = {}
    with zipfile.ZipFile(archive) as bundle:

        def decode(path: str) -> NDArray[Any]:
            with bundle.open(path) as stream, Image.open(stream) as picture:
                return np.asarray(picture.convert("RGB" if colour else "L"))

        for name, parts in files.items():
            images[name] = {role: decode(parts[role]) for role in parts.keys() - {"kernel"}}
    for name, parts in images.items():
        if kernels:
            parts["kernel"] = read_levin(kernels)[files[name]["kernel"]]
        if match_gain:
            parts["clean"] = matched_in_gain(parts["capture"], parts["clean"]).clip(0, 255)
    _write(photographs, images, crop)


def collect_folder(
    photographs: Path,
    files: Parts,
    crop: int | None,
    colour: bool,
    data_range: float | None,
    kernels: Path | None = None,
) -> None:
    """Collect a user's `files` in grey levels 0-255. Those of over 8 bits are not rounded."""
    if "capture" in next(iter(files.values())):
        images = _read_pairs(files, colour, data_range)
    else:
        series = read_series([parts["clean"] for parts in files.values()], data_range, colour)
        images = {name: {"clean": each} for name, each in zip(files, series, strict=True)}
    for parts in images.values():
        parts["clean"] = parts["clean"].clip(0, 255)
        parts |= {"kernel": read_own(kernels)} if kernels else {}
    _write(photographs, images, crop)


def _read_pairs(files: Parts, colour: bool, data_range: float | None) -> Parts:
    """The captures set the scale, since a mean of many is often kept as floats in their units."""
    pairs = {
        name: {role: read_image(path).pixels for role, path in parts.items()}
        for name, parts in files.items()
    }
    depths = {pair["capture"].dtype: files[name]["capture"] for name, pair in pairs.items()}
    if len(depths) > 1:
        kinds = " and ".join(f"{path} is {dtype}" for dtype, path in depths.items())
        raise InputError(f"{kinds}: give each depth a folder of its own")
    for name, pair in pairs.items():
        _check_pair(pair["clean"], pair["capture"], " and ".join(files[name].values()))
    levels = training_levels((pair["capture"] for pair in pairs.values()), data_range)

    def convert(pixels: NDArray[Any]) -> NDArray[Any]:
        grey = pixels if colour or pixels.ndim == 2 else luma(pixels)
        return grey if grey.dtype == np.uint8 and np.uint8 in [*depths] else levels.to_grey(grey)

    return {name: {role: convert(pair[role]) for role in pair} for name, pair in pairs.items()}


def _check_pair(clean: NDArray[Any], capture: NDArray[Any], paths: str) -> None:
    if clean.shape != capture.shape:
        raise InputError(f"{paths} differ in shape: {clean.shape} and {capture.shape}")
    if not (np.isfinite(clean).all() and np.isfinite(capture).all()):
        raise InputError(f"one of {paths} has NaN or infinite values")
    low, high = sorted(abs(float(each.mean(dtype=float))) for each in (clean, capture))
    if high > _MOST_MISMATCH * low + min(clean.std(dtype=float), capture.std(dtype=float)):
        raise InputError(f"{paths} have means of {low:.3g} and {high:.3g}: give them in one unit")


def _write(path: Path, images: Parts, crop: int | None) -> None:
    clean = {name: centre(parts.pop("clean"), crop) for name, parts in images.items()}
    for parts in images.values():
        parts |= {"capture": centre(parts["capture"], crop)} if "capture" in parts else {}
    write_images(path, clean, images)
