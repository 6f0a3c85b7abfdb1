"""EPLL against the algorithm as its paper states it, patch by patch in pixels."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from baselines.denoisers import epll
from baselines.denoisers.patch_mixture import denoiser
from baselines.densities.mixtures.models import MixtureOfGaussians
from baselines.densities.patches import cut_patches, to_patches


@pytest.mark.parametrize("symmetric", [False, True])
def test_is_half_quadratic_splitting(photograph, symmetric, monkeypatch):
    rng, sigma = np.random.default_rng(0), 20
    points = cut_patches([(photograph + rng.random((96, 96))) / 256], 3, 3000, rng).points
    model = MixtureOfGaussians.fit(points, rng, components=3, updates=5, symmetric=symmetric)
    noisy = photograph[40:49, 30:41] + sigma * rng.standard_normal((9, 11))

    mixture = model.components
    lift = 256 * to_patches(model.whitening.invert(np.eye(8))).reshape(8, 9)
    covariances = [
        lift.T @ matrix.T @ covariance @ matrix @ lift
        for matrix in mixture.symmetries.matrices()
        for covariance in mixture.scales[:, :, None] * mixture.covariances
    ]
    expected = noisy
    for beta in np.array(denoiser.BETAS) / sigma**2:
        totals = [covariance + np.eye(9) / beta for covariance in covariances]
        places = [np.s_[i : i + 3, j : j + 3] for i, j in np.ndindex(7, 9)]
        patches = np.array([expected[place].ravel() for place in places])
        centred = patches - patches.mean(axis=1, keepdims=True)
        fits = np.array([multivariate_normal(cov=total).logpdf(centred) for total in totals])
        chosen = np.argmax(fits.T + np.log(mixture.weights.ravel()), axis=1)
        sums, counts = np.zeros((2, 9, 11))
        for place, patch, detail, k in zip(places, patches, centred, chosen, strict=True):
            filtered = covariances[k] @ np.linalg.solve(totals[k], detail) + patch.mean()
            sums[place] += filtered.reshape(3, 3)
            counts[place] += 1
        expected = (noisy / sigma**2 + beta * sums / counts) / (1 / sigma**2 + beta)

    monkeypatch.setattr(denoiser, "_STRIP_PATCHES", 30)
    np.testing.assert_allclose(epll(noisy, sigma, model), expected, atol=1e-3)


def test_shipped_mixture_is_small_and_of_the_published_size():
    assert denoiser.SHIPPED_MIXTURE.stat().st_size < 2_000_000
    components = MixtureOfGaussians.load(denoiser.SHIPPED_MIXTURE).components
    assert components.roots.shape == (200, 63, 63)
