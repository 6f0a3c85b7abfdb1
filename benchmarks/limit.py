"""What endless sampling of the default model would give on the 68. Nothing here is timed."""

import numpy as np

import mrf
from benchmarks.berkeley import photographs
from benchmarks.subjects import DEFAULT, SIGMA, Rows, long_run
from mrf.evaluation import noisy_image, psnr

_BURN_IN, _SWEEPS = 100, 700


def measure() -> Rows:
    """Return each image's PSNR after a long run, less that run's Monte Carlo error, and its std."""
    rows, prior = [], mrf.load(DEFAULT)
    for name, clean in photographs().items():
        run = long_run(prior, noisy_image(clean, name, SIGMA, "float"), _BURN_IN, _SWEEPS, seed=1)
        squared = 10 ** (-psnr(clean, run.mean[0]) / 10) - (run.mc_error / 255) ** 2
        std = np.sqrt(run.variance).mean(dtype=float)
        rows.append({"image": name, "psnr": -10 * np.log10(squared), "std": std})
    return rows
