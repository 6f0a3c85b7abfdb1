"""Dequantise a data set's images, and split them into training, validation and test images."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from baselines.densities.base import Array
from baselines.densities.pixels import dequantise_grey, dequantise_log, read_van_hateren
from mrf.errors import InputError
from mrf_workflow.shared.data.archives import read_images, write_images


def prepare_photographs(
    grey: list[Path], train: Path, validation: Path, test: Path, seed: int
) -> None:
    """Prepare the 8-bit training and test photographs in the two archives `grey`."""
    rng = np.random.default_rng(seed)
    training, testing = (
        {name: dequantise_grey(image, rng) for name, image in read_images(path).items()}
        for path in grey
    )
    _write_training(training, train, validation)
    write_images(test, testing)


def prepare_van_hateren(
    train: Path, validation: Path, test: Path, files: dict[str, str], seed: int
) -> None:
    """Prepare `files`, which maps names to paths. Every third is a test image."""
    rng, images = np.random.default_rng(seed), {}
    for name, path in files.items():
        levels = read_van_hateren(path)
        try:
            images[name] = dequantise_log(levels, rng)
        except InputError as error:
            raise InputError(f"cannot use {path}: {error}") from error
    write_images(test, {name: images.pop(name) for name in list(images)[2::3]})
    _write_training(images, train, validation)


def _write_training(images: Mapping[str, Array], train: Path, validation: Path) -> None:
    """Hold back every tenth image, starting with the second."""
    if len(images) < 2:
        raise InputError("the densities need two training images, since one is held back")
    held_back = {name: images[name] for name in list(images)[1::10]}
    write_images(validation, held_back)
    write_images(train, {name: images[name] for name in images if name not in held_back})
