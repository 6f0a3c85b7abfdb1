"""Restoring files: the one code path behind denoise, inpaint and deblur."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import mrf
from mrf.cli.jobs import Job, plan_jobs
from mrf.cli.messages import FAILURES, report_failure, warn
from mrf.cli.outputs import check_distinct, check_suffix, check_writable, make_folder
from mrf.errors import InputError
from mrf.images import Picture, Stack, check_format, read_image, read_kernel, read_mask, write_image
from mrf.images.picture import implied_range
from mrf.images.writing import DEEP_SUFFIXES

if TYPE_CHECKING:
    from mrf.restoration import Posterior


def restore_files(
    source: Path,
    output: Path,
    *,
    std: Path | None,
    samples: int,
    overwrite: bool,
    model: str | None,
    progress: bool,
    mask: Path | None = None,
    kernel: Path | None = None,
    **settings: Any,
) -> bool:
    """Restore an image or each image of a folder, and return whether all of them succeeded.

    `settings` are further keywords of `mrf.posterior`.
    """
    jobs = plan_jobs(source, output, std, samples)
    _protect_inputs(jobs, [Path(path) for path in (mask, kernel, model) if path], overwrite)
    settings |= {
        "model": None if model is None else mrf.load(model),
        "mask": None if mask is None else read_mask(mask),
        "kernel": None if kernel is None else read_kernel(kernel),
        "samples": samples,
        "progress": progress,
    }
    if not source.is_dir():
        _restore_file(jobs[0], **settings)
        return True

    for folder in filter(None, (output, std)):
        make_folder(folder)
    failed = 0
    with tqdm(jobs, unit="image", disable=not progress, leave=False, delay=1) as bar:
        for job in bar:
            try:
                _restore_file(job, **settings)
            except FAILURES as error:
                report_failure(error)
                failed += 1
    if failed:
        warn(f"{failed} of {len(jobs)} images failed")
    return not failed


def _protect_inputs(jobs: list[Job], side_inputs: list[Path], overwrite: bool) -> None:
    images = [job.image for job in jobs]
    extras = [path for job in jobs for path in job.extras]
    sources = [job.source for job in jobs]
    if not overwrite:
        check_distinct(images, sources, remedy=", or add --overwrite")
    check_distinct(extras, sources)
    check_distinct(images + extras, side_inputs)


def _restore_file(job: Job, data_range: float | None, **settings: Any) -> None:
    for path in (job.image, *job.extras):
        check_writable(path)
    if job.std:
        check_suffix(job.std, (*DEEP_SUFFIXES, ".png"))
    picture = read_image(job.source)
    check_format(job.image, Stack.of(picture))
    mask = settings["mask"]
    if data_range is None or picture.pixels.dtype == np.uint8:
        fits = mask is not None and mask.shape == picture.pixels.shape[:2]
        data_range = implied_range(picture.pixels[~mask] if fits else picture.pixels)
    try:
        result = mrf.posterior(picture.pixels, data_range=data_range, **settings)
    except InputError as error:
        raise InputError(f"{job.source}: {error}") from error

    if job.std:
        _write_std(job.std, result.std, result.data_range)
    for path, sample in zip(job.samples, result.samples, strict=True):
        write_image(path, replace(picture, pixels=result.as_image(sample)))
    write_image(job.image, replace(picture, pixels=result.image))
    _report(job, result, settings)


def _write_std(path: Path, std: NDArray[Any], data_range: float) -> None:
    """Write floats in the image's units or, in a PNG, 16 bits whose white is the image's."""
    if path.suffix.lower() == ".png":
        levels = std * np.float32(65535 / data_range)
        std = levels.round(out=levels).clip(0, 65535, out=levels).astype(np.uint16)
    write_image(path, Picture(std))


def _report(job: Job, result: Posterior, settings: dict[str, Any]) -> None:
    mask = settings["mask"]
    estimated = settings["sigma"] is None and mask is None
    facts = [
        f"sigma {result.sigma:.4g}" + " (estimated)" * estimated,
        f"range 0-{result.data_range:g}",
        *([] if mask is None else [f"{mask.mean():.1%} of pixels missing"]),
        f"{result.sweeps} sweeps",
    ]
    tqdm.write(f"{job.source} -> {job.image}: {', '.join(facts)}")
    if not result.converged:
        warn(
            f"warning: {job.source}: the sampler has not converged (R-hat {result.rhat:.2f}, Monte "
            f"Carlo error {result.mc_error:.3g})"
            + "; a higher --quality samples for longer"
            * (settings["quality"] != "precise")
        )
