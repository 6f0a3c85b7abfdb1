"""How often the default model converges, and how good its error bars then are. Nothing is timed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from benchmarks.berkeley import photographs, scores
from benchmarks.subjects import Rows
from mrf.evaluation import noisy_image

Images = dict[str, NDArray[Any]]


def _plain_images() -> Images:
    rows, columns = np.indices((192, 256))
    return {f"flat at {level}": np.full(rows.shape, level) for level in (30, 128, 220)} | {
        "gentle ramp": 100 + rows / 8,
        "ramp": columns,
        "diagonal ramp": 15 + (rows + columns) / 2,
    }


def _cases() -> Iterator[tuple[str, Images, Any, int]]:
    """Yield a kind of image, the images, a quality and σ. The race has all 68 at σ = 25."""
    some = dict(list(photographs().items())[::4])
    for sigma in 5, 15, 50, 100:
        yield "photographs", some, "fast", sigma
        yield "photographs", photographs() if sigma in (15, 50) else some, "standard", sigma
    for sigma in 15, 25, 50:
        yield "flat and ramps", _plain_images(), "standard", sigma


def measure() -> Rows:
    """Return a row for each image, under the protocol "float"."""
    rows = []
    for kind, images, quality, sigma in _cases():
        for name, clean in images.items():
            noisy = noisy_image(clean, name, sigma, "float")
            result = mrf.posterior(noisy, sigma, data_range=255, quality=quality)
            row = {"kind": kind, "quality": quality, "sigma": sigma, "image": name}
            rows.append(row | scores(clean, result))
    return rows
