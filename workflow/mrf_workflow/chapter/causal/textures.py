"""Fit an MCGSM to each of scikit-image's textures, and sample it."""

from pathlib import Path

import numpy as np
from skimage import data

from baselines.densities.mcgsm import haar
from baselines.densities.mcgsm.images import ImageMCGSM
from baselines.densities.pixels import dequantise_grey
from mrf_workflow.chapter.causal.samples import settled_samples
from mrf_workflow.shared.data.archives import write_images

#: Those that are installed with scikit-image.
TEXTURES = ("brick", "grass", "gravel")


def synthesise(pairs: Path, size: int, margin: int, seed: int, **settings: int) -> None:
    """Write, for each texture, a random crop and a sample as one (2, size, size) array."""
    rng, results = np.random.default_rng(seed), {}
    for name in TEXTURES:
        # At half the resolution, a neighbourhood spans a pebble or a joint between bricks.
        texture = haar.split(dequantise_grey(getattr(data, name)(), rng))[0]
        model = ImageMCGSM.fit([texture], rng, validation=None, **settings)
        sample = settled_samples(model, 1, size, margin, rng, (texture.min(), texture.max()))[0]
        top, left = rng.integers(np.subtract(texture.shape, size) + 1)
        results[name] = np.array([texture[top : top + size, left : left + size], sample])
    write_images(pairs, results)
