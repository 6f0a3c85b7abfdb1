"""Sample saved models with new chains. This is the costly part of the statistics."""

from pathlib import Path
from typing import Any

import numpy as np

import mrf
from mrf.images import random_patches
from mrf.model.batches import Boundary
from mrf.sampling import sample_chains
from mrf_workflow.shared.data.archives import read_images


def sample_model(
    model: Path | str,
    photographs: Path,
    samples: Path,
    boundary: Boundary,
    size: int,
    seed: int,
    threads: int,
    chains: int,
    discard: int = 0,
    **schedule: Any,
) -> None:
    """Sample a model, with `size` rounded down to a multiple of its stride.

    Fixed borders come from patches of the `photographs`. Each sample loses `discard` pixels at
    each edge, where the boundary still shows.
    """
    field = mrf.load(model)
    size -= size % field.stride
    start = starting_patches(photographs, size, chains, seed) if boundary == "fixed" else None
    drawn = sample_chains(
        field,
        (size, size),
        chains,
        boundary=boundary,
        start=start,
        seed=seed,
        threads=threads,
        **schedule,
    )
    images = drawn.images[..., discard : size - discard, discard : size - discard]
    np.savez(samples, images=images, energies=drawn.energies, boundary=boundary, size=size)


def starting_patches(photographs: Path, size: int, count: int, seed: int) -> np.ndarray:
    """Return the natural patches whose borders the chains keep."""
    rng = np.random.default_rng([seed, *b"borders"])
    return random_patches(list(read_images(photographs).values()), size, count, rng).astype(float)
