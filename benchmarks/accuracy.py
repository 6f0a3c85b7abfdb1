"""What each quality costs against a converged run and the oracle. Nothing here is timed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from benchmarks.subjects import MODELS, Rows, add_noise, model, photographs
from mrf.levels import Levels
from mrf.qualities import SCHEDULES, Schedule
from mrf.restoration.averaging import Averages, average_chains
from mrf.restoration.inputs import read_pixels
from mrf.restoration.problem import posterior_samplers
from mrf.restoration.scene import build_scene
from mrf.sampling import TileSolver
from mrf.sampling.exact import ExactSolver
from mrf.sampling.solver import Solver

_SIGMA = 25


def _long_run(
    name: str,
    noisy: NDArray[Any],
    solver: Callable[[], Solver],
    burn_in: int,
    sweeps: int,
    seed: int,
) -> Averages:
    scene = build_scene(read_pixels(noisy), np.array([float(_SIGMA)]), Levels(0, 255))
    rng = np.random.default_rng(seed)
    samplers, frame = posterior_samplers(model(name), scene, None, None, rng, solver)
    return average_chains(samplers, frame, Schedule(1e-9, burn_in, sweeps), threads=2)


def _restore(name: str, noisy: NDArray[Any], quality: Any, seed: int) -> mrf.Posterior:
    return mrf.posterior(
        noisy, _SIGMA, model=model(name), quality=quality, clipped=False, seed=seed
    )


def measure() -> Rows:
    """Return the dB that each quality falls short by, and its posterior std over the oracle's."""
    crops = [photograph[100:260, 150:310] for photograph in photographs()]
    detail = add_noise(crops[1][40:72, 60:92], _SIGMA)
    rows = []
    for name in MODELS[:2]:
        oracle = np.sqrt(_long_run(name, detail, ExactSolver, 40, 540, seed=0).variance).mean()
        losses: dict[str, list[float]] = {quality: [] for quality in SCHEDULES}
        for seed, clean in enumerate(crops):
            noisy = add_noise(clean, _SIGMA)
            # The Monte Carlo errors of two independent runs drop out of their product.
            runs = (
                _long_run(name, noisy, partial(TileSolver, 1), 200, 600, 100 + 2 * seed + i)
                for i in range(2)
            )
            first, second = (run.mean[0].clip(0, 255) - clean for run in runs)
            for quality, loss in losses.items():
                error = _restore(name, noisy, quality, seed).mean.clip(0, 255) - clean
                loss.append(10 * np.log10(np.mean(error**2) / np.mean(first * second)))
        for quality, loss in losses.items():
            std = np.mean([_restore(name, detail, quality, seed).std for seed in range(8)])
            rows.append(
                {
                    "model": name,
                    "quality": quality,
                    "loss_db": np.mean(loss),
                    "std_ratio": std / oracle,
                }
            )
    return rows
