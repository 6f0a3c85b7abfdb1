"""A field's log-likelihood for each pixel of a large image. docs/likelihood.md derives it."""

import numpy as np
from numpy.typing import ArrayLike

from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.batches import all_cliques


def log_potential_rate(model: Field, image: ArrayLike, margin: int, threads: int = 1) -> float:
    """Return the log-potential for each pixel that is at least `margin` from the image's edge.

    Each pixel is charged the clique that it is the middle of. With a stride s, that is the mean
    over the s² places of the model's grid. Less log Z a pixel, it is the log-likelihood rate.
    """
    pixels = np.asarray(image, float)
    before, after = margin - (model.size - 1) // 2, margin - model.size // 2
    if after < 0 or pixels.ndim != 2 or min(pixels.shape) <= 2 * margin:
        raise InputError(
            f"the margin must be at least {model.size // 2}, and leave some of a grey image: it is "
            f"{margin}, and the image has shape {pixels.shape}"
        )
    inner = pixels[before : pixels.shape[0] - after, before : pixels.shape[1] - after]
    cliques = all_cliques(inner[None], model.size, "free")
    total = model.average(cliques, threads, energy_only=True).log_potentials[0]
    return float(total / cliques.corners.size / model.stride**2)
