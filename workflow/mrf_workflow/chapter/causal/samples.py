"""Samples of the MCGSM, and their random-filter, derivative and conditional histograms."""

from pathlib import Path
from typing import Any

import numpy as np

from baselines.densities.base import Array
from baselines.densities.mcgsm.images import ImageMCGSM
from baselines.densities.mcgsm.layers import UNLIMITED
from mrf.images import random_patches
from mrf.statistics import GenericStatistics
from mrf_workflow.chapter.causal.grey import from_unit

_RAN_OFF = 1e6


def settled_samples(
    model: ImageMCGSM,
    count: int,
    size: int,
    margin: int,
    rng: np.random.Generator,
    limits: tuple[float, float] = UNLIMITED,
) -> Array:
    """Draw (count, size, size) images, with a discarded `margin` above and to either side.

    A badly fitted model can run off towards infinity. Such pixels are NaN.
    """
    unit = 2**model.levels
    height, width = (-(-side // unit) * unit for side in (size + margin, size + 2 * margin))
    with np.errstate(over="ignore", invalid="ignore"):
        images = model.sample(count, rng, (height, width), limits)
    images[np.abs(images) > _RAN_OFF] = np.nan
    return images[:, margin : margin + size, margin : margin + size]


def measure(
    model: Path, histograms: Path, patches: int, patch_size: int, seed: int, **samples: Any
) -> None:
    """Write the histograms of random patches of the samples. All are zero if any is not finite."""
    rng = np.random.default_rng([seed, *b"samples"])
    # The model is one of whole grey levels plus noise, and rounding takes the noise off again.
    images = from_unit(settled_samples(ImageMCGSM.load(model), rng=rng, **samples)).round()
    usable = np.isfinite(images).all()
    crops = random_patches(images if usable else np.zeros_like(images), patch_size, patches, rng)
    counts = GenericStatistics.of(crops)._asdict()
    np.savez(histograms, **{name: usable * values for name, values in counts.items()})
