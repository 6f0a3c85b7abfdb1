"""Restoring one file, plane by plane."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from mrf.cli.jobs import Job
from mrf.cli.outputs import check_absent, check_suffix, check_writable
from mrf.cli.results import Results
from mrf.cli.summary import Summary
from mrf.errors import ConvergenceWarning, InputError
from mrf.images import Picture, Stack, check_format, open_stack
from mrf.images.shared_levels import Kind, SharedLevels, channels_of
from mrf.images.writing import DEEP_SUFFIXES
from mrf.restoration import Posterior
from mrf.restoration.stacks import restore_planes


@dataclass
class Restorer:
    """What is done to each file. `settings` are keywords of `mrf.posterior`."""

    settings: dict[str, Any]
    axis: int | None
    data_range: float | None
    clipped: bool | None
    overwrite: bool
    shared: SharedLevels | None = None

    def restore(self, job: Job, wanted: list[Path]) -> None:
        """Write the `wanted` ones of a job's outputs: all of them, or none."""
        for path in wanted:
            check_writable(path)
        if job.std:
            check_suffix(job.std, (*DEEP_SUFFIXES, ".png"))
        with closing(Results(wanted)) as results:
            # The input is closed before the writing, which may replace it.
            with open_stack(job.source, self.axis) as stack:
                _check_formats(job, stack)
                summaries = self._restore_stack(job, stack, results)
                forms = dict.fromkeys(wanted, stack)
                if job.std in forms:
                    forms[job.std] = _std_form(stack, results.read(job.std, 0))
            if not self.overwrite:
                check_absent(wanted)  # One may have appeared during the work.
            results.write(forms)
        for summary in summaries:
            summary.report(job, self.settings)

    def known_pixels(self, picture: Picture) -> NDArray[Any]:
        """Return the pixels, masked where they are missing."""
        unknown, mask = self._transparent(picture), self.settings["mask"]
        if mask is not None and mask.shape == unknown.shape:
            unknown |= mask
        if not unknown.any():
            return picture.pixels
        return np.ma.masked_array(
            picture.pixels, np.broadcast_to(unknown.T, picture.pixels.T.shape).T
        )

    def _transparent(self, picture: Picture) -> NDArray[np.bool_]:
        """Return the pixels whose hidden colour would otherwise bleed into a hole or a blur."""
        spreads = self.settings["mask"] is not None or self.settings["kernel"] is not None
        if spreads and picture.alpha is not None and picture.alpha.any():
            return picture.alpha == 0
        return np.zeros(picture.pixels.shape[:2], bool)

    def _restore_stack(self, job: Job, stack: Stack, results: Results) -> list[Summary]:
        summaries = []
        hidden = len(stack) == 1 or not self.settings["progress"]
        bar = tqdm(total=len(stack), unit="plane", disable=hidden, leave=False, delay=1)
        # The summary says so, once and with the file's name.
        with bar, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            for kind, numbers in channels_of(stack):
                summary = Summary(kind)
                posteriors = self._posteriors(job.source, _Planes(self, stack, numbers), kind)
                for number, result in zip(numbers, posteriors, strict=True):
                    for path, picture in self._pictures(job, stack.read(number), result):
                        results.add(path, number, picture)
                    summary.add(result)
                    bar.update()
                summaries.append(summary)
        return summaries

    def _posteriors(self, source: Path, planes: _Planes, kind: Kind) -> Iterator[Posterior]:
        try:
            # In a folder of mixed depths, a stated range is meant for the deep files.
            if kind.dtype == np.uint8:
                scale: dict[str, Any] = {"clipped": self.clipped}
            elif self.shared:
                scale = {"levels": self.shared.of(kind)}
            else:
                scale = {"clipped": self.clipped, "data_range": self.data_range}
            yield from restore_planes(planes, **scale, **self.settings)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error

    def _pictures(
        self, job: Job, picture: Picture, result: Posterior
    ) -> Iterator[tuple[Path, Picture]]:
        """Yield what one plane adds to each output."""
        yield job.image, self._finished(picture, result, result.mean)
        for path, sample in zip(job.samples, result.samples, strict=True):
            yield path, self._finished(picture, result, sample)
        if job.std:
            yield job.std, Picture(_std_values(job.std, result), resolution=picture.resolution)

    def _finished(self, picture: Picture, result: Posterior, values: NDArray[Any]) -> Picture:
        """Put restored values in the form of the input."""
        pixels, alpha, mask = result.as_image(values), picture.alpha, self.settings["mask"]
        if picture.ceiling:
            pixels = pixels.clip(max=picture.ceiling)
        untouched = self._transparent(picture)
        if mask is not None and alpha is not None:
            untouched &= ~mask
            # A hole that was erased to transparency would stay invisible.
            alpha = np.where(mask, alpha.max(), alpha)
        pixels[untouched] = picture.pixels[untouched]
        return replace(picture, pixels=pixels, alpha=alpha)


@dataclass(frozen=True)
class _Planes:
    """One channel of a stack, as `restore_planes` takes it."""

    restorer: Restorer
    stack: Stack
    numbers: list[int]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> NDArray[Any]:
        return self.restorer.known_pixels(self.stack.read(self.numbers[index]))


def _std_values(path: Path, result: Posterior) -> NDArray[Any]:
    """Return floats in the image's units or, for a PNG, 16 bits that span the image's range."""
    if path.suffix.lower() != ".png":
        return result.std
    levels = result.std / result.data_range * 65535
    return levels.round(out=levels).clip(0, 65535, out=levels).astype(np.uint16)


def _std_form(stack: Stack, std: Picture) -> Stack:
    """Return the input's arrangement, as far as it holds for a standard deviation."""
    if stack.tiff is None or stack.read(0).alpha is not None:
        return replace(stack, tiff=None)
    return replace(stack, tiff=stack.tiff.for_other_values(std.pixels.dtype.name))


def _check_formats(job: Job, stack: Stack) -> None:
    check_format(job.image, stack)
    if job.std:
        # A PNG holds the standard deviation in 16 bits, whatever the image's dtype.
        stand_in = np.broadcast_to(np.uint16(0), stack.read(0).pixels.shape)
        check_format(job.std, replace(stack, read=lambda _: Picture(stand_in)))
