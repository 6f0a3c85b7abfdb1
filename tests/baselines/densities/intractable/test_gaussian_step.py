import numpy as np
import pytest

from baselines.densities.intractable.gaussian_step import BATCHED_UP_TO, draw_gaussians


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [1, BATCHED_UP_TO, BATCHED_UP_TO + 1])
def test_mean_and_covariance_match_dense_algebra(size, dtype):
    rng = np.random.default_rng(0)
    filters = rng.standard_normal((40, size))
    precisions, offsets = rng.lognormal(size=(2, 3, 40))
    # A draw is linear in its noise, so zero and the unit vectors tell all.
    noise = np.tile(np.eye(size + 1, size, -1), (3, 1, 1))
    draws = draw_gaussians(filters.astype(dtype), precisions, offsets, noise)
    for (mean, *others), weights, offset in zip(draws, precisions, offsets, strict=True):
        covariance = np.linalg.inv((filters.T * weights) @ filters)
        np.testing.assert_allclose(mean, -covariance @ filters.T @ (weights * offset), atol=1e-5)
        np.testing.assert_allclose((others - mean).T @ (others - mean), covariance, atol=1e-6)
