"""Damage the test images, restore them with the library's defaults, and measure the results."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

import mrf
from mrf.evaluation import Degradation, coverage, damage, image_seed, noisy_image, psnr
from mrf.qualities import Quality
from mrf_workflow.leaderboard import classical
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv

COLUMNS = ["experiment", "case", "method", "image", "measure", "value"]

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
    for case, missing in (("strokes", "strokes"), ("70% missing", 0.7)):
        _, damaged, facts = Degradation(missing=missing, rounded=True).apply(
            clean, image_seed(name)
        )
        mask = facts["mask"]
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
        blur = Degradation(kernel, sigma=BLUR_NOISE, rounded=True)
        clean, observed, _ = blur.apply(scene, image_seed(name))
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
