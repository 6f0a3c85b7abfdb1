"""From whole numbers to continuous pixels, and the entropy of one such pixel.

A density can give whole numbers any likelihood at all, by piling its mass on them. So each pixel is
spread evenly over the interval that its level stands for.
"""

import gzip
import os
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from mrf.errors import InputError

VAN_HATEREN_SHAPE = (1024, 1536)
VAN_HATEREN_SUFFIXES = (".iml", ".imc", ".iml.gz", ".imc.gz")

# This many columns at either side of a van Hateren image are padding.
_PADDING = 2


def dequantise_grey(grey: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.float32]:
    """Return (grey + U(0, 1)) / 256."""
    return ((grey + rng.random(grey.shape)) / 256).astype(np.float32)


def dequantise_log(levels: NDArray[np.uint16], rng: np.random.Generator) -> NDArray[np.float32]:
    """Return the natural logarithm of linear intensities, with NaN where they may be clipped.

    The camera's 8 bits were stretched to linear intensities, so an image's levels lie far apart,
    and unevenly. Each is spread from halfway to the next lower level of the image to halfway to the
    next higher. The highest level has no upper end, and 0 has no logarithm: both give NaN.
    """
    present = np.flatnonzero(np.bincount(levels.ravel()))
    if len(present) < 3:
        raise InputError("it has fewer than three grey levels, so it is not a photograph")
    halfway = (present[:-1] + present[1:]) / 2
    lowest = max(2 * present[0] - halfway[0], present[0] / 2) or np.nan
    edges = np.concatenate([[lowest], halfway, [np.nan]])
    starts, widths = np.zeros((2, present[-1] + 1))
    starts[present], widths[present] = edges[:-1], np.diff(edges)
    return np.log(starts[levels] + widths[levels] * rng.random(levels.shape)).astype(np.float32)


def read_van_hateren(path: str | os.PathLike[str]) -> NDArray[np.uint16]:
    """Return the linear intensities in an .iml or .imc file, plain or .gz, without its padding."""
    size = 2 * VAN_HATEREN_SHAPE[0] * VAN_HATEREN_SHAPE[1]
    try:
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(path, "rb") as stream:
            content = stream.read(size + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if len(content) != size:
        found = f"only {len(content)}" if len(content) < size else "more"
        raise InputError(
            f"{path} is not a van Hateren image, which has {size} bytes (1024 rows of 1536 "
            f"16-bit pixels): it has {found}"
        )
    levels = np.frombuffer(content, ">u2").reshape(VAN_HATEREN_SHAPE)
    return levels[:, _PADDING:-_PADDING].astype(np.uint16)


def marginal_entropy(values: Array) -> float:
    """Estimate the differential entropy of the values that are not NaN, in nats.

    The estimate is that of a histogram with 256 bins of equal width, or with fewer bins for fewer
    than 256² values, and has the correction of Miller and Madow.
    """
    values = values[~np.isnan(values)]
    counts, edges = np.histogram(values, min(256, round(values.size**0.5)))
    shares = counts[counts > 0] / values.size
    width = float(edges[-1] - edges[0]) / len(counts)
    return float(-shares @ np.log(shares / width) + (len(shares) - 1) / (2 * values.size))
