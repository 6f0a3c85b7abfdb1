"""Set training photographs aside, so that no choice of model depends on the test images."""

from pathlib import Path

import numpy as np

from mrf.errors import InputError
from mrf.images import random_patches
from mrf_workflow.shared.data.archives import read_images, write_images


def hold_back(photographs: Path, train: Path, crops: Path, every: int, size: int) -> None:
    """Write a crop of one photograph in `every`, and all the other photographs whole."""
    images, rng = read_images(photographs), np.random.default_rng([*b"held back"])
    if len(images) < 2:
        raise InputError("beyond.candidates need at least two training photographs")
    held = {name: images.pop(name) for name in list(images)[::every]}
    try:
        cut = {name: random_patches([image], size, 1, rng)[0] for name, image in held.items()}
    except InputError as error:
        raise InputError(f"{error}: lower beyond.held_back.size in the config") from error
    write_images(crops, cut)
    write_images(train, images)
