"""Restoring a file or a folder: the one code path behind denoise, inpaint and deblur."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

import mrf
from mrf.cli.jobs import Job, plan_jobs
from mrf.cli.messages import FAILURES, report_failure, warn
from mrf.cli.outputs import check_absent, check_distinct, make_folder
from mrf.cli.restorer import Restorer
from mrf.errors import InputError
from mrf.images import read_mask, read_taps
from mrf.images.shared_levels import SharedLevels
from mrf.levels import find_levels
from mrf.restoration.kernels import read_kernel


def restore_files(
    source: Path,
    output: Path,
    *,
    std: Path | None,
    samples: int,
    overwrite: bool,
    model: str | None,
    axis: int | None,
    data_range: float | None,
    clipped: bool | None,
    progress: bool,
    noise: Path | None,
    mask: Path | None = None,
    kernel: Path | None = None,
    **settings: Any,
) -> bool:
    """Restore a file or each file of a folder, and return whether all of them succeeded.

    `settings` are further keywords of `mrf.posterior`.
    """
    if noise and settings["sigma"] is not None:
        raise InputError("give --sigma or --noise, and not both")
    jobs = plan_jobs(source, output, std, samples)
    own_mask = mask is not None and mask.resolve() == source.resolve()
    side_inputs = [
        Path(path) for path in (None if own_mask else mask, kernel, model, noise) if path
    ]
    _protect_inputs(jobs, side_inputs, overwrite)
    if not (overwrite or source.is_dir()):
        check_absent(jobs[0].outputs)
    settings |= {
        "model": None if model is None else mrf.load(model),
        "mask": None if mask is None else read_mask(mask, own_mask),
        "kernel": None if kernel is None else _checked_taps(kernel),
        "noise": None if noise is None else mrf.noise.load(noise),
        "samples": samples,
        "progress": progress,
    }
    restorer = Restorer(settings, axis, data_range, clipped, overwrite)
    if not source.is_dir():
        restorer.restore(jobs[0], jobs[0].outputs)
        return True

    for folder in filter(None, (output, std)):
        make_folder(folder)
    if data_range is None:
        # Finished files count too, so that a resumed run gives what an unbroken one would.
        sources, rule = [job.source for job in jobs], partial(find_levels, clipped=clipped)
        restorer.shared = SharedLevels(sources, axis, restorer.known_pixels, rule)
    return _restore_folder(jobs, restorer, overwrite, progress)


def _protect_inputs(jobs: list[Job], side_inputs: list[Path], overwrite: bool) -> None:
    images = [job.image for job in jobs]
    extras = [path for job in jobs for path in job.extras]
    sources = [job.source for job in jobs]
    if not overwrite:
        check_distinct(images, sources, remedy=", or add --overwrite")
    check_distinct(extras, sources)
    check_distinct(images + extras, side_inputs)


def _checked_taps(path: Path) -> NDArray[np.float64]:
    """Refuse a bad kernel once, and not for each image."""
    taps = read_taps(path)
    try:
        read_kernel(taps)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return taps


def _restore_folder(jobs: list[Job], restorer: Restorer, overwrite: bool, progress: bool) -> bool:
    failed = skipped = 0
    with tqdm(jobs, unit="image", disable=not progress, leave=False, delay=1) as bar:
        for job in bar:
            wanted = [path for path in job.outputs if overwrite or not path.is_file()]
            for path in job.outputs:
                if path not in wanted:
                    tqdm.write(f"{job.source} -> {path}: skipped, since it exists")
                    skipped += 1
            try:
                if wanted:
                    restorer.restore(job, wanted)
            except FAILURES as error:
                report_failure(error)
                failed += 1
    if skipped:
        warn(f"skipped {skipped} existing output{'s' * (skipped > 1)}; --overwrite replaces them")
    if failed:
        warn(f"{failed} of {len(jobs)} images failed")
    return not failed
