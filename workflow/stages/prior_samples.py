"""Sample saved models with new chains. This is the costly part of the statistics."""

from pathlib import Path
from typing import Any

import numpy as np

import mrf
from mrf.images import random_patches
from mrf.sampling import sample_chains
from stages.archives import read_images


def sample_model(
    model: Path,
    photographs: Path,
    samples: Path,
    size: int,
    seed: int,
    threads: int,
    chains: int,
    discard: int = 0,
    **schedule: Any,
) -> None:
    """Sample the model under the boundary that it was trained with, and at any `settling_size`.

    Fixed borders come from patches of the `photographs`. Each sample loses `discard` pixels at
    each edge, where the boundary still shows.
    """
    field = mrf.load(model)
    boundary, size = field.settings["boundary"], field.sampling_size(size)
    start = _patches(photographs, size, chains, seed) if boundary == "fixed" else None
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
    np.savez(samples, images=images, energies=drawn.energies, boundary=boundary)


def sample_boundaries(
    model: Path, photographs: Path, samples: Path, size: int, sweeps: int, seed: int, threads: int
) -> None:
    """Sample from the same two natural patches with a fixed border and on a torus."""
    field = mrf.load(model)
    patches = _patches(photographs, size, 100, seed)
    # A flat patch would have nothing at its border to spread inwards.
    starts = patches[np.argsort(patches.std(axis=(1, 2)))[[75, 95]]]
    ends: dict[str, Any] = {
        boundary: mrf.sample(
            field,
            (size, size),
            len(starts),
            boundary=boundary,
            start=starts,
            sweeps=sweeps,
            seed=seed,
            threads=threads,
        )
        for boundary in ("fixed", "toroidal")
    }
    np.savez(samples, starts=starts, border=field.size - 1, **ends)


def _patches(photographs: Path, size: int, count: int, seed: int) -> np.ndarray:
    rng = np.random.default_rng([seed, *b"borders"])
    return random_patches(list(read_images(photographs).values()), size, count, rng).astype(float)
