"""The patches of a data set. Each job cuts them anew, and the same seed gives the same patches."""

from pathlib import Path

import numpy as np

from baselines.densities.patches import Patches, cut_patches
from mrf_workflow.shared.data.archives import read_images


def read_patches(images: Path, size: int, count: int, seed: int) -> Patches:
    """Cut patches from the images of an archive."""
    # The second number keeps these draws apart from those of the noise and of the fit.
    rng = np.random.default_rng([seed, 1])
    return cut_patches(list(read_images(images).values()), size, count, rng)
