"""Crop the training patches."""

from pathlib import Path

import numpy as np

from mrf.images import random_patches
from mrf_workflow.shared.data.archives import read_images, write_images


def crop_patches(photographs: Path, patches: Path, count: int, size: int, seed: int) -> None:
    """Write `count` random square crops of the photographs."""
    images = list(read_images(photographs).values())
    crops = random_patches(images, size, count, np.random.default_rng(seed))
    write_images(patches, {str(index): crop for index, crop in enumerate(crops)})
