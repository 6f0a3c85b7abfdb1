"""A Metropolis move that changes the contrast of a whole image.

A well-fitted prior is nearly scale-invariant, so the contrast of its samples spreads over orders
of magnitude, while a Gibbs sweep of N pixels changes it by about 1/√N. This move sums the scales
out, and takes steps several times longer.
"""

import numpy as np
from numpy.typing import NDArray

from mrf.sampling.gibbs import GibbsSampler


def rescale(
    sampler: GibbsSampler,
    directions: NDArray[np.float64],
    threads: int,
    current: NDArray[np.float64] | None = None,
) -> NDArray[np.float64]:
    """Propose to scale each chain of a prior about its mean, and return the new energies.

    `directions` holds ±1 for each chain, and is updated. A chain keeps its direction until a step
    is refused, which is exact too and travels further than a random walk. `current` is the
    chains' energies, where they are known.
    """
    model, images, boundary = sampler.model, sampler.images, sampler.boundary
    if current is None:
        current = model.quick_energies(images, boundary, threads)
    pixels = images[0].size
    step = model.CONTRAST_STEP
    log_factors = directions * step / np.sqrt(pixels) * sampler.rng.uniform(0.7, 1.3, len(images))
    means = images.mean(axis=(1, 2), keepdims=True)
    proposal = means + (images - means) * np.exp(log_factors, dtype=np.float32)[:, None, None]
    proposed = model.quick_energies(proposal, boundary, threads)
    log_ratios = current - proposed + (pixels - 1) * log_factors
    accepted = log_ratios > -sampler.rng.standard_exponential(len(images))
    images[accepted] = proposal[accepted]
    directions[~accepted] *= -1
    return np.where(accepted, proposed, current)
