"""The images and models that are measured. No setting was tuned on these photographs."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage import data

import mrf
from mrf.images import to_grey
from mrf.model import load_experts

SMALL, MEDIUM, LARGE, HUGE = (64, 64), (321, 481), (1632, 2448), (4000, 6000)
MODELS = ["3×3×8", "5×5×16", "7×7×24"]

Rows = list[dict[str, Any]]


@cache
def photographs() -> list[NDArray[np.uint8]]:
    """Return some of scikit-image's photographs, in grey."""
    return [to_grey(load()) for load in (data.coffee, data.astronaut, data.chelsea, data.rocket)]


def scene(shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Return a crop of one photograph, mirrored as often as it takes to fill `shape`."""
    crop = photographs()[0][40:, 60:] if shape != SMALL else photographs()[0][200:, 300:]
    crop = crop[: min(shape[0], MEDIUM[0]), : min(shape[1], MEDIUM[1])]
    return np.pad(crop, [(0, shape[0] - crop.shape[0]), (0, shape[1] - crop.shape[1])], "symmetric")


def add_noise(clean: NDArray[Any], sigma: float) -> NDArray[np.uint8]:
    """Add noise under the 8bit protocol."""
    noise = np.random.default_rng(0).standard_normal(clean.shape, np.float32)
    return (clean + sigma * noise).round().clip(0, 255).astype(np.uint8)


def psnr(clean: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Return the PSNR in dB."""
    return float(
        10 * np.log10(255**2 / np.mean((estimate.clip(0, 255) - clean.astype(float)) ** 2))
    )


def describe(shape: tuple[int, int]) -> str:
    """Return a shape as width × height."""
    return f"{shape[1]}×{shape[0]}"


@cache
def model(name: str) -> mrf.FieldOfExperts:
    """Return one of `MODELS`. None of 7×7 is shipped, so that one is trained briefly."""
    if name != "7×7×24":
        return load_experts({"3×3×8": "pcd-3x3-8", "5×5×16": "pcd-5x5-16"}[name])
    path = Path("results/benchmark-7x7-24.json")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        mrf.train([data.camera(), *photographs()[1:]], size=7, count=24, updates=600).save(path)
    return load_experts(path)


def timed(
    work: Callable[[], Any], at_least: float = 0.0, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """Return the median seconds of `work`, repeated for `at_least` seconds, and its last result."""
    times: list[float] = []
    while not times or sum(times) < at_least:
        start = clock()
        result = work()
        times.append(clock() - start)
    return float(np.median(times)), result
