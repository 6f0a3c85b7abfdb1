"""What turns the likelihood of mean-free patches into the multi-information of their pixels."""

import json
from pathlib import Path

import numpy as np

from baselines.densities.patches import log_jacobian
from baselines.densities.pixels import marginal_entropy
from mrf_workflow.chapter.densities.cutting import read_patches
from mrf_workflow.shared.data.archives import read_images

TRAINING_MEANS = 50_000


def describe(
    train: Path, test: Path, marginals: Path, size: int, test_patches: int, seed: int
) -> None:
    """Write the entropy of a test pixel, and the term that extends a model to whole patches.

    The extension takes a patch's mean to be Gaussian and independent of the rest, for all models.
    """
    fitted = read_patches(train, size, TRAINING_MEANS, seed).means.astype(float)
    points, means = read_patches(test, size, test_patches, seed)
    squares = np.mean((means - fitted.mean()) ** 2) / fitted.var()
    description = {
        "images": list(read_images(test)),
        "pixels": size * size,
        "entropy": marginal_entropy(points[:, 0] + means),
        "mean_term": log_jacobian(size) - (squares + np.log(2 * np.pi * fitted.var())) / 2,
    }
    marginals.write_text(json.dumps(description))
