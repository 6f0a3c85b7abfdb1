"""Reading a folder for training, in bounded memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from mrf.cli.messages import report_failure
from mrf.errors import InputError
from mrf.images import Stack, open_stack, random_patches
from mrf.images.grey_levels import GreyLevels
from mrf.images.shared_levels import channels_of

#: Far more than a prior of a few hundred parameters can use, and 400 MB as floats.
MAX_TRAINING_PIXELS = 100_000_000
_CROP_SIDE = 128


def read_training_images(
    paths: list[Path],
    axis: int | None,
    data_range: float | None,
    patch_size: int,
    seed: int,
    progress: bool,
) -> tuple[list[NDArray[np.float32]], int]:
    """Return grey images under one scale, and how many files could not be read.

    A file larger than its share of `MAX_TRAINING_PIXELS` gives random crops that fill the share.
    """
    share = MAX_TRAINING_PIXELS // len(paths)
    side = max(patch_size, _CROP_SIDE)
    levels = GreyLevels(paths, data_range, axis)
    rng = np.random.default_rng(seed)
    images, failed = [], 0
    with tqdm(paths, "reading", unit="image", disable=not progress, leave=False, delay=1) as bar:
        for path in bar:
            try:
                with open_stack(path, axis) as stack:
                    images += list(_file_images(path, stack, levels, share, side, rng))
            except InputError as error:
                report_failure(error)
                failed += 1
    return images, failed


def _file_images(
    path: Path, stack: Stack, levels: GreyLevels, share: int, side: int, rng: np.random.Generator
) -> Iterator[NDArray[np.float32]]:
    planes = [(kind, number) for kind, numbers in channels_of(stack) for number in numbers]
    smallest = min(stack.read(0).pixels.size, side**2)
    planes = planes[:: -(-len(planes) // max(share // smallest, 1))]
    share //= len(planes)
    for kind, number in planes:
        image = levels.convert(stack.read(number), kind, path)
        if image.size <= share:
            yield image
        else:
            crop = min(*image.shape, side)
            yield from random_patches([image], crop, max(share // crop**2, 1), rng)
