"""The tasks that a leaderboard may name, each with its protocol in words."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mrf.errors import InputError
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.grid import Task
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import published_file

LEVIN_KERNELS = "levin-kernels"

_DENOISERS = ["bm3d", "ffdnet", "non-local-means", "total-variation", "unchanged"]
_STABILISED = ["bm3d-vst", *_DENOISERS]
_DEBLURRERS = ["bm3d-deblurring", "wiener", "unsupervised-wiener", "richardson-lucy", "unchanged"]


@dataclass(frozen=True)
class NamedTask:
    """A task of the leaderboard. Those of one `family` share a section of the report.

    Attributes
    ----------
    protocol : str
        What is done to the images, as a sentence.
    peers : list
        What the word `peers` stands for among its methods.
    """

    name: str
    family: str
    protocol: str
    task: Task
    peers: list[str]

    @property
    def is_white_noise(self) -> bool:
        """Whether it is the task for which the authors of denoisers chose their settings."""
        return (self.task.recipe or {}).keys() - {"rounded"} == {"sigma"}


def find_task(name: str, own: dict[str, Any], files: Layout, where: str) -> NamedTask:
    """Return a built-in task, or one of the config's `own`. Errors say `where` it is named."""
    if name in own:
        return _own(name, own[name], files)
    if (match := re.fullmatch(r"gaussian-(\d+(\.\d+)?)", name)) and 0 < float(match[1]) <= 255:
        protocol = f"White Gaussian noise of σ = {match[1]}, neither rounded nor clipped."
        peers = ["bm3d", "dncnn", "ffdnet", "epll", "bls-gsm", *_DENOISERS[2:]]
        return NamedTask(name, "Gaussian noise", protocol, Task({"sigma": float(match[1])}), peers)
    tasks = {task.name: task for task in _built_in(files)}
    if name not in tasks:
        hint = suggest(name, ["gaussian-25", *tasks, *own])
        raise InputError(f"{where} names {name!r}, which is not a task. {hint}")
    return tasks[name]


def _built_in(files: Layout) -> list[NamedTask]:
    levin = {"kernels": published_file(LEVIN_KERNELS, files)}
    aligned, luminance = {"border": 15, "reach": 5}, {"in_luminance": True}
    # fmt: off
    return [
        NamedTask(
            "poisson-gaussian", "Poisson-Gaussian noise",
            "Photons of 4 grey levels each, and then Gaussian noise of σ = 5, neither rounded nor "
            "clipped.",
            Task({"gain": 4, "sigma": 5}), _STABILISED,
        ),
        NamedTask(
            "correlated", "Correlated noise",
            "Gaussian noise of σ = 15 whose neighbouring pixels correlate at 0.6, neither rounded "
            "nor clipped.",
            Task({"sigma": 15, "correlation": 0.6}), _DENOISERS,
        ),
        NamedTask(
            "real-noise", "Real noise",
            "Real captures, scored against the mean of many. What a method is told of the noise "
            "is measured against that mean, as no user could.",
            Task(None), _STABILISED,
        ),
        NamedTask(
            "inpainting-random", "Inpainting",
            "A random 70% of the pixels are missing. PSNR is over the whole image.",
            Task({"missing": 0.7, "rounded": True}), ["biharmonic"],
        ),
        NamedTask(
            "inpainting-strokes", "Inpainting",
            "Strokes 3 pixels wide hide a tenth of the image. PSNR is over the whole image.",
            Task({"missing": "strokes", "rounded": True}), ["biharmonic"],
        ),
        NamedTask(
            "deblurring", "Deblurring",
            "The images take Levin's eight kernels in turn. The blur wraps around the image, and "
            "Gaussian noise of σ = 2.55 follows, neither rounded nor clipped.",
            Task({"periodic": True, "sigma": 2.55}, inputs=levin), _DEBLURRERS,
        ),
        NamedTask(
            "camera-shake", "Deblurring",
            "The images take Levin's eight kernels in turn. Light blurs in from outside the frame, "
            "Gaussian noise of σ = 2.55 follows, and the result is rounded to 8 bits. A border of "
            "15 pixels is not scored.",
            Task({"sigma": 2.55, "rounded": True}, {"border": 15}, inputs=levin), _DEBLURRERS,
        ),
        NamedTask(
            "real-blur", "Real blur",
            "Real captures with their measured kernels. Each estimate is moved onto the sharp "
            "image, to a quarter of a pixel, and a border of 15 pixels is not scored. The σ that a "
            "method is told is measured against the sharp image.",
            Task(None, aligned), _DEBLURRERS,
        ),
        *(
            NamedTask(
                f"upscaling-{factor}", "Upscaling",
                f"The luminance is shrunk by {factor} as by Matlab's bicubic imresize, and "
                f"rounded. A border of {factor} pixels is not scored.",
                Task({"factor": factor, "rounded": True}, {"border": factor}, luminance),
                ["bicubic"],
            )
            for factor in (2, 3, 4)
        ),
        NamedTask(
            "demosaicing", "Demosaicing",
            "A Bayer filter of the pattern RGGB, without noise. PSNR is over the whole image and "
            "all three colours.",
            Task({"pattern": "RGGB", "rounded": True}), ["malvar", "menon"],
        ),
    ]
    # fmt: on


def _own(name: str, entry: dict[str, Any], files: Layout) -> NamedTask:
    recipe = {key: value for key, value in entry.items() if key != "border"}
    if recipe.get("correlation") and not recipe.get("sigma"):
        raise InputError(f"leaderboard.tasks.{name} has a correlation, but no sigma to correlate")
    task = Task(recipe, {"border": entry.get("border", 0)})
    if (kernel := recipe.get("kernel")) == "levin":
        task = replace(task, inputs={"kernels": published_file(LEVIN_KERNELS, files)})
    elif kernel not in (None, "gaussian", "motion"):
        task = replace(task, inputs={"kernels": kernel_file(kernel, f"leaderboard.tasks.{name}")})
    protocol = ", ".join(f"{key} {value}" for key, value in entry.items())
    return NamedTask(name, name, f"The config's own task: {protocol}.", task, _peers_for(recipe))


def kernel_file(given: str, where: str) -> str:
    """Return the path of a user's kernel."""
    if not (path := Path(given).expanduser()).is_file():
        raise InputError(f"{where}.kernel is {given!r}, but {path.absolute()} is not a file")
    return str(path)


def _peers_for(recipe: dict[str, Any]) -> list[str]:
    """A peer undoes one kind of damage, so a task of two kinds has none."""
    noisy = bool(recipe.get("sigma") or recipe.get("gain"))
    by_key = {
        "kernel": _DEBLURRERS if noisy else _DEBLURRERS[2:],
        "factor": ["bicubic"],
        "pattern": ["malvar", "menon"],
        "missing": ["biharmonic"],
    }
    kinds = [peers for key, peers in by_key.items() if recipe.get(key)]
    if not kinds:
        return _STABILISED if recipe.get("gain") else _DENOISERS
    return kinds[0] if len(kinds) == 1 else []
