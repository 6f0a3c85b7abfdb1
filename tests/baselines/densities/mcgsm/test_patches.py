import numpy as np
import pytest
from scipy import stats

from baselines.densities.mcgsm.patches import PatchMCGSM
from baselines.densities.patches import cut_patches, to_patches, to_points
from mrf import InputError

SMALL = {"components": 2, "scales": 2, "features": 4, "iterations": 30}


def test_white_noise_gets_its_true_density():
    rng = np.random.default_rng(0)
    train, test = (to_points(rng.normal(0, 3, (count, 3, 3))).points for count in (20_000, 2000))
    model = PatchMCGSM.fit(train, rng, reach=2, **SMALL)
    truth = stats.multivariate_normal(cov=9 * (np.eye(8) - 1 / 9)).logpdf(test)
    assert (model.log_density(test) - truth).mean() == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("orientations", [1, 2, 8])
def test_the_sampler_agrees_with_a_density_that_sums_to_one(orientations):
    # For samples of q and any normalised g, the mean of g / q is 1.
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(20_000, 4, 4)) * rng.uniform(0.8, 1.25, (20_000, 1, 1))
    points = to_points(noise + 0.2 * noise.cumsum(axis=2)).points
    model = PatchMCGSM.fit(points, rng, reach=1, orientations=orientations, **SMALL)
    samples = model.sample(40_000, rng)
    narrower = stats.multivariate_normal(cov=0.8 * np.cov(samples.T))
    ratios = np.exp(narrower.logpdf(samples) - model.log_density(samples))
    assert abs(ratios.mean() - 1) < 4 * stats.sem(ratios) < 0.05


def test_eight_orientations_make_it_symmetric(photograph):
    rng = np.random.default_rng(0)
    points = cut_patches([photograph + rng.random(photograph.shape)], 3, 2000, rng).points
    model = PatchMCGSM.fit(points, rng, **SMALL)
    turned = to_points(np.rot90(to_patches(points), axes=(1, 2))).points
    np.testing.assert_allclose(model.log_density(turned), model.log_density(points), atol=1e-2)


def test_other_counts_of_orientations_are_refused():
    with pytest.raises(InputError, match="1, 2, 4 or 8"):
        PatchMCGSM.fit(np.eye(3), np.random.default_rng(0), orientations=3)
