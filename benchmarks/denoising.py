"""The time to denoise with each shipped model, and bm3d's."""

from functools import partial
from typing import Any

import numpy as np

import mrf
from baselines.denoisers import bm3d
from benchmarks.mixing import SIGMAS
from benchmarks.subjects import (
    DEFAULT,
    LARGE,
    MEDIUM,
    MODELS,
    SMALL,
    Rows,
    add_noise,
    describe,
    scene,
    timed,
)
from mrf.evaluation import psnr

# A call is repeated for this long, and its median time is taken.
_SECONDS = 4


def _cases() -> list[tuple[str, tuple[int, int], int, Any, int]]:
    """Vary one thing at a time around 481×321, σ = 25, "standard" and one thread."""
    cases = []
    for name in MODELS:
        cases += [(name, MEDIUM, sigma, "standard", 1) for sigma in SIGMAS]
        cases += [(name, MEDIUM, 25, "standard", 2), (name, SMALL, 25, "standard", 1)]
        cases += [
            (name, MEDIUM, 25, "fast", 1),
            (name, MEDIUM, 25, "fast", 2),
            (name, LARGE, 25, "fast", 2),
            (name, MEDIUM, 25, "paper", 1),
        ]
    others = [name for name in mrf.shipped_models() if name not in MODELS]
    cases += [(name, MEDIUM, 25, "standard", 1) for name in others]
    return [*cases, (DEFAULT, LARGE, 25, "standard", 2)]


def measure() -> Rows:
    """Time `mrf.posterior` under its defaults, and bm3d."""
    rows = []
    for name, shape, sigma, quality, threads in _cases():
        clean = scene(shape)
        restore = partial(mrf.posterior, sigma=sigma, model=name, quality=quality, threads=threads)
        restore(add_noise(scene(SMALL), sigma), quality="fast")
        seconds, result = timed(partial(restore, add_noise(clean, sigma)), _SECONDS)
        rows.append(
            {
                "method": name,
                "size": describe(shape),
                "sigma": sigma,
                "quality": quality,
                "threads": threads,
            }
            | {"seconds": seconds, "psnr": psnr(clean, result.mean), "sweeps": result.sweeps}
            | {"relative_error": result.mc_error**2 / np.mean(result.std**2)}
        )
    for shape, sigma in [(SMALL, 25), *((MEDIUM, sigma) for sigma in SIGMAS)]:
        clean = scene(shape)
        noisy = add_noise(clean, sigma).astype(float)
        seconds, estimate = timed(partial(bm3d, noisy, sigma), _SECONDS)
        rows.append(
            {"method": "bm3d", "size": describe(shape), "sigma": sigma, "threads": 1}
            | {"seconds": seconds, "psnr": psnr(clean, estimate)}
        )
    return rows
