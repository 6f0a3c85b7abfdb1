"""Make a problem: the inputs that every method gets, and the truth that none does."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.evaluation import Case, Degradation, captured, damage, image_seed, luminance
from mrf_workflow.shared.data.archives import read_extras, read_images, write_images
from mrf_workflow.shared.data.kernels import read_kernels


def degrade(
    photographs: Path,
    observed: Path,
    truth: Path,
    images: list[str],
    recipe: dict[str, Any] | None,
    kernels: Path | None = None,
    in_luminance: bool = False,
    colour_only: bool = False,
) -> None:
    """Write what is observed of each of `images`, with its facts, and its truth.

    Parameters
    ----------
    recipe : dict or None
        The fields of a `Degradation`, with the kernel by name. If a file holds `kernels`, the
        images take them in turn. Without a recipe, each image comes with a real capture.
    in_luminance : bool
        Whether a colour image is first reduced to its luminance.
    colour_only : bool
        Whether grey images are passed over.
    """
    extras, cases = read_extras(photographs, images), {}
    blurs = read_kernels(kernels or (recipe or {}).get("kernel"))
    for index, (name, clean) in enumerate(read_images(photographs, images).items()):
        if colour_only and clean.ndim == 2:
            continue
        if in_luminance and clean.ndim == 3:
            clean = luminance(clean).round().astype(np.uint8)
        try:
            if recipe is None:
                cases[name] = captured(clean, **extras[name])
            else:
                degradation = replace(Degradation(**recipe), kernel=blurs[index % len(blurs)])
                cases[name] = degradation.apply(clean, image_seed(name))
        except InputError as error:
            raise InputError(f"the image {name}: {error}") from error
    each = cases.items()
    write_images(observed, {n: c.observed for n, c in each}, {n: c.facts for n, c in each})
    write_images(truth, {n: c.clean for n, c in each}, {n: _missing(c) for n, c in each})


def _missing(case: Case) -> dict[str, NDArray[np.bool_]]:
    """Return which values of the truth the observation leaves out, if it leaves out any."""
    if "mask" in case.facts:
        return {"missing": np.broadcast_to(case.facts["mask"].T, case.clean.T.shape).T}
    if "pattern" in case.facts:
        return {"missing": ~damage.bayer_filter(case.clean.shape, case.facts["pattern"])}
    return {}
