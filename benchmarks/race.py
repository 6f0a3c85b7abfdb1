"""The default call and "fast" beside bm3d: one core, the 68 photographs, σ = 25."""

from functools import partial

import mrf
from baselines.denoisers import bm3d
from benchmarks.berkeley import photographs, scores
from benchmarks.subjects import SIGMA, Rows, timed
from mrf.evaluation import noisy_image, psnr


def measure() -> Rows:
    """Time the three on each image in turn, so that a change in the machine's speed hits all."""
    restore = partial(mrf.posterior, sigma=SIGMA, data_range=255, threads=1)
    rows: Rows = []
    for name, clean in photographs().items():
        noisy = noisy_image(clean, name, SIGMA, "float")
        if not rows:
            bm3d(noisy[:64, :64], SIGMA)
            restore(noisy[:64, :64], quality="fast")
        seconds, estimate = timed(partial(bm3d, noisy, SIGMA))
        rows.append(
            {"method": "bm3d", "image": name, "seconds": seconds, "psnr": psnr(clean, estimate)}
        )
        for quality in "fast", "standard":
            seconds, result = timed(partial(restore, noisy, quality=quality))
            row = {"method": quality, "image": name, "seconds": seconds}
            rows.append(row | scores(clean, result))
    return rows
