"""Remove most pixels of a crop, and fill them in with the MCGSM and with an MRF."""

from pathlib import Path

import numpy as np

import mrf
from baselines.densities.mcgsm.images import ImageMCGSM
from baselines.densities.mcgsm.inpainting import inpaint
from mrf_workflow.chapter.causal.grey import from_unit, to_unit
from mrf_workflow.shared.data.archives import read_images, write_images

MISSING = 0.7


def fill(
    model: Path,
    photographs: Path,
    filled: Path,
    image: str,
    field: str,
    size: int,
    iterations: int,
    seed: int,
    threads: int,
) -> None:
    """Write the centre of `image`, what is left of it (NaN elsewhere), and the two estimates."""
    whole = read_images(photographs, [image])[image]
    top, left = (max(side - size, 0) // 2 for side in whole.shape)
    crop = whole[top : top + size, left : left + size].astype(float)
    ranks = np.random.default_rng(seed).permutation(crop.size).reshape(crop.shape)
    mask = ranks < MISSING * crop.size
    known = np.where(mask, 0, crop)
    causal = inpaint(ImageMCGSM.load(model), to_unit(known), mask, iterations)
    results = {
        "Original": crop,
        f"{MISSING:.0%} removed": np.where(mask, np.nan, crop),
        "mcgsm": from_unit(causal),
        field: mrf.inpaint(known, mask, model=field, data_range=255, seed=seed, threads=threads),
    }
    write_images(filled, results)
