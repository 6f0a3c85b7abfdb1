"""Damage the test images, restore them with the library's defaults, and measure the results."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mrf
from mrf.qualities import Quality
from mrf_workflow.leaderboard import classical, damage
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.denoising.noise import image_seed, noisy_image
from mrf_workflow.shared.denoising.scores import psnr
from mrf_workflow.shared.reporting.sheets import write_csv

COLUMNS = ["experiment", "case", "method", "image", "measure", "value"]

#: A Gaussian has 90% of its mass within this many standard deviations of its mean.
NINETY_PERCENT = 1.645

BLUR_NOISE = 2.0

Image = NDArray[Any]
Restore = Callable[..., Any]
#: Experiment, case, method, measure and value.
Results = Iterator[tuple[str, str, str, str, float]]


def run_task(
    photographs: Path,
    results: Path,
    task: str,
    images: list[str],
    model: Path | str,
    quality: Quality,
    threads: int,
) -> None:
    """Write one row for each measure of one of the `TASKS` on each of `images`."""
    restore = partial(mrf.posterior, model=mrf.load(model), quality=quality, threads=threads)
    rows = [
        (experiment, case, method, name, measure, value)
        for name, clean in read_images(photographs, images).items()
        for experiment, case, method, measure, value in TASKS[task](restore, clean, name)
    ]
    write_csv(pd.DataFrame(rows, columns=COLUMNS), results)


def coverage(clean: Image, mean: Image, std: Image) -> float:
    """Return the share of true pixels inside their 90% intervals."""
    return float(np.mean(np.abs(clean - mean) <= NINETY_PERCENT * std))


def _denoising(restore: Restore, clean: Image, name: str) -> Results:
    for sigma in (15, 25):
        case, noisy = f"sigma {sigma}", noisy_image(clean, name, sigma, "8bit")
        known, blind = restore(noisy, sigma), restore(noisy)
        share = coverage(clean, known.mean, known.std)
        yield "coverage", f"denoising, {case}", "mrf", "coverage", share
        yield "sigma", case, "estimated", "psnr", psnr(clean, blind.mean)
        yield "sigma", case, "estimated", "sigma", blind.sigma
        yield "sigma", case, "known", "psnr", psnr(clean, known.mean)
        if sigma == 25:
            plain = restore(noisy, sigma, clipped=False)
            yield "saturation", case, "clipped", "psnr", psnr(clean, known.mean)
            yield "saturation", case, "plain", "psnr", psnr(clean, plain.mean)


def _inpainting(restore: Restore, clean: Image, name: str) -> Results:
    for case, draw in (("strokes", damage.stroke_mask), ("70% missing", damage.scattered_mask)):
        mask = draw(clean.shape, np.random.default_rng(image_seed(name)))
        damaged = np.where(mask, 0, clean)
        result = restore(damaged, mask=mask)
        share = coverage(clean[mask], result.mean[mask], result.std[mask])
        yield "coverage", f"inpainting, {case}", "mrf", "coverage", share
        estimates = {"mrf": result.mean, "biharmonic": classical.biharmonic(damaged, mask)}
        for method, estimate in estimates.items():
            # Over the missing pixels alone, since both methods keep the others.
            yield "inpainting", case, method, "psnr", psnr(clean[mask], estimate[mask])


def _deblurring(restore: Restore, scene: Image, name: str) -> Results:
    for case, kernel in (
        ("gaussian", damage.gaussian_kernel()),
        ("motion", damage.motion_kernel()),
    ):
        clean, blurred = damage.blur(scene, kernel)
        observed = noisy_image(blurred, name, BLUR_NOISE, "8bit")
        result = restore(observed, BLUR_NOISE, kernel=kernel)
        share = coverage(clean, result.mean, result.std)
        yield "coverage", f"deblurring, {case}", "mrf", "coverage", share
        yield "deblurring", case, "mrf", "psnr", psnr(clean, result.mean)
        yield "deblurring", case, "wiener", "psnr", psnr(clean, classical.wiener(observed, kernel))


def _colour(restore: Restore, clean: Image, name: str) -> Results:
    if clean.ndim == 3:
        noisy = noisy_image(clean, name, 25, "8bit")
        for space in ("opponent", "rgb"):
            result = restore(noisy, 25, colour=space)
            yield "colour", "sigma 25", space, "psnr", psnr(clean, result.mean)


TASKS = {
    "denoising": _denoising,
    "inpainting": _inpainting,
    "deblurring": _deblurring,
    "colour": _colour,
}
