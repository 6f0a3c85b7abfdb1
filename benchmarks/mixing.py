"""How many sweeps an exact chain needs. Nothing here is timed."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import mrf
from benchmarks.subjects import MEDIUM, MODELS, Rows, add_noise, scene
from mrf.sampling import GibbsSampler, TileSolver
from mrf.sampling.observations import Pixelwise

SIGMAS = (5, 25, 50)
_SIDE, _BURN_IN, _SWEEPS = 48, 20, 100


def measure() -> Rows:
    """Return sweeps × squared Monte Carlo error / posterior variance, for whole-image Gibbs.

    Both peers run this chain, at their own cost a sweep. Here it runs on eight crops of the timed
    image, each drawn whole as one tile, and its error is read away from the crops' borders.
    """
    rows = []
    for name in MODELS:
        for sigma in SIGMAS:
            windows = sliding_window_view(add_noise(scene(MEDIUM), sigma), (_SIDE, _SIDE))
            crops = np.tile(windows[60::150, 30::120].reshape(8, _SIDE, _SIDE), (2, 1, 1))
            start = [
                mrf.posterior(
                    crop, sigma, model=mrf.load(name), quality="fast", samples=1, seed=i
                ).samples[0]
                for i, crop in enumerate(crops)
            ]
            solver, rng = TileSolver(1, (_SIDE, _SIDE), relaxation=0), np.random.default_rng(0)
            sampler = GibbsSampler(
                mrf.load(name),
                start,
                rng,
                Pixelwise(crops.astype(np.float32), sigma**-2),
                solver=solver,
            )
            draws, means = np.zeros((2, _BURN_IN + _SWEEPS, *crops.shape), np.float32)
            for draw, mean in zip(draws, means, strict=True):
                mean[:] = sampler.images
                sampler.sweep(drift=mean)
                draw[:] = sampler.images
            inner = np.s_[_BURN_IN:, :, 6:-6, 6:-6]
            variance = np.vstack(np.split(draws[inner], 2, axis=1)).var(axis=0).mean()
            row = {"model": name, "sigma": sigma}
            for column, values in ("samples", draws), ("rao_blackwell", means):
                first, second = np.split(values[inner].mean(axis=0), 2)
                row[column] = _SWEEPS * np.mean((first - second) ** 2) / 2 / variance
            rows.append(row)
    return rows
