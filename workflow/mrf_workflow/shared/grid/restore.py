"""Run a method over one job's share of a problem."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf_workflow.shared.data.archives import image_names, read_extras, read_images, write_images

_WARM_UP_SIDE = 64


class Input(NamedTuple):
    """What a method is given: an image's `name`, its `pixels` as observed, and the task's facts."""

    name: str
    pixels: NDArray[Any]
    facts: dict[str, Any]

    @property
    def shape_of_result(self) -> tuple[int, ...]:
        height, width, *channels = self.pixels.shape
        factor = self.facts.get("factor", 1)
        return (factor * height, factor * width, *([3] if "pattern" in self.facts else channels))


class Answer(NamedTuple):
    """An estimate, any error bars, and `details` such as the facts that the method was `told`."""

    mean: NDArray[Any]
    std: NDArray[Any] | None
    details: dict[str, Any]


class Restorer(NamedTuple):
    """A method that is ready to run. Errors call it `name`."""

    name: str
    restore: Callable[[Input], Answer]
    #: Whether to run it once before it is timed, so that compiling is no part of its time.
    warm_up: bool = False


def restore_batch(
    observed: Path,
    restored: Path,
    record: Path,
    images: list[str],
    factory: str,
    threads: int,
    tuning: Path | None = None,
    **arguments: Any,
) -> None:
    """Write the estimates to `restored`, and the time that each took to `record`.

    `factory` names the function that makes the `Restorer` from `arguments`, and from the strength
    that `tuning` chose.
    """
    if tuning:
        arguments["strength"] = json.loads(tuning.read_bytes())["strength"]
    restorer = make_restorer(factory, threads=threads, **arguments)
    answers = dict(run(restorer, read_inputs(observed, images)))
    stds = {name: {"std": each.std} for name, each in answers.items() if each.std is not None}
    write_images(restored, {name: each.mean for name, each in answers.items()}, stds)
    record.write_text(
        json.dumps([{"image": name} | each.details for name, each in answers.items()])
    )


def make_restorer(factory: str, **arguments: Any) -> Restorer:
    return resolve_name(f"mrf_workflow.{factory}:restorer")(**arguments)


def read_inputs(observed: Path, images: list[str] | None = None) -> list[Input]:
    """Return the inputs of all images, or of those of `images` that the problem has."""
    names = [name for name in image_names(observed) if images is None or name in images]
    facts = read_extras(observed, names)
    return [Input(name, each, facts[name]) for name, each in read_images(observed, names).items()]


def run(restorer: Restorer, inputs: list[Input]) -> Iterator[tuple[str, Answer]]:
    """Yield each image's name and checked answer, with its times among the details."""
    if restorer.warm_up and inputs:
        restorer.restore(_corner(inputs[0]))
    for given in inputs:
        wall, cpu = time.perf_counter(), time.process_time()
        mean, std, details = restorer.restore(given)
        times = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        logging.getLogger(__name__).info("%s: %s", given.name, times | details)
        mean = _checked(mean, given, restorer.name, "an estimate")
        if std is not None:
            std = np.full(mean.shape, std) if np.ndim(std) == 0 else std
            std = _checked(std, given, restorer.name, "a std")
            if std.min() < 0:
                raise InputError(f"{restorer.name} gave a negative std for the image {given.name}")
        yield given.name, Answer(mean, std, times | details)


def _corner(given: Input) -> Input:
    corner = np.s_[:_WARM_UP_SIDE, :_WARM_UP_SIDE]
    masks = {"mask": given.facts["mask"][corner]} if "mask" in given.facts else {}
    return Input(given.name, given.pixels[corner], given.facts | masks)


def _checked(values: Any, given: Input, method: str, what: str) -> NDArray[np.float32]:
    array, fault = np.asarray(values), f"for the image {given.name}, {method} gave {what}"
    if array.dtype.kind not in "uif":
        raise InputError(f"{fault} that is not an array of real numbers: {values!r:.60}")
    if array.shape != given.shape_of_result:
        raise InputError(f"{fault} of shape {array.shape}, but it must be {given.shape_of_result}")
    if count := np.count_nonzero(~np.isfinite(array)):
        raise InputError(f"{fault} with {count} NaN or infinite values")
    return array.astype(np.float32)
