"""Non-local sparse coding (Mairal, Bach, Ponce, Sapiro and Zisserman, 2009)."""

import math
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtri
from threadpoolctl import threadpool_limits

from baselines.denoisers.checks import grey_image, is_noiseless, mirrored_to
from baselines.denoisers.sparse_coding.coding import Floats, encode, forward_selection
from baselines.denoisers.sparse_coding.dictionaries import cosine_dictionary, normalised, patch_size
from baselines.denoisers.sparse_coding.groups import Groups, cluster
from baselines.denoisers.sparse_coding.learner import DictionaryLearner
from baselines.denoisers.sparse_coding.patches import accumulate, extract

# A group's error is bounded by this quantile of its noise's energy.
_NOISE_QUANTILE = 0.8

# Patches of m pixels are similar if their squared distance is at most (this × σ)² / m.
_SIMILARITY = 32

_BATCH = 1024
_LEARNING_BATCHES = 50
# The starting atoms' weight, in units of σ².
_INERTIA = 100
_MEMORY = 0.95


def nlsc(
    noisy: ArrayLike, sigma: float, dictionary: ArrayLike | None = None, radius: int = 32
) -> NDArray[np.float64]:
    """Denoise by coding similar patches with the same few atoms of an adapted dictionary.

    Parameters
    ----------
    noisy : (H, W) array
        Grey levels 0-255.
    sigma : float
        Standard deviation of the noise, in grey levels.
    dictionary : (atoms, size²) array, optional
        The atoms to start from, as `learn_dictionary` returns them. They set the size of the
        patches. The default is an overcomplete cosine transform, which denoises a little worse.
    radius : int
        A cluster's patches lie within this many pixels of its first.

    Returns
    -------
    (H, W) array
        The estimate, neither rounded nor clipped.

    References
    ----------
    J. Mairal, F. Bach, J. Ponce, G. Sapiro and A. Zisserman, "Non-local sparse models for image
    restoration", International Conference on Computer Vision, 2009.
    """
    image = grey_image(noisy)
    if is_noiseless(sigma):
        return image
    atoms = cosine_dictionary(patch_size(sigma)) if dictionary is None else normalised(dictionary)
    size = math.isqrt(atoms.shape[1])
    padded = mirrored_to(image, size).astype(np.float32)
    with threadpool_limits(1):
        groups = Groups.singletons(padded.shape, size)
        atoms = _adapt(atoms, padded, groups, sigma)
        guide = _reconstruct(atoms, padded, groups, sigma).astype(np.float32)
        threshold = (_SIMILARITY * float(sigma) / size) ** 2
        groups = Groups(*cluster(guide, size, threshold, radius))
        atoms = _adapt(atoms, padded, groups, sigma)
        estimate = _reconstruct(atoms, padded, groups, sigma)
    return estimate[: image.shape[0], : image.shape[1]]


def _adapt(atoms: Floats, noisy: Floats, groups: Groups, sigma: float) -> Floats:
    """Return the atoms after learning from a random selection of the groups."""
    size = math.isqrt(atoms.shape[1])
    learner = DictionaryLearner(atoms, _INERTIA * float(sigma) ** 2, _MEMORY)
    order = np.random.default_rng(0).permutation(len(groups.sizes))
    for batch in islice(groups.batches(_BATCH, order), _LEARNING_BATCHES):
        patches, _ = extract(noisy, batch.corners, size)
        learner.update(patches, batch.starts, _bounds(batch, size, sigma))
    return learner.dictionary


def _reconstruct(atoms: Floats, noisy: Floats, groups: Groups, sigma: float) -> NDArray[np.float64]:
    """Code every group, and return each pixel's mean over the coded patches that hold it."""
    size = math.isqrt(atoms.shape[1])
    gram = atoms @ atoms.T
    total, count = np.zeros(noisy.shape), np.zeros(noisy.shape)
    for batch in groups.batches(_BATCH):
        patches, means = extract(noisy, batch.corners, size)
        bounds = _bounds(batch, size, sigma)
        codes = encode(forward_selection, patches, batch.starts, bounds, atoms, gram)
        accumulate(codes @ atoms + means, batch.corners, size, total, count)
    return total / count


def _bounds(groups: Groups, size: int, sigma: float) -> NDArray[np.float64]:
    """Return the squared error allowed to each group."""
    sizes, where = np.unique(groups.sizes, return_inverse=True)
    return float(sigma) ** 2 * chdtri(size**2 * sizes, 1 - _NOISE_QUANTILE)[where]
