"""What each quality costs against converged runs and the oracle. Nothing here is timed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from benchmarks.subjects import DEFAULT, MODELS, SIGMA, Rows, add_noise, long_run, photographs
from mrf.qualities import SCHEDULES
from mrf.sampling.exact import ExactSolver

_BURN_IN, _SWEEPS = 200, 1700
# Blocks of this side are far enough apart to give a standard error.
_BLOCK = 32


def _restore(name: str, noisy: NDArray[Any], quality: Any, seed: int) -> mrf.Posterior:
    return mrf.posterior(noisy, SIGMA, model=name, quality=quality, clipped=False, seed=seed)


def _in_decibels(excess: NDArray[Any], squares: NDArray[Any]) -> tuple[float, float]:
    """Return the mean dB that (crops, H, W) squared errors add to `squares`, and its error."""
    crops, height, width = excess.shape
    shares = excess / squares.mean(axis=(1, 2), keepdims=True)
    blocks = shares.reshape(crops, height // _BLOCK, _BLOCK, width // _BLOCK, _BLOCK).mean((2, 4))
    error = 10 / np.log(10) * blocks.std(ddof=1) / blocks.size**0.5
    return float(np.mean(10 * np.log10(1 + blocks.mean(axis=(1, 2))))), float(error)


def measure() -> Rows:
    """Return the dB that each quality falls short by, and its posterior std over the oracle's.

    `loss_db` comes from the distance to the converged mean. `change_db` is the change in PSNR,
    which also holds the luck of whether that distance happened to lead towards the truth.
    """
    clean = np.array([photograph[100:260, 150:310] for photograph in photographs()])
    noisy, detail = add_noise(clean, SIGMA), add_noise(clean[1, 40:72, 60:92], SIGMA)
    rows = []
    for name in MODELS:
        prior = mrf.load(name)
        # The Monte Carlo errors of two independent runs drop out of their product.
        first, second = (
            np.array([long_run(prior, crop, _BURN_IN, _SWEEPS, seed).mean[0] for crop in noisy])
            .clip(0, 255)
            .astype(float)
            for seed in (100, 101)
        )
        squares = (first - clean) * (second - clean)
        # The default model's std is held to a long run's on the 68, by the part `limit`.
        oracle = None if name == DEFAULT else long_run(prior, detail, 40, 540, 0, ExactSolver)
        for quality in SCHEDULES:
            runs = [_restore(name, crop, quality, seed) for seed, crop in enumerate(noisy)]
            means = np.array([run.mean for run in runs], float).clip(0, 255)
            loss = _in_decibels((means - first) * (means - second), squares)
            change = _in_decibels((means - clean) ** 2 - squares, squares)
            names = "loss_db", "loss_error", "change_db", "change_error"
            row = {"model": name, "quality": quality} | dict(zip(names, loss + change, strict=True))
            if oracle:
                std = np.mean([_restore(name, detail, quality, seed).std for seed in range(8)])
                row["std_ratio"] = std / np.sqrt(oracle.variance).mean()
            rows.append(row)
    return rows
