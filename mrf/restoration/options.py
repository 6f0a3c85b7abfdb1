"""The choices of a restoration that do not describe the image."""

from typing import Any, NamedTuple

from mrf.arguments import as_flag, as_integer, require_choice
from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.storage import BEST, HEAVY_TAILED, load
from mrf.qualities import SCHEDULES, Quality
from mrf.restoration.kernels import Taps, read_kernel
from mrf.threads import thread_count

MAX_SAMPLES = 1000


class Options(NamedTuple):
    """Checked keywords of `mrf.posterior`."""

    prior: Field
    #: What replaces it for print and line art, unless the caller chose a model.
    prior_of_drawings: Field
    kernel: Taps | None
    #: Whether there is a mask and no kernel.
    inpainting: bool
    quality: Quality
    opponent: bool
    samples: int
    seed: int
    threads: int
    progress: bool


def default_model(inpainting: bool) -> str:
    """Return "best", except where it gains too little for its time."""
    return HEAVY_TAILED if inpainting else BEST


def read_options(
    masked: bool,
    *,
    kernel: Any = None,
    model: Any = None,
    quality: Quality = "standard",
    colour: str = "opponent",
    samples: int = 0,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
    **unknown: Any,
) -> Options:
    """Check the keywords of `mrf.posterior`, for a call that has a mask or not."""
    if unknown:
        raise InputError(f"there is no option {min(unknown)}; help(mrf.posterior) lists them")
    require_choice("quality", quality, SCHEDULES)
    require_choice("colour", colour, ("opponent", "rgb"))
    inpainting = masked and kernel is None
    name = default_model(inpainting) if model is None else model
    prior = load(name)
    return Options(
        prior=prior,
        prior_of_drawings=load(HEAVY_TAILED) if model is None and name == BEST else prior,
        kernel=None if kernel is None else read_kernel(kernel),
        inpainting=inpainting,
        quality=quality,
        opponent=colour == "opponent",
        samples=as_integer("samples", samples, 0, MAX_SAMPLES),
        seed=as_integer("seed", seed, 0),
        threads=thread_count(threads),
        progress=as_flag("progress", progress),
    )
