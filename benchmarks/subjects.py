"""The images and models that are measured. No setting was tuned on these photographs."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage import data

from mrf.images import to_grey
from mrf.levels import Levels
from mrf.model.base import Field
from mrf.noise import White
from mrf.pixels import read_pixels
from mrf.qualities import Schedule
from mrf.restoration.averaging import Averages, average_chains
from mrf.restoration.problem import posterior_samplers
from mrf.restoration.scene import build_scene
from mrf.sampling import TileSolver
from mrf.sampling.solver import Solver

SMALL, MEDIUM, LARGE, HUGE = (64, 64), (321, 481), (1632, 2448), (4000, 6000)
DEFAULT = "best"
#: The shipped models that are set against the other samplers.
MODELS = [DEFAULT, "pcd-5x5-16", "pcd-3x3-8"]
SIGMA = 25

Rows = list[dict[str, Any]]


@cache
def photographs() -> list[NDArray[np.uint8]]:
    """Return some of scikit-image's photographs, in grey."""
    return [to_grey(load()) for load in (data.coffee, data.astronaut, data.chelsea, data.rocket)]


def scene(shape: tuple[int, int], colour: bool = False) -> NDArray[np.uint8]:
    """Return a crop of one photograph, mirrored as often as it takes to fill `shape`."""
    photograph = data.coffee() if colour else photographs()[0]
    crop = photograph[40:, 60:] if shape != SMALL else photograph[200:, 300:]
    crop = crop[: min(shape[0], MEDIUM[0]), : min(shape[1], MEDIUM[1])]
    lacking = [(0, side - have) for side, have in zip(shape, crop.shape[:2], strict=True)]
    return np.pad(crop, lacking + [(0, 0)] * colour, "symmetric")


def add_noise(clean: NDArray[Any], sigma: float) -> NDArray[np.uint8]:
    """Add noise under the 8bit protocol."""
    noise = np.random.default_rng(0).standard_normal(clean.shape, np.float32)
    return (clean + sigma * noise).round().clip(0, 255).astype(np.uint8)


def describe(shape: tuple[int, int]) -> str:
    """Return a shape as width × height."""
    return f"{shape[1]}×{shape[0]}"


def long_run(
    prior: Field,
    noisy: NDArray[Any],
    burn_in: int,
    sweeps: int,
    seed: int,
    solver: Callable[[], Solver] | None = None,
) -> Averages:
    """Denoise at `SIGMA` under the plain Gaussian likelihood, with so many sweeps of two chains."""
    seen = build_scene(read_pixels(noisy), White(SIGMA), Levels(0, 255))
    solver = solver or partial(TileSolver, 1, prior.TILE, wide_tile=prior.WIDE_TILE)
    rng = np.random.default_rng(seed)
    samplers, frame = posterior_samplers(prior, seen, None, None, rng, solver)
    return average_chains(samplers, frame, Schedule(1e-9, burn_in, sweeps), threads=2)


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
