import os
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from mrf.model import STANDARD_VARIANCES, FieldOfExperts, GatedField


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data that MRF_DATA names."""
    if not os.environ.get("MRF_DATA"):
        pytest.skip("needs real data: set MRF_DATA")
    return Path(os.environ["MRF_DATA"]).resolve()


@pytest.fixture(scope="session")
def random_model():
    """Makes a model with random filters of zero mean, and potentials as broad as learned ones."""

    def make(size, count, seed=0):
        rng = np.random.default_rng(seed)
        filters = rng.standard_normal((count, size, size))
        filters -= filters.mean(axis=(1, 2), keepdims=True)
        filters /= np.linalg.norm(filters, axis=(1, 2), keepdims=True)
        weights = STANDARD_VARIANCES ** (0.5 - 0.5 / count) * rng.uniform(0.5, 2, (count, 15))
        return FieldOfExperts(filters, STANDARD_VARIANCES, weights)

    return make


@pytest.fixture(scope="session")
def random_gated(random_model):
    """Makes a gated field whose states, from flat to rough, are about equally likely."""

    def make(size, count, states, stride, seed=0):
        contrasts = np.geomspace(3, 30, states)
        spread = np.random.default_rng(seed).lognormal(0, 0.5, (states, count))
        precisions = stride**2 / count / contrasts[:, None] ** 2 * spread
        filters = random_model(size, count, seed).filters
        return GatedField(filters, precisions, -(stride**2) * np.log(contrasts), stride)

    return make


@pytest.fixture(scope="session")
def photograph():
    """A real 96 × 96 crop with sky, edges and texture, as float grey levels."""
    return data.camera()[70:166, 220:316].astype(float)
