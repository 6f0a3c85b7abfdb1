"""Fit one MCGSM to the whole training images of one data set."""

from pathlib import Path

import numpy as np

from baselines.densities.mcgsm.images import ImageMCGSM
from mrf_workflow.shared.data.archives import read_images


def fit(train: Path, validation: Path, model: Path, seed: int, **settings: int) -> None:
    """Fit to `train`, and stop early by `validation`."""
    images, held_back = (read_images(path).values() for path in (train, validation))
    rng = np.random.default_rng(seed)
    ImageMCGSM.fit(images, rng, validation=held_back, **settings).save(model)
